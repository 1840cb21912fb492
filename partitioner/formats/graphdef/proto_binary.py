"""Decodes the binary encoding."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

from google.protobuf.message import DecodeError

from partitioner.diagnostics import MalformedInputError
from partitioner.formats.bounds import OpBudget
from partitioner.formats.graphdef.binary_nodes import AttributeDecoder, NodeDecoder
from partitioner.formats.graphdef.source import (
    GRAPH_DEF,
    META_GRAPH,
    SAVED_MODEL,
    Nodes,
    Source,
    find_graph,
    lean_class,
)
from partitioner.ir import Attr

# The field numbers that lead from each message to its GraphDefs, and from a GraphDef to its nodes.
_TO_GRAPH = {GRAPH_DEF: (), META_GRAPH: (2,), SAVED_MODEL: (2, 2)}
_TO_NODES = ((1,), (2, 1, 3))
_OP_FIELD = 2
_OP_NAME = re.compile(rb"[A-Za-z_][!-~]*")
_FIELDS_SEARCHED = 64
_FIXED_SIZES = {1: 8, 5: 4}


def decode_binary(data: bytes, tags: str, budget: OpBudget, name: str = "") -> Source:
    """`name` is the message's type, if it is known."""
    name = name or _message_type(data)
    _check_size(data, name, budget)
    decoder, attributes = NodeDecoder(), AttributeDecoder()

    def nodes(serialized: Sequence[bytes], pointer: str) -> Nodes:
        budget.spend(len(serialized))
        return Nodes(decoder.nodes(list(serialized[:])), pointer)

    def attrs(key: Any) -> dict[str, Attr]:
        try:
            return attributes.attrs(key)
        except DecodeError:
            raise _malformed() from None

    try:
        graph, meta_graph, path = find_graph(lean_class(name).FromString(data), tags)
        pointer = "".join(f"/{each}" for each in path)
        bodies = [
            nodes(each.node_def, f"{pointer}/library/function/{index}/node_def")
            for index, each in enumerate(graph.library.function)
        ]
        main = nodes(graph.node, f"{pointer}/node")
    except (DecodeError, UnicodeDecodeError):
        raise _malformed() from None
    return Source(graph, meta_graph, main, bodies, attrs, lambda: graph.debug_info)


def _malformed() -> MalformedInputError:
    message = "The input is not a binary GraphDef, MetaGraphDef or SavedModel."
    fix = "Send the whole file unchanged: with curl, use --data-binary."
    return MalformedInputError("malformed-protobuf", message, fix)


def _message_type(data: bytes) -> str:
    """The encoding names no type, so this looks where each type keeps its first node's op."""
    view = memoryview(data)
    for name, path in _TO_GRAPH.items():
        op = next(_fields(view, (*path, 1, _OP_FIELD), _FIELDS_SEARCHED), None)
        if op is not None and _OP_NAME.fullmatch(op):
            return name
    return SAVED_MODEL if data.startswith(b"\x08") else GRAPH_DEF


def _check_size(data: bytes, name: str, budget: OpBudget) -> None:
    """Counts the nodes before they are parsed, unless there are too few tag bytes to matter."""
    if len(data) > 2 * budget.left and data.count(b"\x0a") + data.count(b"\x1a") > budget.left:
        view = memoryview(data)
        nodes = itertools.chain(*[_fields(view, _TO_GRAPH[name] + path) for path in _TO_NODES])
        if next(itertools.islice(nodes, budget.left, None), None) is not None:
            raise budget.exceeded()


def _fields(data: memoryview, path: Sequence[int], most: int = -1) -> Iterator[memoryview]:
    """The contents at a path of field numbers, among each message's first `most` fields."""
    position = 0
    while position < len(data) and most:
        most -= 1
        tag, position = _varint(data, position)
        if tag & 7 in _FIXED_SIZES:
            position += _FIXED_SIZES[tag & 7]
            continue
        size, position = _varint(data, position)
        if tag < 8 or tag & 7 not in (0, 2):
            return
        if tag & 7 == 2:
            if tag >> 3 == path[0]:
                content = data[position : position + size]
                yield from _fields(content, path[1:], most) if path[1:] else [content]
            position += size


def _varint(data: memoryview, position: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(data[position : position + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, position + index + 1
    return 0, len(data)
