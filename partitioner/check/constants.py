"""One spelling for each constant, since two writers may spell the same numbers differently."""

import re
import struct

from partitioner.ir import Attr
from partitioner.ir.attributes import Dense
from partitioner.ir.literals import integers_of

_FLOAT_PACKING = {"f16": "<e", "f32": "<f", "f64": "<d"}
_ELEMENT = re.compile(r"[^\s\[\],]+")


def respelled(value: Attr) -> Attr:
    """Equal for equal numbers. It is a key, and need not be a valid attribute."""
    if isinstance(value, float):
        return _float_bits(repr(value), "f32")
    if not isinstance(value, Dense):
        return value
    literal, dtype = value.literal, value.type.dtype
    if value.type.is_integer and (integers := integers_of(value)) is not None:
        elements = [str(each) for each in integers]
    elif value.type.is_float and literal.startswith('"0x') and dtype in _FLOAT_PACKING:
        digits, width = literal[3:-1].lower(), 2 * struct.calcsize(_FLOAT_PACKING[dtype])
        elements = [digits[start : start + width] for start in range(0, len(digits), width)]
    elif value.type.is_float or dtype == "i1":
        elements = [_float_bits(each, dtype) for each in _ELEMENT.findall(literal)]
    else:
        return value
    return Dense(" ".join(elements[:1] if len(set(elements)) == 1 else elements), value.type)


def _float_bits(text: str, dtype: str) -> str:
    packing = _FLOAT_PACKING.get(dtype, "<d")
    try:
        if text.startswith("0x"):
            return int(text, 16).to_bytes(struct.calcsize(packing), "little").hex()
        return struct.pack(packing, float(text)).hex()
    except (ValueError, OverflowError):
        return text
