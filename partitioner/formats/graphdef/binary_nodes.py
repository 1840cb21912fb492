"""Decodes serialized NodeDefs, and each distinct device and attribute of theirs only once."""

from typing import Final

from partitioner.dialects.protos import message_class
from partitioner.formats.graphdef import marks
from partitioner.formats.graphdef.attributes import read_attribute
from partitioner.formats.graphdef.source import Node, lean_class
from partitioner.ir import Attr
from partitioner.ir.attributes import string_attr

# The first byte of each of these fields.
_NAME: Final = 0x0A
_OP: Final = 0x12
_INPUT: Final = 0x1A


class _Tail:
    """What follows a node's name, op and inputs. It is a NodeDef too, and many nodes share it."""

    def __init__(self, data: bytes) -> None:
        message = lean_class("tensorflow.NodeDef").FromString(data)
        self.name: str = message.name
        self.op: str = message.op
        self.inputs: list[str] = message.input[:]
        self.device: str = message.device
        self.entries: list[bytes] = message.attr[:]
        self.debug_info: bytes = message.experimental_debug_info
        self.full_type: bytes = message.experimental_type


class NodeDecoder:
    """Raises protobuf's DecodeError, or a UnicodeDecodeError, for damaged bytes.

    It holds a copy of every constant, so drop it before the attributes are decoded.
    """

    def __init__(self) -> None:
        self._tails: dict[bytes, _Tail] = {}

    def nodes(self, serialized: list[bytes]) -> list[Node]:
        return [self._node(each) for each in serialized]

    def _node(self, data: bytes) -> Node:
        """Takes the short strings at the start, and leaves all else to protobuf."""
        name = op = ""
        inputs: list[str] = []
        position = 0
        while position + 2 < len(data):
            tag, size, start = data[position], data[position + 1], position + 2
            if size >= 0x80:
                size, start = size - 0x80 + (data[start] << 7), start + 1
            if tag not in (_NAME, _OP, _INPUT) or size >= 1 << 14 or start + size > len(data):
                break
            position = start + size
            text = data[start:position].decode()
            if tag == _INPUT:
                inputs.append(text)
            elif tag == _NAME:
                name = text
            else:
                op = text
        rest = data[position:]
        tail = self._tails.get(rest)
        if tail is None:
            tail = self._tails[rest] = _Tail(rest)
        if tail.inputs:
            inputs += tail.inputs
        return Node(tail.name or name, tail.op or op, inputs, tail.device, tail)


class AttributeDecoder:
    """Decodes the `attrs` of those nodes. It raises protobuf's DecodeError for damaged bytes."""

    def __init__(self) -> None:
        self._entries: dict[bytes, tuple[str, Attr]] = {}
        self._entry_class = message_class("tensorflow.NodeDef.AttrEntry")

    def attrs(self, tail: _Tail) -> dict[str, Attr]:
        attrs: dict[str, Attr] = {}
        for entry in tail.entries:
            if entry not in self._entries:
                pair = self._entry_class.FromString(entry)
                self._entries[entry] = pair.key, read_attribute(pair.key, pair.value)
            name, value = self._entries[entry]
            attrs[name] = value
        if tail.debug_info:
            attrs[marks.DEBUG_INFO] = string_attr(tail.debug_info)
        if tail.full_type:
            attrs[marks.FULL_TYPE] = string_attr(tail.full_type)
        return attrs
