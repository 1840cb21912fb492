"""What shape rules and fold rules take and give, and arithmetic on partly known shapes."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, Final, NamedTuple, TypeAlias

from partitioner.dialects.op_table import op_info
from partitioner.ir import Attrs, Type
from partitioner.ir.attributes import Scalar, Shape, as_integer
from partitioner.ir.types import DYNAMIC, Dims

if TYPE_CHECKING:
    from numpy.typing import NDArray

MOST_ELEMENTS: Final = 256
"""The values of integer and boolean tensors are tracked up to this size."""

Elements: TypeAlias = tuple[int | None, ...]
"""A small tensor's values, row by row, with None for each that is not known."""


class Known(NamedTuple):
    """A result whose shape is static, and whose values are known in part or in full."""

    shape: Dims
    elements: Elements


@dataclass(frozen=True, slots=True)
class Container:
    """A list, a tensor array or an optional, with what `partitioner.ops.contents` packs."""

    type: Type
    contents: Elements | None


class WholeFloat(Known):
    """A float scalar that is a small whole number, as the bounds of a Range often are.

    Only this keeps a float's value, since the other rules compute as integers do.
    """

    __slots__ = ()


def whole_float(value: float | None, dtype: str) -> "WholeFloat | Dims":
    """Below the limit, the quotient of two differences rounds to no other whole number."""
    if value is None or dtype not in ("f32", "f64") or not abs(value) <= 1 << 20:
        return ()
    is_whole = value == int(value) and str(value) != "-0.0"
    return WholeFloat((), (int(value),)) if is_whole else ()


Inferred: TypeAlias = Dims | Known | Container | Type | None
"""A result's shape, or its whole type if it is a handle or a list. None says nothing."""


class ShapeMismatchError(Exception):
    """The op fails whenever it runs. The message goes on from its name: `multiplies … by …`."""


class Site:
    """All that a rule may depend on, so that equal sites share one evaluation."""

    __slots__ = ("attrs", "kind", "known", "results", "types")

    def __init__(
        self,
        kind: str,
        attrs: Attrs,
        types: Sequence[Type],
        known: Sequence[Elements | None],
        results: Sequence[Type],
    ) -> None:
        self.kind = kind
        self.attrs = attrs
        self.types = types
        self.known = known
        """The values of each operand, where some are known."""
        self.results = results
        """As the graph declares them. Their dtypes are right, and their shapes may say nothing."""

    def shape(self, index: int) -> Dims | None:
        return self.types[index].shape

    def ranked(self, index: int, rank: int) -> Dims:
        """The shape of an operand that must have this rank."""
        shape = self.types[index].shape
        if shape is not None and len(shape) != rank:
            raise ShapeMismatchError(f"needs rank {rank} as input {index} and has {spell(shape)}")
        return (DYNAMIC,) * rank if shape is None else shape

    def integers(self, index: int) -> tuple[int, ...] | None:
        """An operand's values, if all are known."""
        elements = self.known[index]
        if elements is None:
            return () if 0 in (self.types[index].shape or ()) else None
        return None if None in elements else tuple([each or 0 for each in elements])

    def integer(self, index: int) -> int | None:
        """The value of an operand that has one element."""
        elements = self.known[index]
        return elements[0] if elements is not None and len(elements) == 1 else None

    def partial(self, index: int) -> Elements | None:
        """An operand's values, with None for each unknown one, if their number is known."""
        elements, size = self.known[index], size_of(self.types[index].shape)
        if elements is None and 0 <= size <= MOST_ELEMENTS:
            return (None,) * size
        return elements

    def as_shape(self, index: int) -> Dims | None:
        """The shape that an operand spells, as the first one of Fill does."""
        elements = self.partial(index)
        if elements is None or (self.types[index].shape == () and elements[0] in (None, -1)):
            return None  # The scalar -1 stands for any rank.
        return tuple([DYNAMIC if each is None else max(each, DYNAMIC) for each in elements])

    def attr(self, name: str) -> Any:
        """An attribute or its default: numbers plain, lists as tuples, and shapes as `Dims`."""
        if name in self.attrs:
            return _plain(self.attrs[name])
        info = op_info(self.kind)
        declared = info.attrs.get(name) if info else None
        return _plain(declared.default) if declared else None


