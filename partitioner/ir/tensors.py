"""Constants as NumPy arrays. Importing this module does not load NumPy."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from partitioner.ir.attributes import Dense
from partitioner.ir.literals import bytes_of, dense, dense_from_bytes
from partitioner.ir.packing import ML_DTYPES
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
_STRING = re.compile(rb'"((?:[^"\\]++|\\.)*+)"')
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|.)")
_ESCAPED = {b"n": b"\n", b"t": b"\t"}
_DECODED: WeakKeyDictionary[Dense, NDArray[Any]] = WeakKeyDictionary()
"""An array lives only as long as its constant."""


def numpy_dtype(element: Type) -> np.dtype[Any]:
    """Raises ValueError for a type that no array holds, such as a resource."""
    if element.dtype in _NUMPY:
        return np.dtype(_NUMPY[element.dtype])
    if element.dtype in ML_DTYPES:
        scalar: type[np.generic] = getattr(ml_dtypes, ML_DTYPES[element.dtype])
        return np.dtype(scalar)
    raise ValueError(f"No array has elements of {element}.")


def decode(constant: Dense) -> NDArray[Any]:
    """The elements, read-only. A splat is a broadcast view of its one element."""
    if (known := _DECODED.get(constant)) is not None:
        return known
    type, literal = constant.type, constant.literal
    dtype, shape = numpy_dtype(type), type.shape or ()
    flat: NDArray[Any]
    if 0 in shape:
        flat = np.empty(0, dtype)
    elif type.dtype == "string":
        items = [_ESCAPE.sub(_unescape, each) for each in _STRING.findall(literal.encode())]
        flat = np.array(items, dtype)
    else:
        flat = np.frombuffer(bytes_of(constant), dtype)
    flat.flags.writeable = False
    array = _DECODED[constant] = np.broadcast_to(
        flat.reshape(() if flat.size == 1 else shape), shape
    )
    return array


def encode(array: NDArray[Any], element: Type) -> Dense:
    """The array, cast to `element`, as a constant. Equal elements give equal attributes."""
    type = tensor_type(element, array.shape)
    # A broadcast view of one element is never expanded.
    flat = (array.flat[:1] if not any(array.strides) else array.ravel()).astype(
        numpy_dtype(element), copy=False
    )
    if type.dtype == "string":
        return dense(flat.tolist(), type)
    return dense_from_bytes(flat.tobytes(), type)


def _unescape(match: re.Match[bytes]) -> bytes:
    code = match[1]
    return bytes.fromhex(code.decode()) if len(code) == 2 else _ESCAPED.get(code, code)
