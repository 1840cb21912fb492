"""Arithmetic on IR values, so that a rule reads like its formula.

Every operator makes one op when Python evaluates it. Reads and writes therefore come out in the
order in which the rule spells them.
"""

import functools
from collections.abc import Callable, Sequence
from typing import TypeAlias

from partitioner.dialects import tf
from partitioner.ir import NO_ATTRS, Attrs, Operation, Type, Value, attrs_of
from partitioner.ir.literals import Elements, dense
from partitioner.ir.types import I1, I64, named_type, tensor_type
from partitioner.ops.shaping import ShapeMismatchError, broadcast
from partitioner.ops.traits import is_constant

Operand: TypeAlias = "Term | float"
Rule: TypeAlias = Callable[..., "Term | None"]
"""Takes a `Formula` and the op's inputs, as `Variable`s and `Term`s, and gives the op's output."""

_ASSIGN_ATTRS = attrs_of({"validate_shape": False})
_CAST_ATTRS = attrs_of({"Truncate": False})


class NotDecomposableError(Exception):
    """The op must stay. The message is a clause that could follow "because"."""


class Formula:
    """Collects the ops that replace `source`. They are in no block yet."""

    __slots__ = ("constants", "element", "on_device", "ops", "source", "thorough")

    def __init__(
        self,
        source: Operation,
        element: Type,
        constants: dict[tuple[str, Type], Value],
        *,
        on_device: bool = False,
        thorough: bool = False,
    ) -> None:
        self.source = source
        self.element = element
        """The dtype of the op's variables and data."""
        self.constants = constants
        """Those that earlier formulas made in the same block."""
        self.on_device = on_device
        """Whether the op is known to be compiled by XLA."""
        self.thorough = thorough
        """Whether to go beyond the forms that TensorFlow's pass gives."""
        self.ops: list[Operation] = []

    def flag(self, name: str, default: bool = False) -> bool:
        return self.source.attrs.flag(name, default)

    def emit(
        self, kind: str, operands: list[Value], types: Sequence[Type], attrs: Attrs = NO_ATTRS
    ) -> Operation:
        origin = self.source.origin
        op = Operation(kind, operands, types, attrs, origin and f"{origin}/{kind[3:]}")
        op.derive_from(self.source)
        self.ops.append(op)
        return op

    def call(
        self, kind: str, operands: Sequence["Term"], type: Type, attrs: Attrs = NO_ATTRS
    ) -> "Term":
        values = [each.value for each in operands]
        return Term(self, self.emit(kind, values, (type,), attrs).results[0])

    def constant(self, elements: Elements, element: Type, shape: Sequence[int] = ()) -> "Term":
        type = _plain_type(element, tuple(shape))
        key = repr(elements), type
        if key not in self.constants:
            attrs = attrs_of({"value": dense(elements, type)})
            self.constants[key] = self.emit(tf.CONST, [], (type,), attrs).results[0]
        return Term(self, self.constants[key])

    def binary(self, kind: str, left: Operand, right: Operand, gives: Type | None = None) -> "Term":
        """An elementwise op. A number takes the dtype of the other operand."""
        if not isinstance(left, Term):
            assert isinstance(right, Term)
            left = self.constant(left, right.type.element)
        elif not isinstance(right, Term):
            right = self.constant(right, left.type.element)
        assert isinstance(right, Term)
        first, second = left.value, right.value
        # TensorFlow's canonical form has the constant of a commutative op on the right.
        if kind in ("tf.Mul", "tf.AddV2") and is_constant(first) and not is_constant(second):
            first, second = second, first
        type = _broadcast_type(first.type, second.type, gives)
        return Term(self, self.emit(kind, [first, second], (type,)).results[0])


