"""The values of constants, and of the ops that compute on constants."""

from collections.abc import Sequence
from typing import Final

from partitioner.ir import Attrs, Operation, Type, Value, tensors
from partitioner.ir.attributes import Dense
from partitioner.ir.literals import dense, integers_of, nested_literal
from partitioner.ir.types import shapes_agree
from partitioner.lazy import np
from partitioner.ops import record_of, traits
from partitioner.ops.shaping import MOST_ELEMENTS, Elements, ShapeMismatchError, Site, size_of

LARGEST: Final = MOST_ELEMENTS
"""The most elements that a fold takes or gives."""


def constant_of(value: Value) -> Dense | None:
    op = value.op
    if op is None or op.kind not in traits.CONSTANT:
        return None
    constant = op.attrs.get("value")
    return constant if isinstance(constant, Dense) else None


def is_exact(type: Type) -> bool:
    """Whether its inferred elements are its values. A list's are not, and -0.0 counts as 0."""
    return type.is_integer or type.dtype == "i1"


def from_elements(elements: Elements | None, type: Type) -> Dense | None:
    """The constant that inference has found, if it knows every element."""
    if elements is None or None in elements or not is_exact(type):
        return None
    if size_of(type.shape) != len(elements):
        return None
    if len(set(elements)) <= 1:
        return dense((elements[0] or 0) if elements else 0, type)
    if type.dtype == "i1":
        return Dense(nested_literal(["true" if e else "false" for e in elements], type), type)
    return Dense(nested_literal([str(each) for each in elements], type), type)


def is_small(type: Type) -> bool:
    """Whether it is a tensor of a few plain numbers."""
    is_plain = type.is_float or is_exact(type)
    return is_plain and not type.is_ref and 0 <= size_of(type.shape) <= LARGEST


class Folder:
    """Applies the records' fold rules, once for each distinct op. Only this loads NumPy."""

    def __init__(self) -> None:
        self._folded: dict[tuple[str, Attrs, tuple[object, ...]], list[Dense] | None] = {}

    def fold(self, op: Operation, operands: Sequence[Dense]) -> list[Dense] | None:
        """The op's results on these operands, if they are small and certain."""
        key = (op.kind, op.attrs, (*operands, *[each.type for each in op.results]))
        if key not in self._folded:
            self._folded[key] = _fold(op, operands)
        return self._folded[key]


def _fold(op: Operation, operands: Sequence[Dense]) -> list[Dense] | None:
    rule = record_of(op.kind).fold
    types, results = [each.type for each in operands], [each.type for each in op.results]
    sized = types if op.kind in traits.DATA_DEPENDENT_SIZE else types + results
    if rule is None or not all(is_small(each) for each in sized):
        return None
    listed = [integers_of(each) for each in operands]
    known: list[Elements | None] = [None if each is None else tuple(each) for each in listed]
    site = Site(op.kind, op.attrs, types, known, results)
    try:
        with np.errstate(all="ignore"):
            folded = rule(site, [tensors.decode(each) for each in operands])
            if folded is None:
                return None
            pairs = zip(folded if isinstance(folded, list) else [folded], results, strict=True)
            made = [tensors.encode(np.asarray(array), type.element) for array, type in pairs]
    except (ShapeMismatchError, ArithmeticError, LookupError, TypeError, ValueError):
        return None  # The op fails when it runs, and so it must stay.
    fits = all(shapes_agree(a.type.shape, b.shape) for a, b in zip(made, results, strict=True))
    return made if fits and all(is_small(each.type) for each in made) else None
