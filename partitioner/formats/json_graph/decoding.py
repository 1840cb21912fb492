"""From bytes to the objects of the schema, with errors that point into the document."""

import json
import re

import msgspec

from partitioner.diagnostics import GraphError, MalformedInputError, PartitionError, Place
from partitioner.formats.json_graph.schema import NO_JSON, VERSION, Graph, Node
from partitioner.ir.verifier import too_deep

_graph_decoder = msgspec.json.Decoder(Graph)
_types_decoder = msgspec.json.Decoder(list[str])
_BYTE = re.compile(r"\(byte (\d+)\)")
_PATH = re.compile(r" - at `\$(.*)`$")
_UNKNOWN_KEY = re.compile(r"Object contains unknown field `(\w+)` - at `\$.*\.(\w+)\[\d+\]`$")
_MEANT_NODE_KEYS = {
    "input": "inputs",
    "operands": "inputs",
    "attr": "attrs",
    "attributes": "attrs",
    "type": "types",
    "outputs": "types",
}
_MEANT_KEYS = {
    **{(of, key): meant for of in ("graph", "body") for key, meant in _MEANT_NODE_KEYS.items()},
    ("functions", "node"): "graph",
    ("functions", "nodes"): "graph",
    ("functions", "inputs"): "args",
    ("functions", "fetches"): "fetch",
}
"""By the list that holds the object, and the unknown key."""


class _Envelope(msgspec.Struct):
    """Enough of any document to tell a whole response, or a graph of another version."""

    graph: msgspec.Raw = NO_JSON
    version: object = None


def as_utf8(data: bytes) -> bytes:
    """JSON may come with a byte order mark, or as UTF-16 from a Windows shell."""
    encoding = json.detect_encoding(data)
    try:
        return data if encoding == "utf-8" else data.decode(encoding).encode()
    except UnicodeError as error:
        raise malformed(data, error) from None


def decode_graph(data: bytes) -> tuple[Graph, str]:
    """The graph, and its JSON pointer: a whole response is taken too."""
    try:
        return _decode(data)
    except RecursionError:
        raise too_deep("JSON values").at(Place("")) from None


def decode_types(node: Node, pointer: str) -> list[str]:
    """Of the node at `pointer`."""
    try:
        return _types_decoder.decode(node.types) if node.types else []
    except (msgspec.DecodeError, UnicodeError) as error:
        refusal = schema_error(error, pointer + "/types", "a graph", _fix_of(str(error)))
        refusal.diagnostics[0].nodes = [node.name] if node.name else []
        raise refusal from None


def _decode(data: bytes) -> tuple[Graph, str]:
    try:
        try:
            graph = _graph_decoder.decode(data)
        except msgspec.ValidationError as error:
            return _decode_response(data, error), "/graph"
    except (msgspec.DecodeError, UnicodeError) as error:
        raise malformed(data, error) from None
    _check_version(graph.version, "")
    return graph, ""


def _decode_response(data: bytes, error: msgspec.ValidationError) -> Graph:
    pointer = ""
    try:
        envelope = msgspec.json.decode(data, type=_Envelope)
        if envelope.graph and envelope.version is None:
            pointer = "/graph"
            _check_version(msgspec.json.decode(envelope.graph, type=_Envelope).version, pointer)
            return _graph_decoder.decode(envelope.graph)
        _check_version(envelope.version, pointer)
    except msgspec.ValidationError as inner:
        error = inner
    raise schema_error(error, pointer, "a graph", _fix_of(str(error)))


def _fix_of(refusal: str) -> str:
    """Helps with the keys that people bring from a GraphDef or from MLIR."""
    found = _UNKNOWN_KEY.match(refusal)
    meant = found and _MEANT_KEYS.get((found[2], found[1]))
    return f"Did you mean `{meant}`?" if meant else "Compare this place with docs/json-format.md."


def schema_error(error: Exception, pointer: str, wanted: str, fix: str) -> PartitionError:
    """The error for msgspec's refusal of the value at `pointer`."""
    path = _PATH.search(str(error))
    pointer += re.sub(r"\.|\[(\d+)\]", r"/\1", path[1]) if path else ""
    message = f"The JSON is not {wanted}: {_PATH.sub('', str(error))[:300]}."
    return GraphError("schema", message, fix).at(Place(pointer))


def _check_version(version: object, pointer: str) -> None:
    if version is not None and version != VERSION:
        message = f"The graph is not of version {VERSION}, the only one that this release reads."
        fix = f'Write "version": {VERSION}, or upgrade tpu-partitioner.'
        raise GraphError("unknown-version", message, fix).at(Place(pointer + "/version"))


def malformed(data: bytes, error: Exception) -> PartitionError:
    """The error for bytes that are not JSON."""
    found = _BYTE.search(str(error))
    offset = int(found[1]) if found else len(data)
    fix = "Send one complete JSON object in UTF-8, with no comments and no trailing commas."
    if data[offset:].lstrip(b"-").startswith((b"NaN", b"Inf")):
        fix = 'JSON has no NaN or Infinity. Write {"scalar": "NaN", "type": "f32"}, with quotes.'
    message = f"The input is not JSON: {_BYTE.sub('', str(error)).strip()}."
    if not data.strip():
        message = "The input is empty."
    start = data.rfind(b"\n", 0, offset) + 1
    column = len(data[start:offset].decode(errors="replace")) + 1
    place = Place(line=data.count(b"\n", 0, offset) + 1, column=column)
    return MalformedInputError("malformed-json", message, fix).at(place)
