"""Applies one op's shape rule, and reconciles what it says with what the graph declares."""

from typing import Final

from partitioner.inference.lattice import Fact, meet
from partitioner.ir import Type
from partitioner.ir.literals import integer_fits
from partitioner.ir.types import tensor_type
from partitioner.ops import record_of
from partitioner.ops.shaping import (
    MOST_ELEMENTS,
    Container,
    Inferred,
    Known,
    ShapeMismatchError,
    Site,
    WholeFloat,
    size_of,
)

_HIGHEST_RANK: Final = 254
_LARGEST_SIZE: Final = 10**18


class Outcome:
    __slots__ = ("facts", "mismatch")

    def __init__(self, facts: list[Fact], mismatch: str = "") -> None:
        self.facts = facts
        self.mismatch = mismatch
        """Why the op cannot run on these operands, or ""."""


def evaluate(site: Site) -> Outcome:
    """An op that has no rule, or that its rule refuses, keeps what the graph declares."""
    rule = record_of(site.kind).shape
    declared: list[Fact] = [(each, None) for each in site.results]
    if rule is None or not all(each.is_tensor for each in site.types):
        return Outcome(declared)
    try:
        inferred = rule(site)
        listed = inferred if isinstance(inferred, list) else [inferred] * len(declared)
        return Outcome([_reconcile(*pair) for pair in zip(site.results, listed, strict=True)])
    except ShapeMismatchError as error:
        return Outcome(declared, str(error))
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        # Rules trust an op's attributes and arity, which a graph typed by hand may have wrong.
        return Outcome(declared)


def _reconcile(declared: Type, inferred: Inferred) -> Fact:
    if inferred is None or not declared.is_tensor or declared.is_ref:
        return declared, None
    if isinstance(inferred, Type):
        return meet(declared, inferred) or declared, None
    if isinstance(inferred, Container):
        return meet(declared, inferred.type) or declared, inferred.contents
    shape = inferred.shape if isinstance(inferred, Known) else inferred
    if shape == declared.shape:
        type: Type | None = declared
    elif len(shape) > _HIGHEST_RANK or not all(-1 <= each < _LARGEST_SIZE for each in shape):
        type = None
    else:
        type = meet(declared, tensor_type(declared.element, shape))
    if type is None or not isinstance(inferred, Known):
        return type or declared, None
    elements, dtype = inferred.elements, type.dtype
    if isinstance(inferred, WholeFloat):
        return type, elements
    if not (type.is_integer or dtype == "i1") or len(elements) > MOST_ELEMENTS:
        return type, None
    if len(elements) != size_of(shape) or (elements and elements.count(None) == len(elements)):
        return type, None
    # What overflows is left unknown, so that no rule need know how its kernel wraps around.
    exact = "ui1" if dtype == "i1" else "s" + dtype if dtype[0] == "i" else dtype
    return type, tuple([None if e is None or not integer_fits(e, exact) else e for e in elements])
