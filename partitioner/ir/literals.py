"""Numbers, strings and constant tensors, to and from their MLIR literals."""

import array
import functools
import math
import re
from collections.abc import Sequence
from typing import Any, TypeAlias

from partitioner.ir import packing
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
_NEEDS_NO_ESCAPE = re.compile(r"[ !#-\[\]-~]*+")
_INTEGER = re.compile(r"-?(?:0x[0-9A-Fa-f]+|\d+)")
_SEPARATORS = str.maketrans("[](),", "     ")
_SPACED_SIGN = re.compile(r"-\s+")
_BOOLEANS = {"true": 1, "false": 0}


def string_literal(value: str | bytes) -> str:
    if isinstance(value, str) and _NEEDS_NO_ESCAPE.fullmatch(value):
        return f'"{value}"'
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
    """A constant from nested lists in the type's shape, or from one value for every element.

    Equal elements give equal attributes, here as in `tensors.encode` and the GraphDef reader.
    """
    if 0 in (type.shape or ()):
        return Dense("", type)
    dtype, items = type.dtype, _flattened(elements)
    if dtype == "string":
        texts = [string_literal(each) for each in items]
        return Dense(texts[0] if len(set(texts)) == 1 else nested_literal(texts, type), type)
    part = packing.part_of(dtype)
    if part != dtype:
        items = [half for each in items for half in (each.real, each.imag)]
    if part != dtype or type.is_float:
        packed = [packing.pack_float(each, part) for each in items]
    else:
        packed = [
            packing.pack_bits(bool(each) if dtype == "i1" else int(each), dtype) for each in items
        ]
    return dense_from_bytes(b"".join(packed), type)


def _flattened(elements: Elements) -> list[Any]:
    if isinstance(elements, str | bytes) or not isinstance(elements, Sequence):
        return [elements]
    return [item for each in elements for item in _flattened(each)]


def dense_from_bytes(data: bytes, type: Type) -> Dense:
    """A constant from one packed element or all of them."""
    dtype, shape = type.dtype, type.shape or ()
    if 0 in shape:
        return Dense("", type)
    data, width = packing.splat_or_all(packing.canonical(data, dtype), dtype), packing.WIDTHS[dtype]
    is_splat = len(data) == width
    is_short = is_splat or (len(data) <= MOST_SPELLED * width and len(shape) <= DEEPEST_LIST)
    if not is_short or dtype.startswith(("complex", "f8", "f4")):
        return Dense(f'"0x{data.hex()}"', type)
    if dtype == "i1":
        items = ["true" if each else "false" for each in data]
    elif type.is_integer:
        items = [str(each) for each in packing.unpack_integers(data, dtype)]
    else:
        items = [_spelled_float(data[at : at + width], dtype) for at in range(0, len(data), width)]
    return Dense(items[0] if is_splat else nested_literal(items, type), type)


def _spelled_float(data: bytes, dtype: str) -> str:
    value = packing.unpack_float(data, dtype)
    if not math.isfinite(value):
        return "0x" + data[::-1].hex().upper()
    return float_literal(value if dtype == "f64" else shortest_float32(value), dtype)


def bytes_of(constant: Dense) -> bytes:
    """The packed elements, or the one that stands for all, for a dtype in `packing.WIDTHS`."""
    literal, dtype = constant.literal, constant.type.dtype
    if 0 in (constant.type.shape or ()):
        return b""
    if literal[0] == '"':
        return packing.canonical(bytes.fromhex(literal[3:-1]), dtype)
    part = packing.part_of(dtype)

    @functools.cache
    def pack(item: str) -> bytes:
        if "f" in part and "x" not in item:
            return packing.pack_float(float(item), part)
        return packing.pack_bits(
            _BOOLEANS[item] if item in _BOOLEANS else integer_value(item), part
        )

    items = _SPACED_SIGN.sub("-", literal).translate(_SEPARATORS).split()
    return packing.canonical(b"".join(map(pack, items)), dtype)


def value_key(constant: Dense) -> bytes | None:
    """Equal for any spelling of the same numbers of one type. None if they cannot be packed."""
    dtype = constant.type.dtype
    return packing.splat_or_all(bytes_of(constant), dtype) if dtype in packing.WIDTHS else None


def integers_of(constant: Dense, limit: int = 1 << 16) -> list[int] | None:
    """The elements of an integer constant, row by row, unless there are more than `limit`."""
    size = math.prod(constant.type.shape or ())
    if not constant.type.is_integer or not 0 <= size <= limit:
        return None
    literal, dtype = constant.literal, constant.type.dtype
    if not literal.startswith('"'):
        values = [integer_value(each) for each in _INTEGER.findall(_SPACED_SIGN.sub("-", literal))]
    elif dtype in packing.WIDTHS:
        values = packing.unpack_integers(bytes_of(constant), dtype)
    else:
        return None
    return values * size if len(values) == 1 else values


def booleans_of(constant: Dense, limit: int = 1 << 16) -> list[int] | None:
    """As `integers_of`, for booleans."""
    size = math.prod(constant.type.shape or ())
    if constant.type.dtype != "i1" or not 0 <= size <= limit:
        return None
    values = list(bytes_of(constant))
    return values * size if len(values) == 1 else values