class Term:
    """A tensor."""

    __slots__ = ("formula", "type", "value")

    def __init__(self, formula: Formula, value: Value) -> None:
        self.formula = formula
        self.value = value
        self.type = value.type

    def __add__(self, other: Operand) -> "Term":
        return self.formula.binary("tf.AddV2", self, other)

    def __sub__(self, other: Operand) -> "Term":
        return self.formula.binary("tf.Sub", self, other)

    def __rsub__(self, other: float) -> "Term":
        return self.formula.binary("tf.Sub", other, self)

    def __mul__(self, other: Operand) -> "Term":
        return self.formula.binary("tf.Mul", self, other)

    def __truediv__(self, other: Operand) -> "Term":
        return self.formula.binary("tf.Div", self, other)

    def __pow__(self, other: Operand) -> "Term":
        return self.formula.binary("tf.Pow", self, other)

    def __gt__(self, other: Operand) -> "Term":
        return self.formula.binary("tf.Greater", self, other, I1)

    def __lt__(self, other: Operand) -> "Term":
        return self.formula.binary("tf.Less", self, other, I1)

    def __neg__(self) -> "Term":
        return self.apply("tf.Neg")

    def __abs__(self) -> "Term":
        return self.apply("tf.Abs")

    def apply(self, kind: str, *others: "Term", attrs: Attrs = NO_ATTRS) -> "Term":
        """An op whose output has the type of this, its first input."""
        type = _plain_type(self.type.element, self.type.shape)
        return self.formula.call(kind, (self, *others), type, attrs)

    def indexed(self, kind: str, shape: Sequence[int] | None, *indices: Elements) -> "Term":
        """An op such as Reshape or Sum, whose other inputs are constant lists or tables."""
        constants = [self.formula.constant(each, I64, _shape_of(each)) for each in indices]
        return self.formula.call(kind, (self, *constants), tensor_type(self.type.element, shape))

    def reshape(self, shape: Sequence[int]) -> "Term":
        return self.indexed("tf.Reshape", shape, shape)

    def transpose(self, order: Sequence[int]) -> "Term":
        return self.indexed("tf.Transpose", permuted_type(self.type, order).shape, order)

    def as_dtype(self, element: Type) -> "Term":
        return self if self.type.element is element else self.cast(element)

    def cast(self, element: Type) -> "Term":
        type = _plain_type(element, self.type.shape)
        return self.formula.call("tf.Cast", [self], type, _CAST_ATTRS)


class Variable:
    """A handle. `type` is that of what it holds."""

    __slots__ = ("formula", "handle", "type")

    def __init__(self, formula: Formula, handle: Value) -> None:
        self.formula = formula
        self.handle = handle
        held = handle.type.subtypes
        self.type = held[0] if held else _plain_type(formula.element, None)

    def read(self) -> Term:
        op = self.formula.emit(tf.READ, [self.handle], (self.type,))
        return Term(self.formula, op.results[0])

    def write(self, term: Term) -> Term:
        self.formula.emit(tf.ASSIGN, [self.handle, term.value], (), _ASSIGN_ATTRS)
        return term


def sqrt(x: Term) -> Term:
    return x.apply("tf.Sqrt")


def rsqrt(x: Term) -> Term:
    return x.apply("tf.Rsqrt")


def square(x: Term) -> Term:
    return x.apply("tf.Square")


def sign(x: Term) -> Term:
    return x.apply("tf.Sign")


def exp(x: Term) -> Term:
    return x.apply("tf.Exp")


def maximum(x: Term, y: Operand) -> Term:
    return x.formula.binary("tf.Maximum", x, y)


def clip(x: Term, low: Term, high: Term) -> Term:
    return x.apply("tf.ClipByValue", low, high)


def where(condition: Term, then: Term, otherwise: Term) -> Term:
    branches = _broadcast_type(then.type, otherwise.type, None)
    mask = _plain_type(branches.element, condition.type.shape)
    type = _broadcast_type(mask, branches, None)
    return then.formula.call("tf.SelectV2", [condition, then, otherwise], type)


def permuted_type(type: Type, order: Sequence[int]) -> Type:
    """The type of a transposed tensor."""
    if type.shape is None:
        return type
    return tensor_type(type.element, [type.shape[axis] for axis in order])


def _shape_of(elements: Elements) -> tuple[int, ...]:
    if isinstance(elements, list | tuple):
        return len(elements), *(_shape_of(elements[0]) if elements else ())
    return ()


@functools.lru_cache(maxsize=1024)
def _plain_type(element: Type, shape: tuple[int, ...] | None) -> Type:
    """Computing on a TF1 reference gives an ordinary tensor."""
    return tensor_type(named_type(element.dtype) if element.is_ref else element, shape)


@functools.lru_cache(maxsize=1024)
def _broadcast_type(left: Type, right: Type, element: Type | None) -> Type:
    if left.dtype != right.dtype:
        raise NotDecomposableError(f"it combines {left} with {right}")
    try:
        return _plain_type(element or left.element, broadcast(left.shape, right.shape))
    except ShapeMismatchError:
        raise NotDecomposableError(f"it combines {left} with {right}") from None
