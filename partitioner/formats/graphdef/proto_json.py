"""Decodes protobuf's JSON encoding.

`json_format` knows every spelling and is slow, so it sees each distinct attribute once, and no
node: msgspec decodes those.
"""

import binascii
import functools
import re
from typing import Any

import msgspec
from google.protobuf import json_format

from partitioner.diagnostics import GraphError, PartitionError, Place, quote
from partitioner.dialects.protos import message_class
from partitioner.formats.bounds import JSON_OP_KEY, OpBudget
from partitioner.formats.graphdef import marks
from partitioner.formats.graphdef.attributes import read_attribute
from partitioner.formats.graphdef.source import (
    GRAPH_DEF,
    INIT_COLLECTIONS,
    META_GRAPH,
    Node,
    Nodes,
    Source,
    find_graph,
)
from partitioner.formats.json_graph.decoding import malformed, schema_error
from partitioner.ir import Attr
from partitioner.ir.attributes import string_attr
from partitioner.ir.verifier import too_deep
from partitioner.json_keys import check_keys

_Path = tuple[str | int, ...]

_NODE = "tensorflow.NodeDef"
_HOLDS_NODES = (GRAPH_DEF, META_GRAPH, "tensorflow.FunctionDefLibrary", "tensorflow.FunctionDef")
_UNREAD = ("debug_info", "object_graph_def", "any_info")
"""Fields that say nothing about the computation."""
_BYTES_FIELDS = frozenset(
    {"s", "stringVal", "string_val", "tensorContent", "tensor_content", "float8Val", "float8_val"}
)
_LARGEST_COPIED = 1 << 16
_NULL = msgspec.Raw(b"null")
_EMPTY = msgspec.Raw(b"{}")
_UP_TO_BARE_FLOAT = re.compile(
    rb'(?:[^"NI-]++|"(?:[^"\\]++|\\.)*+"|-(?!I))*+(NaN|-?Infinity)', re.DOTALL
)
_BASE64 = re.compile(r"[A-Za-z0-9+/_-]*+={0,2}")
_FIX = "Compare this place with TensorFlow's graph.proto."