ShapeRule: TypeAlias = Callable[[Site], Inferred | list[Inferred]]
"""Gives a list with an entry for each result, or one entry for all. Never a guess."""

OneResultRule: TypeAlias = Callable[[Site], Inferred]

FoldRule: TypeAlias = Callable[
    [Site, Sequence["NDArray[Any]"]], "NDArray[Any] | list[NDArray[Any]] | None"
]
"""From the operands' values to the results', bit for bit as the kernel; None if it is unsure."""


def _plain(value: object) -> object:
    if isinstance(value, tuple | list):
        return tuple([_plain(each) for each in value])
    if isinstance(value, Scalar) and value.type.is_integer:
        return as_integer(value)
    return value.dims if isinstance(value, Shape) else value


def spell(shape: Dims | None) -> str:
    """As a message shows it: `[8, ?]`."""
    if shape is None:
        return "an unknown rank"
    return f"[{', '.join(['?' if each == DYNAMIC else str(each) for each in shape])}]"


def size_of(shape: Iterable[int] | None) -> int:
    """The number of elements, or `DYNAMIC`."""
    dims = (DYNAMIC,) if shape is None else tuple(shape)
    return 0 if 0 in dims else DYNAMIC if DYNAMIC in dims else math.prod(dims)


def axis_in(axis: int, rank: int) -> int:
    """An axis that may count from the end, counted from the start."""
    if not -rank <= axis < rank:
        raise ShapeMismatchError(f"names axis {axis} of a tensor of rank {rank}")
    return axis % rank


def merge_dim(left: int, right: int) -> int:
    """A size that is known in two ways."""
    if left != right and DYNAMIC not in (left, right):
        raise ShapeMismatchError(f"needs equal sizes and has {left} and {right}")
    return max(left, right)


def merge(left: Dims | None, right: Dims | None) -> Dims | None:
    """A shape that is known in two ways."""
    if left is None or right is None or left == right:
        return right if left is None else left
    if len(left) != len(right) or any(
        a != b and DYNAMIC not in (a, b) for a, b in zip(left, right, strict=True)
    ):
        raise ShapeMismatchError(f"needs equal shapes and has {spell(left)} and {spell(right)}")
    return tuple([max(a, b) for a, b in zip(left, right, strict=True)])


def broadcast(left: Dims | None, right: Dims | None) -> Dims | None:
    if left is None or right is None:
        return None
    dims = []
    for a, b in zip_longest(left[::-1], right[::-1], fillvalue=1):
        if a != b and 1 not in (a, b) and DYNAMIC not in (a, b):
            raise ShapeMismatchError(f"cannot broadcast {spell(left)} with {spell(right)}")
        dims.append(b if a == 1 or (a == DYNAMIC and b != 1) else a)
    return tuple(dims[::-1])


def broadcast_all(site: Site) -> Dims | None:
    """The rule of an op that broadcasts all its operands with each other."""
    shape = site.types[0].shape
    for each in site.types:
        if each.shape != shape:
            shape = broadcast(shape, each.shape)
    return shape


def like_each(site: Site) -> list[Inferred]:
    """The rule of an op whose result i has the shape of operand i."""
    return [each.shape for each in site.types[: len(site.results)]]


def like(index: int) -> ShapeRule:
    """The rule of an op whose results have the shape of one operand."""
    return lambda site: site.types[index].shape


def fixed(*dims: int) -> ShapeRule:
    return lambda site: dims


def spelled_by(index: int) -> ShapeRule:
    """The rule of an op that is given its result's shape as an operand."""
    return lambda site: site.as_shape(index)


def forwarded(site: Site, index: int = 0) -> Inferred:
    """All that is known of an operand, for an op that passes it on."""
    type, elements = site.types[index], site.known[index]
    if elements is not None and type.shape is not None:
        return Known(type.shape, elements)
    return type if type.subtypes else type.shape
