"""Bodies of type multipart/form-data: for several inputs, and for options too long for a URL."""

import dataclasses
import hashlib
from collections.abc import Mapping

from partitioner.diagnostics import MalformedInputError, UsageError, quote
from service.operations import Input, Operation, OptionValues

FORM = "multipart/form-data"


def encode_form(parts: Mapping[str, bytes]) -> Input:
    """The same parts give the same bytes, and so the same key. No part can hold its own hash."""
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


def split_body(
    operation: Operation, options: OptionValues, body: Input
) -> tuple[list[Input], OptionValues]:
    """The operation's inputs, and its options with those that the body sets."""
    is_form = body.content_type.lower().startswith(FORM)
    parts = _decode_form(body) if is_form else {operation.inputs[0]: body}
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
        if options.get(name, texts[name]) != texts[name]:
            message = f"{quote(name)} is both a parameter and a part of the form."
            raise UsageError("bad-form", message, "Give it once.")
        options[name] = option_text(name, part.data)
    return inputs, options


def option_text(name: str, data: bytes) -> str:
    try:
        return data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
    except UnicodeDecodeError:
        message = f"The value of {quote(name)} is not text."
        raise UsageError("bad-option", message, "Use UTF-8, and base64 for binary data.") from None


def _decode_form(body: Input) -> dict[str, Input]:
    import multipart  # The client encodes forms, and should not wait for this.

    found: dict[str, tuple[str, list[bytes | bytearray]]] = {}
    try:
        boundary = multipart.parse_options_header(body.content_type)[1].get("boundary", "")
        with multipart.PushMultipartParser(boundary, max_segment_count=64) as parser:
            for event in parser.parse(body.data):
                if isinstance(event, multipart.MultipartSegment):
                    if event.name in found:
                        message = f"The form has the part {quote(event.name)} twice."
                        raise UsageError("bad-form", message, "Give it once.")
                    pieces: list[bytes | bytearray] = []
                    found[event.name] = event.content_type or "", pieces
                elif event:
                    pieces.append(event)
    except ValueError as error:
        message = f"The body is not a valid form: {quote(str(error))}."
        raise MalformedInputError("bad-form", message, "Send it as `curl -F` does.") from None
    return {name: Input(b"".join(pieces), kind) for name, (kind, pieces) in found.items()}
