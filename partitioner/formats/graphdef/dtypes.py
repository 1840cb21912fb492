"""TensorFlow's DataType numbers, and the IR's element types for them."""

from typing import NamedTuple

from partitioner.diagnostics import GraphError
from partitioner.ir import Type
from partitioner.ir.types import handle_type, named_type

REF_OFFSET = 100
"""A reference type's number is its value type's plus this."""


class DType(NamedTuple):
    name: str
    """As in TensorFlow's Python API and in the op table."""
    spelling: str
    ref_spelling: str = ""
    """Between `!tf_type.` and `ref`, if it is not `name`."""
    field: str = ""
    """The repeated field of a TensorProto, for the types whose elements MLIR can spell."""
    code: str = ""
    """The `array` code of one of that field's values as `tensor_content` stores it."""
    parts: int = 1


DTYPES = {
    1: DType("float32", "f32", "f32", "float_val", "f"),
    2: DType("float64", "f64", "f64", "double_val", "d"),
    3: DType("int32", "i32", "", "int_val", "i"),
    4: DType("uint8", "ui8", "", "int_val", "B"),
    5: DType("int16", "i16", "", "int_val", "h"),
    6: DType("int8", "i8", "", "int_val", "b"),
    7: DType("string", "!tf_type.string"),
    8: DType("complex64", "complex<f32>", "", "scomplex_val", "f", 2),
    9: DType("int64", "i64", "", "int64_val", "q"),
    10: DType("bool", "i1", "", "bool_val", "B"),
    11: DType("qint8", "!tf_type.qint8"),
    12: DType("quint8", "!tf_type.quint8"),
    13: DType("qint32", "!tf_type.qint32"),
    14: DType("bfloat16", "bf16", "", "half_val", "H"),
    15: DType("qint16", "!tf_type.qint16"),
    16: DType("quint16", "!tf_type.quint16"),
    17: DType("uint16", "ui16", "", "int_val", "H"),
    18: DType("complex128", "complex<f64>", "", "dcomplex_val", "d", 2),
    19: DType("float16", "f16", "half", "half_val", "H"),
    20: DType("resource", "!tf_type.resource"),
    21: DType("variant", "!tf_type.variant"),
    22: DType("uint32", "ui32", "", "uint32_val", "I"),
    23: DType("uint64", "ui64", "", "uint64_val", "Q"),
    24: DType("float8_e5m2", "f8E5M2", "float8e5m2", "float8_val", "B"),
    25: DType("float8_e4m3fn", "f8E4M3FN", "float8e4m3fn", "float8_val", "B"),
    26: DType("float8_e4m3fnuz", "f8E4M3FNUZ", "float8e4m3fnuz", "float8_val", "B"),
    27: DType("float8_e4m3b11fnuz", "f8E4M3B11FNUZ", "float8e4m3b11fnuz", "float8_val", "B"),
    28: DType("float8_e5m2fnuz", "f8E5M2FNUZ", "float8e5m2fnuz", "float8_val", "B"),
    29: DType("int4", "i4", "", "int_val", "b"),
    30: DType("uint4", "ui4", "", "int_val", "B"),
    31: DType("int2", "i2", "", "int_val", "b"),
    32: DType("uint2", "ui2", "", "int_val", "B"),
    33: DType("float4_e2m1fn", "f4E2M1FN", "float4e2m1fn"),
}

ELEMENTS: dict[int, Type] = {
    **{number: named_type(each.spelling) for number, each in DTYPES.items()},
    **{number: handle_type(DTYPES[number].name) for number in (20, 21)},
    **{
        number + REF_OFFSET: named_type(f"!tf_type.{each.ref_spelling or each.name}ref")
        for number, each in DTYPES.items()
    },
}
NUMBERS = {element: number for number, element in ELEMENTS.items()}
BY_NAME = {each.name: ELEMENTS[number] for number, each in DTYPES.items()}


def element_type(number: int) -> Type:
    if number not in ELEMENTS:
        fix = "Give a dtype such as DT_FLOAT."
        raise GraphError("invalid-attribute", f"No dtype has the number {number}.", fix)
    return ELEMENTS[number]


def number_of(type: Type) -> int | None:
    """The dtype of a tensor or an element, whatever a handle holds."""
    return NUMBERS.get(handle_type(type.dtype) if type.subtypes else type.element)


def reference_to(element: Type) -> Type:
    return element if element.is_ref else ELEMENTS[NUMBERS[element] + REF_OFFSET]


def value_type(element: Type) -> Type:
    """The element without `ref`."""
    return ELEMENTS[NUMBERS[element] - REF_OFFSET] if element.is_ref else element
