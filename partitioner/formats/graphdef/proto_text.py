"""Decodes the text encoding, by way of the binary one."""

import re
from typing import Any

from partitioner.diagnostics import MalformedInputError, Place, quote
from partitioner.dialects.protos import message_class
from partitioner.formats.bounds import OpBudget
from partitioner.formats.graphdef.proto_binary import decode_binary
from partitioner.formats.graphdef.recognise import text_message_type
from partitioner.formats.graphdef.source import GRAPH_DEF, Source

_OP_KEY = re.compile(rb"\bop\s*:")
_POSITION = re.compile(r"\d+:\d+ : (?:'.*': )?")
_FIX = "Correct the text at this place."


def decode_text(data: bytes, tags: str, budget: OpBudget) -> Source:
    budget.check_text(data, _OP_KEY)
    name = text_message_type(data) or GRAPH_DEF
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        message = f"The input is not UTF-8 text: see byte {error.start}."
        raise MalformedInputError("not-text", message, "Save it as UTF-8.") from None
    binary = parse_text(name, text).SerializeToString(deterministic=True)
    return decode_binary(binary, tags, budget, name)


def parse_text(name: str, text: str) -> Any:
    from google.protobuf import text_format

    try:
        return text_format.Parse(text, message_class(name)())
    except (text_format.ParseError, ValueError, RecursionError) as error:
        problem = quote(_POSITION.sub("", str(error), count=1), 300)
        message = f"The input is not the text form of a {name}: {problem}."
        refusal = MalformedInputError("malformed-protobuf", message, _FIX)
        if isinstance(error, text_format.ParseError) and error.GetLine():
            refusal.at(Place(line=error.GetLine(), column=error.GetColumn()))
        raise refusal from None
