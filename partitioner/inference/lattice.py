"""What is known of a value, and how two pieces of knowledge combine."""

from typing import TypeAlias

from partitioner.ir import Type
from partitioner.ir.types import handle_type, join, shapes_agree, tensor_type
from partitioner.ops.contents import NO_VALUE, join_contents, pack, unpack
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


def is_container(type: Type) -> bool:
    return type.is_resource or type.dtype == "variant"


def _join_containers(left: Fact, right: Fact) -> Fact:
    first, second = unpack(left[1]), unpack(right[1])
    one, other = left[0], right[0]
    # An optional without a value fits the type of any other.
    if left[1] == NO_VALUE and right[1] is None:
        one = tensor_type(other.element, one.shape)
    elif right[1] == NO_VALUE and left[1] is None:
        other = tensor_type(one.element, other.shape)
    return join(one, other), pack(join_contents(first, second))


def join_facts(left: Fact, right: Fact) -> Fact:
    first, second = left[1], right[1]
    if left[0] is right[0] and first == second:
        return left
    if is_container(left[0]):
        return _join_containers(left, right)
    if first is None or second is None or left[0] is not right[0]:
        return join(left[0], right[0]), None
    elements = tuple([a if a == b else None for a, b in zip(first, second, strict=True)])
    return left[0], None if elements and elements.count(None) == len(elements) else elements
