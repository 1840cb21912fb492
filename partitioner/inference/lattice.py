"""What is known of a value, and how two pieces of knowledge combine."""

from typing import TypeAlias

from partitioner.ir import Type
from partitioner.ir.types import DYNAMIC, handle_type, shapes_agree, tensor_type
from partitioner.ops.shaping import Elements, merge

Fact: TypeAlias = tuple[Type, Elements | None]


def meet(declared: Type, other: Type) -> Type | None:
    """The type of a value that has both types, or None if no value has."""
    if declared is other or not declared.is_tensor or declared.is_ref:
        return declared
    if declared.dtype != other.dtype or not shapes_agree(declared.shape, other.shape):
        return None
    if "," in declared.text and not declared.subtypes:  # It has an encoding, such as bounds.
        return declared
    element = declared.element
    if other.subtypes and not declared.subtypes:
        element = other.element
    elif other.subtypes and len(other.subtypes) == len(declared.subtypes):
        held = [meet(a, b) for a, b in zip(declared.subtypes, other.subtypes, strict=True)]
        if None in held:
            return None
        element = handle_type(element.dtype, [each for each in held if each is not None])
    return tensor_type(element, merge(declared.shape, other.shape))


def join(left: Type, right: Type) -> Type:
    """The most exact type of a value that has either type. They share a dtype."""
    if left is right or not left.is_tensor:
        return left
    element = left.element
    if left.subtypes and element is not right.element:
        pairs = list(zip(left.subtypes, right.subtypes, strict=False))
        is_alike = len(left.subtypes) == len(right.subtypes)
        is_alike = is_alike and all(a.dtype == b.dtype for a, b in pairs)
        element = handle_type(element.dtype, [join(a, b) for a, b in pairs] if is_alike else [])
    first, second = left.shape, right.shape
    if first is None or second is None or len(first) != len(second):
        return tensor_type(element)
    dims = [a if a == b else DYNAMIC for a, b in zip(first, second, strict=True)]
    return tensor_type(element, dims)


def join_facts(left: Fact, right: Fact) -> Fact:
    first, second = left[1], right[1]
    if first is None or second is None or left[0] is not right[0]:
        return join(left[0], right[0]), None
    elements = tuple([a if a == b else None for a, b in zip(first, second, strict=True)])
    return left[0], None if elements and elements.count(None) == len(elements) else elements
