"""Numbers as the little-endian bytes of a tensor. Only floats of a byte or less load NumPy."""

import math
import struct

from partitioner.lazy import ml_dtypes, np

ML_DTYPES = {
    "bf16": "bfloat16",
    "f4E2M1FN": "float4_e2m1fn",
    **{
        f"f8{layout}": f"float8_{layout.lower()}"
        for layout in ("E5M2", "E4M3FN", "E4M3FNUZ", "E4M3B11FNUZ", "E5M2FNUZ")
    },
    **{f"{sign}i{bits}": f"{sign}int{bits}" for sign in ("", "u") for bits in (2, 4)},
}
_INTEGER_CODES = {2: "b", 4: "b", 8: "b", 16: "h", 32: "i", 64: "q"}
_CODES = {
    **dict.fromkeys(ML_DTYPES, "B"),
    "i1": "B",
    "f16": "e",
    "bf16": "H",
    "f32": "f",
    "f64": "d",
    "complex<f32>": "2f",
    "complex<f64>": "2d",
    **{f"{sign}i{bits}": code for sign in ("", "s") for bits, code in _INTEGER_CODES.items()},
    **{f"ui{bits}": code.upper() for bits, code in _INTEGER_CODES.items()},
}
WIDTHS = {dtype: struct.calcsize(f"<{code}") for dtype, code in _CODES.items()}
"""The bytes of one element, for each dtype that can be packed."""
_NARROW = {f"{sign}i{bits}": bits for sign in ("", "s", "u") for bits in (2, 4)} | {"f4E2M1FN": 4}
"""The bits that count, where an element is narrower than the byte that stores it."""
_TRUTH = bytes(map(bool, range(256)))


def part_of(dtype: str) -> str:
    """The dtype of each half of a complex number. Any other is its own."""
    return dtype.removeprefix("complex<").removesuffix(">")


def canonical(data: bytes, dtype: str) -> bytes:
    """The elements without the bits that TensorFlow and MLIR ignore."""
    if dtype in _NARROW:
        return data.translate(bytes(byte % (1 << _NARROW[dtype]) for byte in range(256)))
    return data.translate(_TRUTH) if dtype == "i1" else data


def splat_or_all(data: bytes, dtype: str) -> bytes:
    """One element if all have the same bits."""
    width = WIDTHS[dtype]
    return data[:width] if data.startswith(memoryview(data)[width:]) else data


def pack_bits(bits: int, dtype: str) -> bytes:
    return (bits % (1 << 8 * WIDTHS[dtype])).to_bytes(WIDTHS[dtype], "little")


def pack_float(value: float, dtype: str) -> bytes:
    """The nearest number of the dtype, with ties to even."""
    if dtype == "bf16":  # By way of float32, as ml_dtypes rounds.
        bits = int.from_bytes(pack_float(value, "f32"), "little")
        return pack_bits(
            (bits if math.isnan(value) else bits + 0x7FFF + (bits >> 16 & 1)) >> 16, dtype
        )
    if dtype in ML_DTYPES:
        with np.errstate(over="ignore"):
            return np.array(value).astype(getattr(ml_dtypes, ML_DTYPES[dtype])).tobytes()
    try:
        return struct.pack(f"<{_CODES[dtype]}", value)
    except OverflowError:
        return pack_float(math.copysign(math.inf, value), dtype)


def unpack_float(data: bytes, dtype: str) -> float:
    """One float of 16 bits or more."""
    if dtype == "bf16":
        data, dtype = b"\0\0" + data, "f32"
    return float(struct.unpack(f"<{_CODES[dtype]}", data)[0])


def unpack_integers(data: bytes, dtype: str) -> list[int]:
    values = [each for (each,) in struct.iter_unpack(f"<{_CODES[dtype]}", canonical(data, dtype))]
    if dtype in _NARROW and not dtype.startswith("u"):
        sign = 1 << _NARROW[dtype] - 1
        return [(each ^ sign) - sign for each in values]
    return values
