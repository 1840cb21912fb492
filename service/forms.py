"""Bodies of type multipart/form-data: for several inputs, and for options too long for a URL."""

import dataclasses
import hashlib
from collections.abc import Collection, Iterable, Iterator, Mapping

from partitioner.diagnostics import MalformedInputError, UsageError, quote
from service.compression import Bytes
from service.operations import Input, Operation, OptionValues

FORM = "multipart/form-data"


def encode_form(parts: Mapping[str, bytes]) -> Input:
    """The boundary is the parts' hash, which none of them can hold."""
    digest = hashlib.sha256()
    for data in parts.values():
        digest.update(data)
    boundary = digest.hexdigest()
    pieces = []
    for name, data in parts.items():
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n'
        pieces += [head.encode(), data, b"\r\n"]
    pieces.append(f"--{boundary}--\r\n".encode())
    return Input(b"".join(pieces), f"{FORM}; boundary={boundary}")


def is_form(content_type: str) -> bool:
    return content_type.lower().startswith(FORM)


def split_body(
    operation: Operation, options: OptionValues, body: Input, parameters: Collection[str] = ()
) -> tuple[list[Input], OptionValues]:
    """The operation's inputs, and its options with those that the body sets."""
    parts = {operation.inputs[0]: body}
    if is_form(body.content_type):
        pieces: dict[tuple[str, str], list[bytes]] = {}
        for head, piece in read_form(body.content_type, [body.data], parameters):
            pieces.setdefault(head, []).append(piece)
        parts = {name: Input(b"".join(pieces.pop((name, kind))), kind) for name, kind in [*pieces]}
    fields = dataclasses.fields(operation.options)
    texts = {each.name: each.default for each in fields if isinstance(each.default, str)}
    fix = f"Send a form with {' and '.join(operation.inputs)}, and any of {', '.join(texts)}."
    for name in operation.inputs:
        if name not in parts:
            raise UsageError("bad-form", f"The body has no part {quote(name)}.", fix)
    inputs, options = [parts.pop(name) for name in operation.inputs], dict(options)
    for name, part in parts.items():
        if name not in texts:
            raise UsageError("bad-form", f"The form cannot have a part {quote(name)}.", fix)
        options[name] = option_text(name, part.data)
    return inputs, options


def option_text(name: str, data: bytes) -> str:
    try:
        return data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
    except UnicodeDecodeError:
        message = f"The value of {quote(name)} is not text."
        raise UsageError("bad-option", message, "Use UTF-8, and base64 for binary data.") from None


def read_form(
    content_type: str, content: Iterable[Bytes], parameters: Collection[str]
) -> Iterator[tuple[tuple[str, str], bytes]]:
    """Each part's name and type with each piece of its data. `parameters` are those of the URL."""
    import multipart  # Most runs of the client have no form, and should not wait for this.

    names: set[str] = set()
    try:
        boundary = multipart.parse_options_header(content_type)[1].get("boundary", "")
        with multipart.PushMultipartParser(boundary, max_segment_count=64) as parser:
            for event in (each for data in content if data for each in parser.parse(bytes(data))):
                if isinstance(event, multipart.MultipartSegment):
                    _check_name(event.name, names, parameters)
                    names.add(event.name)
                    head = event.name, event.content_type or ""
                    yield head, b""
                elif event:
                    yield head, event
    except ValueError as error:
        message = f"The body is not a valid form: {quote(str(error))}."
        raise MalformedInputError("bad-form", message, "Send it as `curl -F` does.") from None


def _check_name(name: str, earlier: Collection[str], parameters: Collection[str]) -> None:
    if name in earlier:
        raise UsageError("bad-form", f"The form has the part {quote(name)} twice.", "Give it once.")
    if name in parameters:
        message = f"{quote(name)} is both a parameter and a part of the form."
        raise UsageError("bad-form", message, "Give it once.")
