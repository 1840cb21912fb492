"""Numbers and constant tensors as JSON."""

import json
import math
import re
import sys
from typing import Any

import msgspec

from partitioner.diagnostics import GraphError, quote
from partitioner.ir import Type
from partitioner.ir.attributes import Dense, Scalar
from partitioner.ir.core import MAX_NESTING
from partitioner.ir.literals import NON_FINITE, float_literal, integer_fits, string_literal
from partitioner.ir.verifier import too_deep

LARGEST_EXACT = 2**53
"""JavaScript and jq round larger integers, so those are written as strings."""

_LARGEST = sys.float_info.max
_NON_FINITE_NAMES = ("NaN", "Infinity", "-Infinity")
_DIGITS = re.compile(r"-?[0-9]{1,40}")
_PLAIN_LITERAL = re.compile(r"(?:[-+0-9.eE,\[\]\s]++|true|false)++")
_LONG_INTEGER = re.compile(r"(?<![0-9.])[0-9]{16,}(?![0-9.])")


def unreadable(message: str, fix: str) -> GraphError:
    return GraphError("invalid-attribute", message, fix)


def encode_scalar(scalar: Scalar) -> int | float | str | None:
    """None if only MLIR can spell it, like a NaN with a payload."""
    literal, type = scalar.literal, scalar.type
    if type.is_integer:
        return int(literal) if abs(int(literal)) <= LARGEST_EXACT else literal
    if not literal.startswith("0x"):
        return float(literal)
    return dict(zip(NON_FINITE.get(type.dtype, ()), _NON_FINITE_NAMES, strict=False)).get(literal)


def decode_number(value: Any, type: Type) -> int | float:
    if type.is_float:
        if value in _NON_FINITE_NAMES and type.dtype in NON_FINITE:
            return float(value)
        if (
            isinstance(value, int | float)
            and not isinstance(value, bool)
            and abs(value) <= _LARGEST
        ):
            return float(value)
    elif type.is_integer or type.dtype == "i1":
        if isinstance(value, str) and _DIGITS.fullmatch(value):
            value = int(value)
        if isinstance(value, float) and value.is_integer() and abs(value) <= LARGEST_EXACT:
            value = int(value)
        if isinstance(value, int) and integer_fits(value, type.dtype):
            return value
    message = f"{quote(json.dumps(value), 40)} is not a value of {type.element}."
    raise unreadable(message, 'Correct the value or the type, or write it as {"mlir": …}.')


def encode_tensor(constant: Dense) -> Any:
    """Nested lists, or one value for all elements. None if only MLIR can spell it exactly."""
    literal, type = constant.literal, constant.type
    is_numeric = type.is_float or type.is_integer or type.dtype == "i1"
    if not (type.is_tensor and is_numeric and _PLAIN_LITERAL.fullmatch(literal)):
        return None
    if _LONG_INTEGER.search(literal) or (0 in (type.shape or ()) and literal[0] != "["):
        return None
    try:
        return msgspec.json.decode(literal)
    except (msgspec.DecodeError, RecursionError):  # MLIR also takes `1.` and `007`.
        return None


def decode_tensor(elements: Any, type: Type) -> Dense:
    """It keeps the digits and the lists that it was given, so that they come back as they were."""
    shape = type.shape
    if shape is None or not type.is_static:
        raise unreadable(f"A constant has the type {type}.", "Give it a tensor type with sizes.")
    if len(shape) > MAX_NESTING and isinstance(elements, list):
        raise too_deep("Elements")

    def element(value: Any) -> str:
        if type.dtype == "string" and isinstance(value, str):
            return string_literal(value.encode(errors="surrogatepass"))
        if type.element.text[0] == "!":
            raise unreadable(f"A constant of {type} has a wrong element.", 'Use {"mlir": …}.')
        number = decode_number(value, type)
        if type.dtype == "i1":
            return "true" if number else "false"
        return float_literal(number, type.dtype) if type.is_float else str(int(number))

    def rows(value: Any, axis: int) -> str:
        if axis == len(shape) and not isinstance(value, list):
            return element(value)
        if axis == len(shape) or not isinstance(value, list) or len(value) != shape[axis]:
            fix = "Nest the lists as the type's sizes say, or give one value for all elements."
            raise unreadable(f"The elements do not have the shape of {type}.", fix)
        return f"[{', '.join([rows(each, axis + 1) for each in value])}]"

    if elements == [] and math.prod(shape) == 0:
        return Dense("", type)
    literal = rows(elements, 0) if isinstance(elements, list) else element(elements)
    return Dense("" if 0 in shape else literal, type)
