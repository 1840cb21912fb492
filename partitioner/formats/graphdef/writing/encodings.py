"""A GraphDef in binary, JSON or text. An attribute is encoded once, however many nodes have it."""

import functools
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from partitioner.dialects.protos import message_class
from partitioner.formats.graphdef.wire import length_delimited as _field
from partitioner.formats.graphdef.wire import node_field
from partitioner.formats.graphdef.writing.nodes import NODE_DEF, Node
from partitioner.formats.graphdef.writing.writer import take_apart
from partitioner.ir import Module
from partitioner.json_bytes import encode_json

# The first byte of a field that has a length: its number, times 8, plus 2.
_FIRST, _SECOND, _THIRD = b"\x0a", b"\x12", b"\x1a"


def write_binary(module: Module) -> bytes:
    nodes, functions, rest = take_apart(module)
    library = [
        _field(_FIRST, _serialized(each) + _binary_nodes(body, _THIRD)) for each, body in functions
    ]
    listed = b"".join(library) + _serialized(rest.library)
    rest.ClearField("library")
    return _binary_nodes(nodes, _FIRST) + _field(_SECOND, listed) + _serialized(rest)


def _serialized(message: Any) -> bytes:
    return bytes(message.SerializeToString(deterministic=True))


def _binary_nodes(nodes: Sequence[Node], tag: bytes) -> bytes:
    return b"".join(
        [node_field(tag, name, each.op, inputs, each.fields) for name, inputs, each in nodes]
    )


def write_json(module: Module) -> bytes:
    from google.protobuf.json_format import MessageToDict

    @functools.cache
    def field(data: bytes) -> dict[str, Any]:
        return dict(MessageToDict(message_class(NODE_DEF).FromString(data)))

    @functools.cache
    def shared(fields: tuple[bytes, ...]) -> dict[str, msgspec.Raw]:
        merged: dict[str, Any] = {}
        for each in map(field, fields):
            merged |= {"attr": merged.get("attr", {}) | each["attr"]} if "attr" in each else each
        return {key: _raw(value) for key, value in merged.items()}

    def listed(key: str, nodes: Sequence[Node]) -> dict[str, Any]:
        objects = [
            {"name": name, "op": op, **({"input": inputs} if inputs else {}), **shared(fields)}
            for name, inputs, (op, fields, _) in nodes
        ]
        return {key: objects} if objects else {}

    def ordered(message: Any) -> dict[str, Any]:
        return {key: _raw(value) for key, value in MessageToDict(message).items()}

    nodes, functions, rest = take_apart(module)
    library = ordered(rest.library)
    if functions:
        library["function"] = [ordered(each) | listed("nodeDef", body) for each, body in functions]
    return encode_json(listed("node", nodes) | ordered(rest) | {"library": library})


def _raw(value: Any) -> msgspec.Raw:
    """Protobuf lists a map's entries in no fixed order."""
    return msgspec.Raw(encode_json(value, sort_keys=True))


def write_text(module: Module) -> bytes:
    from google.protobuf import text_encoding, text_format

    def text(message: Any, indent: str) -> str:
        return textwrap.indent(text_format.MessageToString(message, as_utf8=False), indent)

    @functools.cache
    def field(data: bytes, indent: str) -> str:
        return text(message_class(NODE_DEF).FromString(data), indent)

    escaped: Callable[[str], str] = functools.cache(
        lambda op: text_encoding.CEscape(op.encode(), as_utf8=False)
    )

    def listed(key: str, nodes: Sequence[Node], outer: str) -> str:
        parts, inner = [], outer + "  "
        for name, inputs, (op, fields, _) in nodes:
            parts.append(f'{outer}{key} {{\n{inner}name: "{name}"\n{inner}op: "{escaped(op)}"\n')
            # Only in a function does a reference hold more than a valid name and a number.
            parts += [f'{inner}input: "{escaped(each) if outer else each}"\n' for each in inputs]
            parts += [field(each, inner) for each in fields]
            parts.append(f"{outer}}}\n")
        return "".join(parts)

    nodes, functions, rest = take_apart(module)
    parts = [listed("node", nodes, ""), "library {\n"]
    for function, body in functions:
        parts += [
            "  function {\n",
            text(function, "    "),
            listed("node_def", body, "    "),
            "  }\n",
        ]
    parts += [text(rest.library, "  "), "}\n"]
    rest.ClearField("library")
    return "".join([*parts, text(rest, "")]).encode()
