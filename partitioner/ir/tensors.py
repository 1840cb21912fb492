"""Constants as NumPy arrays. Importing this module does not load NumPy."""

from __future__ import annotations

import functools
import math
import re
from typing import TYPE_CHECKING, Any

from partitioner.ir.attributes import Dense
from partitioner.ir.literals import (
    DEEPEST_LIST,
    MOST_SPELLED,
    float_literal,
    integer_value,
    nested_literal,
    shortest_float32,
    string_literal,
)
from partitioner.ir.types import Type, tensor_type
from partitioner.lazy import ml_dtypes, np

if TYPE_CHECKING:
    from numpy.typing import NDArray

_NUMPY = {
    "i1": "bool",
    "string": "object",
    "complex<f32>": "complex64",
    "complex<f64>": "complex128",
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    **{f"{sign}i{bits}": f"int{bits}" for sign in ("", "s") for bits in (8, 16, 32, 64)},
    **{f"ui{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
}
_ML_DTYPES = {
    "bf16": "bfloat16",
    "f4E2M1FN": "float4_e2m1fn",
    **{
        f"f8{layout}": f"float8_{layout.lower()}"
        for layout in ("E5M2", "E4M3FN", "E4M3FNUZ", "E4M3B11FNUZ", "E5M2FNUZ")
    },
    **{f"{sign}i{bits}": f"{sign}int{bits}" for sign in ("", "u") for bits in (2, 4)},
}
_MASKS = {"i2": 3, "ui2": 3, "i4": 15, "ui4": 15, "f4E2M1FN": 15}
"""The bits that count, where an element is narrower than the byte that stores it."""
_SEPARATORS = str.maketrans("[](),", "     ")
_SPACED_SIGN = re.compile(r"-\s+")
_STRING = re.compile(rb'"((?:[^"\\]++|\\.)*+)"')
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|.)")
_ESCAPED = {b"n": b"\n", b"t": b"\t"}
_BOOLEANS = {"true": 1, "false": 0}


def numpy_dtype(element: Type) -> np.dtype[Any]:
    """Raises ValueError for a type that no array holds, such as a resource."""
    if element.dtype in _NUMPY:
        return np.dtype(_NUMPY[element.dtype])
    if element.dtype in _ML_DTYPES:
        scalar: type[np.generic] = getattr(ml_dtypes, _ML_DTYPES[element.dtype])
        return np.dtype(scalar)
    raise ValueError(f"No array has elements of {element}.")


@functools.lru_cache(maxsize=256)
def decode(constant: Dense) -> NDArray[Any]:
    """The elements, read-only. A splat is a broadcast view of its one element."""
    type, literal = constant.type, constant.literal
    dtype, shape = numpy_dtype(type), type.shape or ()
    flat: NDArray[Any]
    if 0 in shape:
        flat = np.empty(0, dtype)
    elif type.dtype == "string":
        items = [_ESCAPE.sub(_unescape, each) for each in _STRING.findall(literal.encode())]
        flat = np.array(items, dtype)
    else:
        data = bytes.fromhex(literal[3:-1]) if literal[0] == '"' else _packed(literal, type, dtype)
        flat = np.frombuffer(_canonical(data, type), dtype)
    flat.flags.writeable = False
    return np.broadcast_to(flat.reshape(() if flat.size == 1 else shape), shape)


def encode(array: NDArray[Any], element: Type) -> Dense:
    """The array, cast to `element`, as a constant. Equal elements give equal attributes."""
    type = tensor_type(element, array.shape)
    if not array.size:
        return Dense("", type)
    # A broadcast view of one element is never expanded.
    flat = (array.flat[:1] if not any(array.strides) else array.ravel()).astype(
        numpy_dtype(element), copy=False
    )
    if type.dtype == "string":
        items = [string_literal(each) for each in flat]
        return Dense(items[0] if len(set(items)) == 1 else nested_literal(items, type), type)
    data, width = _canonical(flat.tobytes(), type), flat.itemsize
    if data.startswith(memoryview(data)[width:]):  # All elements have the same bits.
        data, flat = data[:width], flat[:1]
    is_short = flat.size == 1 or (flat.size <= MOST_SPELLED and array.ndim <= DEEPEST_LIST)
    if not is_short or type.dtype.startswith(("complex", "f8", "f4")):
        return Dense(f'"0x{data.hex()}"', type)
    items = [_spelled(each, type) for each in flat]
    return Dense(items[0] if flat.size == 1 else nested_literal(items, type), type)


def _unescape(match: re.Match[bytes]) -> bytes:
    code = match[1]
    return bytes.fromhex(code.decode()) if len(code) == 2 else _ESCAPED.get(code, code)


def _canonical(data: bytes, type: Type) -> bytes:
    if type.dtype == "i1":
        return data.translate(bytes(map(bool, range(256))))
    mask = _MASKS.get(type.dtype)
    return data.translate(bytes(byte & mask for byte in range(256))) if mask else data


def _packed(literal: str, type: Type, dtype: np.dtype[Any]) -> bytes:
    is_complex = type.dtype.startswith("complex")
    part = np.dtype(f"f{dtype.itemsize // 2}") if is_complex else dtype

    @functools.cache
    def pack(item: str) -> bytes:
        if (is_complex or type.is_float) and "x" not in item:
            return np.array(float(item)).astype(part).tobytes()
        bits = _BOOLEANS[item] if item in _BOOLEANS else integer_value(item)
        return (bits % (1 << 8 * part.itemsize)).to_bytes(part.itemsize, "little")

    with np.errstate(over="ignore"):
        return b"".join(map(pack, _SPACED_SIGN.sub("-", literal).translate(_SEPARATORS).split()))


def _spelled(scalar: Any, type: Type) -> str:
    if type.dtype == "i1":
        return "true" if scalar else "false"
    if type.is_integer:
        return str(int(scalar))
    value = float(scalar)
    if not math.isfinite(value):
        return "0x" + np.array(scalar).tobytes()[::-1].hex().upper()
    return float_literal(value if type.dtype == "f64" else shortest_float32(value), type.dtype)