class _JsonNode(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    op: str
    name: str | None = None
    input: list[str] | None = None
    device: str | None = None
    attr: msgspec.Raw = _EMPTY
    experimental_debug_info: Any = None
    experimental_type: Any = None
    camel_debug_info: Any = msgspec.field(default=None, name="experimentalDebugInfo")
    camel_type: Any = msgspec.field(default=None, name="experimentalType")


class _Uncached:
    """Attributes that are too large to copy into a key, or that come with further fields."""

    def __init__(self, node: _JsonNode) -> None:
        self.node = node


def decode_json(data: bytes, name: str, tags: str, budget: OpBudget, pointer: str = "") -> Source:
    """`pointer` is where the message is in the user's document."""
    budget.check_text(data, JSON_OP_KEY)
    message, splitter = _decode(data, name, budget, pointer)
    lists = splitter.lists
    graph, meta_graph, path = find_graph(message, tags)
    none = Nodes([], "")
    bodies = [
        lists.get((*path, "library", "function", index), none)
        for index in range(len(graph.library.function))
    ]
    decode = functools.partial(_attrs, known={})
    debug_info = functools.partial(_debug_info, splitter.debug_infos.get(path, _EMPTY))
    return Source(graph, meta_graph, lists.get(path, none), bodies, decode, debug_info)


def _debug_info(raw: msgspec.Raw) -> bytes:
    try:
        return bytes(parse_json("tensorflow.GraphDebugInfo", bytes(raw)).SerializeToString())
    except PartitionError:
        return b""


def parse_json(name: str, data: bytes) -> Any:
    """A message that holds no nodes."""
    try:
        value = msgspec.json.decode(text := _quote_bare_floats(data))
        check_keys(text, value)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise malformed(data, error) from None
    return _merge(value, message_class(name)())


def _decode(data: bytes, name: str, budget: OpBudget, pointer: str) -> tuple[Any, "_Splitter"]:
    message = message_class(name)()
    splitter = _Splitter(budget)
    try:
        try:
            fields = msgspec.json.decode(data, type=dict[str, msgspec.Raw])
        except msgspec.DecodeError:
            fields = msgspec.json.decode(_quote_bare_floats(data), type=dict[str, msgspec.Raw])
        check_keys(data, fields)
        splitter.fill(message, fields, (), pointer)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise malformed(data, error) from None
    except RecursionError:
        raise too_deep("JSON values").at(Place("")) from None
    return message, splitter


def _quote_bare_floats(data: bytes) -> bytes:
    """Python's `json` writes NaN and Infinity without the quotes that JSON needs."""
    pieces, position = [], 0
    while found := _UP_TO_BARE_FLOAT.match(data, position):
        pieces += [data[position : found.start(1)], found[1]]
        position = found.end()
    return b'"'.join([*pieces, data[position:]])


class _Splitter:
    """Fills a message with all but its nodes, and keeps those by the path of their holder."""

    def __init__(self, budget: OpBudget) -> None:
        self.lists: dict[_Path, Nodes] = {}
        self.debug_infos: dict[_Path, msgspec.Raw] = {}
        self._budget = budget

    def fill(self, message: Any, fields: dict[str, msgspec.Raw], path: _Path, pointer: str) -> None:
        descriptor = message.DESCRIPTOR
        seen = set()
        for key, raw in fields.items():
            field = descriptor.fields_by_name.get(key) or descriptor.fields_by_camelcase_name.get(
                key
            )
            here = f"{pointer}/{key}"
            if field is None or field.name in seen:
                problem = "no field" if field is None else "a second spelling of"
                text = f"A {descriptor.name} has {problem} {quote(key)}."
                raise GraphError("schema", text, _FIX).at(Place(here))
            seen.add(field.name)
            if field.name == "debug_info":
                self.debug_infos[path] = raw
            if raw == _NULL or field.name in _UNREAD:
                continue
            kind = field.message_type.full_name if field.message_type else ""
            member, inside = getattr(message, field.name), (*path, field.name)
            if kind == _NODE:
                self.lists[path] = self._nodes(raw, here)
            elif kind not in _HOLDS_NODES and field.name != "meta_info_def":
                value = typed(raw, Any, here)
                if field.name == "collection_def" and isinstance(value, dict):
                    # The others may hold messages of any type.
                    value = {name: value[name] for name in INIT_COLLECTIONS if name in value}
                try:
                    _merge({key: value}, message)
                except PartitionError as error:
                    raise error.at(Place(here)) from None
            elif hasattr(member, "add"):
                for index, each in enumerate(typed(raw, list[dict[str, msgspec.Raw]], here)):
                    self.fill(member.add(), each, (*inside, index), f"{here}/{index}")
            else:
                self.fill(member, typed(raw, dict[str, msgspec.Raw], here), inside, here)

    def _nodes(self, raw: msgspec.Raw, pointer: str) -> Nodes:
        decoded: list[_JsonNode] = typed(raw, list[_JsonNode], pointer)
        self._budget.spend(len(decoded))
        keys: dict[bytes, bytes] = {}
        nodes = []
        for each in decoded:
            attrs: bytes | _Uncached
            if (
                len(each.attr) > _LARGEST_COPIED
                or each.experimental_debug_info
                or each.camel_debug_info
                or each.experimental_type
                or each.camel_type
            ):
                attrs = _Uncached(each)
            else:
                attrs = bytes(each.attr)
                attrs = keys.setdefault(attrs, attrs)
            nodes.append(Node(each.name or "", each.op, each.input or (), each.device or "", attrs))
        return Nodes(nodes, pointer)


def typed(raw: msgspec.Raw | bytes, type: Any, pointer: str) -> Any:
    try:
        decoded = msgspec.json.decode(raw, type=type)
    except msgspec.ValidationError as error:
        raise schema_error(error, pointer, "a GraphDef", _FIX) from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise malformed(bytes(raw), error).at(Place(pointer)) from None
    except RecursionError:
        raise too_deep("JSON values").at(Place(pointer)) from None
    check_keys(bytes(raw), decoded, pointer)
    return decoded


def _attrs(key: bytes | _Uncached, known: dict[bytes, Attr]) -> dict[str, Attr]:
    attrs = {}
    raw = key if isinstance(key, bytes) else key.node.attr
    for name, value in (typed(raw, dict[str, msgspec.Raw] | None, "") or {}).items():
        if len(value) > _LARGEST_COPIED or not name:
            attrs[name] = read_attribute(name, _attr_value(name, value))
            continue
        text = bytes(value)
        if text not in known:
            known[text] = read_attribute(name, _attr_value(name, value))
        attrs[name] = known[text]
    if isinstance(key, _Uncached):
        node = key.node
        for mark, kind, value in (
            (
                marks.DEBUG_INFO,
                f"{_NODE}.ExperimentalDebugInfo",
                node.experimental_debug_info or node.camel_debug_info,
            ),
            (marks.FULL_TYPE, "tensorflow.FullTypeDef", node.experimental_type or node.camel_type),
        ):
            if value and (data := _merge(value, message_class(kind)()).SerializeToString()):
                attrs[mark] = string_attr(data)
    return attrs


def _attr_value(name: str, raw: msgspec.Raw) -> Any:
    value, message = typed(raw, dict[str, Any], ""), message_class("tensorflow.AttrValue")()
    tensor = value.get("tensor")
    for key in ("tensorContent", "tensor_content") if isinstance(tensor, dict) else ():
        if isinstance(tensor.get(key), str):
            try:  # json_format would copy the text three times. It gets the unusual spellings.
                message.tensor.tensor_content = binascii.a2b_base64(tensor[key], strict_mode=True)
                del tensor[key]
            except ValueError:
                pass
    return _merge(value, message, f"The attribute {quote(name)}")


def _merge(value: Any, message: Any, subject: str = "The JSON") -> Any:
    try:
        _check_base64(value)
        return json_format.ParseDict(value, message)
    # It lets the errors of values of a wrong type through as they are.
    except (json_format.Error, ValueError, TypeError, AttributeError, OverflowError) as error:
        problem = quote(str(error).partition("\n")[0], 300)
        raise GraphError("schema", f"{subject} cannot be read: {problem}.", _FIX) from None


def _check_base64(value: Any, key: str = "") -> None:
    """json_format skips what is not base64, so a string typed as plain text would be misread."""
    if isinstance(value, dict):
        for name, each in value.items():
            _check_base64(each, name)
    elif isinstance(value, list):
        if value and (key in _BYTES_FIELDS or isinstance(value[0], dict)):
            for each in value:
                _check_base64(each, key)
    elif key in _BYTES_FIELDS and isinstance(value, str) and not _BASE64.fullmatch(value):
        raise ValueError(f"{key} holds bytes, which JSON writes in base64")
