"""Numbers, strings and constant tensors, to and from their MLIR literals."""

import array
import math
import re
import struct
from collections.abc import Sequence
from typing import TypeAlias

from partitioner.ir.attributes import Dense
from partitioner.ir.types import Type

Elements: TypeAlias = "bool | int | float | str | bytes | Sequence[Elements]"

# The bits of NaN, +infinity and -infinity, which MLIR can only spell in hexadecimal.
NON_FINITE = {
    "f16": ("0x7E00", "0x7C00", "0xFC00"),
    "bf16": ("0x7FC0", "0x7F80", "0xFF80"),
    "f32": ("0x7FC00000", "0x7F800000", "0xFF800000"),
    "f64": ("0x7FF8000000000000", "0x7FF0000000000000", "0xFFF0000000000000"),
}
MOST_SPELLED = 100
"""A constant with more elements stays bytes, as MLIR itself prints it."""
DEEPEST_LIST = 32
_NEEDS_ESCAPE = re.compile(rb'[^ -~]|["\\]')
_INTEGER = re.compile(r"-?(?:0x[0-9A-Fa-f]+|\d+)")
_BOOLEAN = re.compile("true|false")
_PACKING = {"i8": "b", "i16": "h", "i32": "i", "i64": "q"}


def string_literal(value: str | bytes) -> str:
    data = value.encode() if isinstance(value, str) else value
    return '"' + _NEEDS_ESCAPE.sub(lambda match: b"\\%02X" % match[0][0], data).decode() + '"'


def float_literal(value: float, dtype: str) -> str:
    if not math.isfinite(value):
        return NON_FINITE.get(dtype, NON_FINITE["f64"])[
            0 if math.isnan(value) else 1 if value > 0 else 2
        ]
    text = repr(float(value))
    return text if "." in text else text.replace("e", ".0e")


def shortest_float32(value: float) -> float:
    """The number with the fewest digits that is the same float32: 0.1, not 0.10000000149."""
    for digits in range(1, 10):
        short = float(f"{value:.{digits}g}")
        if array.array("f", [short])[0] == value:
            return short
    return value


def nested_literal(items: list[str], type: Type) -> str:
    for size in reversed(type.shape or ()):
        items = [f"[{', '.join(items[at : at + size])}]" for at in range(0, len(items), size)]
    return items[0]


def integer_value(literal: str) -> int:
    return int(literal, 16 if "x" in literal else 10)


def integer_fits(value: int, dtype: str) -> bool:
    """Whether MLIR takes the value for the type. A signless type takes either range."""
    bits = min(int(dtype.lstrip("sui")), 4096) if dtype != "index" else 64
    low = 0 if dtype.startswith("u") else -(1 << bits >> 1)
    return low <= value < (1 << bits >> 1 if dtype.startswith("s") else 1 << bits)


def dense(elements: Elements, type: Type) -> Dense:
    """A constant from nested lists in the type's shape, or from one value for every element."""
    dtype, is_float = type.dtype, type.is_float

    def spell(value: Elements) -> str:
        if isinstance(value, str | bytes):
            return string_literal(value)
        if not isinstance(value, int | float):
            return f"[{', '.join([spell(each) for each in value])}]"
        if dtype.startswith("complex"):
            return f"({float_literal(value, dtype[8:-1])},0.0)"
        if dtype == "i1":
            return "true" if value else "false"
        return float_literal(value, dtype) if is_float else str(int(value))

    return Dense("" if 0 in (type.shape or ()) else spell(elements), type)


def integers_of(constant: Dense, limit: int = 1 << 16) -> list[int] | None:
    """The elements of an integer constant, row by row, unless there are more than `limit`."""
    size = math.prod(constant.type.shape or ())
    if not constant.type.is_integer or not 0 <= size <= limit:
        return None
    if constant.literal.startswith('"0x'):
        dtype = constant.type.dtype
        code = _PACKING.get(dtype.lstrip("su"))
        if code is None:
            return None
        layout = "<" + (code.upper() if dtype.startswith("u") else code)
        data = bytes.fromhex(constant.literal[3:-1])
        values = [each for (each,) in struct.iter_unpack(layout, data)]
    else:
        values = [integer_value(each) for each in _INTEGER.findall(constant.literal)]
    return values * size if len(values) == 1 else values


def booleans_of(constant: Dense, limit: int = 1 << 16) -> list[int] | None:
    """As `integers_of`, for booleans that are spelled as words."""
    size = math.prod(constant.type.shape or ())
    if constant.type.dtype != "i1" or not 0 <= size <= limit:
        return None
    values = [int(each == "true") for each in _BOOLEAN.findall(constant.literal)]
    return values * size if len(values) == 1 else values if len(values) == size else None
