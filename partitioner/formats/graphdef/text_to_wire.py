"""Turns the usual spellings of a text proto into the binary encoding, fast.

Protobuf's parser is written in Python, and needs 100 bytes for each byte of an escaped string. So
this splits the text into fields and encodes strings and nesting. That parser sees each distinct
number or enum once, and whatever is unusual or wrong.
"""

import codecs
import functools
import re
from collections.abc import MutableMapping, MutableSequence
from typing import Any, NamedTuple

from google.protobuf import message_factory, text_format

from partitioner.formats.graphdef.wire import length_delimited, varint

_GAP = rb"\s*+(?:#[^\n]*+\s*+)*+"
_END = rb"%b(?:[,;]%b)?+" % (_GAP, _GAP)
_STRING = rb""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+\'"""
_PLAIN_STRING = rb"""[^"\\\n]*+(?:\\(?:[0-3][0-7][0-7]|[nrt"'\\])[^"\\\n]*+)*+"""
_WORD = rb"[\w.+-]++"
_LONGEST_CACHED = 4096
_DEEPEST_CACHED = 8

_START = re.compile(rb"(?:\xef\xbb\xbf)?" + _GAP)
_CLOSE = re.compile(rb"\}" + _END)
# The name, and then a brace, a string's content, or a list or a run of the field's other values.
_FIELD = re.compile(
    rb'(\w++)\s*+(?::?\s*+(\{)%b|:\s*+(?:"(%b)"|\[[\w\s.,+-]*+\]|%b(?:\s++\1:\s*+%b){0,999}+)%b)'
    % (_GAP, _PLAIN_STRING, _WORD, _WORD, _END)
)


def _block_content(depth: int) -> bytes:
    nested = rb"|\{%b\}" % _block_content(depth - 1) if depth else b""
    return rb"""(?:[^{}"'#]++|%b%b|#[^\n]*+)*+""" % (_STRING, nested)


_BLOCK_CONTENT = re.compile(_block_content(_DEEPEST_CACHED) + rb"(?=\})")


class UnusualTextError(Exception):
    """The text is for protobuf's own parser to read or to refuse."""


class _Field(NamedTuple):
    tag: bytes
    once: str
    """The name of the field or of its oneof, if it may be given only once."""
    is_string: bool
    message: Any
    is_node: bool


def _is_repeated(field: Any) -> bool:
    """Asks a message, since releases of protobuf differ in how a descriptor tells."""
    holder = message_factory.GetMessageClass(field.containing_type)()
    return isinstance(getattr(holder, field.name), MutableSequence | MutableMapping)


@functools.cache
def _fields(descriptor: Any) -> dict[bytes, _Field]:
    return {
        each.name.encode(): _Field(
            varint(each.number << 3 | 2),
            "" if _is_repeated(each) else (each.containing_oneof or each).name,
            each.type in (each.TYPE_STRING, each.TYPE_BYTES),
            each.message_type,
            each.message_type is not None and each.message_type.name == "NodeDef",
        )
        for each in descriptor.fields
    }


def text_to_wire(data: bytes, descriptor: Any) -> bytes:
    start = _START.match(data)
    assert start is not None
    wire, end = _Encoder(data).message(descriptor, start.end())
    if end < len(data):
        raise UnusualTextError
    return wire


class _Encoder:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._known: dict[tuple[Any, bytes], bytes] = {}

    def message(self, descriptor: Any, position: int) -> tuple[bytes, int]:
        """The fields from `position` on, and where they end."""
        data, fields, match = self._data, _fields(descriptor), _FIELD.match
        wire, seen = bytearray(), set()
        while found := match(data, position):
            name, brace, string = found.groups()
            if name not in fields:
                raise UnusualTextError
            tag, once, is_string, message, is_node = fields[name]
            if once:
                if once in seen:
                    raise UnusualTextError
                seen.add(once)
            position = found.end()
            if brace and message is not None:
                content, position = (self.message if is_node else self._block)(message, position)
                if not (close := _CLOSE.match(data, position)):
                    raise UnusualTextError
                position = close.end()
            elif string is not None and is_string:
                content = codecs.escape_decode(string)[0]
            else:
                wire += self._by_protobuf(descriptor, found[0])
                continue
            wire += length_delimited(tag, content)
        return bytes(wire), position

    def _block(self, descriptor: Any, start: int) -> tuple[bytes, int]:
        """Most attributes have been seen before."""
        found = _BLOCK_CONTENT.match(self._data, start, start + _LONGEST_CACHED)
        if found is None:
            return self.message(descriptor, start)
        key = descriptor, found[0]
        if key not in self._known:
            try:
                wire, end = self.message(descriptor, start)
            except UnusualTextError:
                wire, end = b"", -1
            self._known[key] = wire if end == found.end() else self._by_protobuf(*key)
        return self._known[key], found.end()

    def _by_protobuf(self, descriptor: Any, text: bytes) -> bytes:
        wire = self._known.get((descriptor, text))
        if wire is None:
            message = message_factory.GetMessageClass(descriptor)()
            try:
                wire = text_format.Parse(text.decode(), message).SerializeToString()
            except (text_format.ParseError, ValueError):
                raise UnusualTextError from None
            if len(text) <= _LONGEST_CACHED:
                self._known[descriptor, text] = wire
        return wire
