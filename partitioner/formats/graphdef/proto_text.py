"""Decodes the text encoding, by way of the binary one."""

import re
from typing import Any

from google.protobuf.message import DecodeError

from partitioner.diagnostics import MalformedInputError, Place, quote
from partitioner.dialects.protos import message_class
from partitioner.formats.bounds import OpBudget
from partitioner.formats.containers import decoded
from partitioner.formats.graphdef.proto_binary import decode_binary
from partitioner.formats.graphdef.recognise import text_message_type
from partitioner.formats.graphdef.source import GRAPH_DEF, Source

_OP_KEY = re.compile(rb"\bop\s*:")
_POSITION = re.compile(r"\d+:\d+ : (?:'.*': )?")
_STRING_OR_COMMENT = re.compile(r"""#.*|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?""")
_PIECE = re.compile(r"(?=.)[^\\]*+(?:\\.?[^\\]*+){0,4096}+")
_FIX = "Correct the text at this place."


def decode_text(data: bytes, tags: str, budget: OpBudget) -> Source:
    budget.check_text(data, _OP_KEY)
    name = text_message_type(data) or GRAPH_DEF
    return decode_binary(_binary(data, name), tags, budget, name)


def _binary(data: bytes, name: str) -> bytes:
    # Imported here, since it imports protobuf's parser, which other encodings do not need.
    from partitioner.formats.graphdef.text_to_wire import UnusualTextError, text_to_wire

    kind = message_class(name)
    try:
        message = kind.FromString(text_to_wire(data, kind.DESCRIPTOR))
    except (UnusualTextError, DecodeError, RecursionError):
        message = None
    if message is None:
        message = parse_text(name, decoded(data))
    return bytes(message.SerializeToString(deterministic=True))


def _in_pieces(token: re.Match[str]) -> str:
    """A long string as adjacent ones, since the parser's memory grows with a string's escapes."""
    text = token[0]
    return text if len(text) < 8192 or text[0] == "#" else (text[0] * 2).join(_PIECE.findall(text))


def _place(line: int, column: int, text: str, split: str) -> Place:
    """In `text`, for a place in `split`. Within or between long strings it is only close."""
    old, new = ("".join(each.split("\n", line)[line - 1 : line]) for each in (text, split))
    is_moved = old[:column] != new[:column]
    return Place(line=line, column=max(column - len(new) + len(old), 1) if is_moved else column)


def parse_text(name: str, text: str) -> Any:
    from google.protobuf import text_format

    split = _STRING_OR_COMMENT.sub(_in_pieces, text)
    try:
        return text_format.Parse(split, message_class(name)())
    except (text_format.ParseError, ValueError, RecursionError) as error:
        problem = quote(_POSITION.sub("", str(error), count=1), 300)
        message = f"The input is not the text form of a {name}: {problem}."
        refusal = MalformedInputError("malformed-protobuf", message, _FIX)
        if isinstance(error, text_format.ParseError) and error.GetLine():
            refusal.at(_place(error.GetLine() or 1, error.GetColumn() or 1, text, split))
        raise refusal from None
