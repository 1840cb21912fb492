"""The ops that give back one of their operands unchanged, by family.

A rule takes an op with one result and the known elements, and returns that operand or None.
"""

from collections.abc import Callable
from typing import Final, TypeAlias

from partitioner.dialects import tf
from partitioner.ir import Operation, Value
from partitioner.ir.attributes import Shape
from partitioner.ir.types import DYNAMIC, I1, tensor_type
from partitioner.ops import traits
from partitioner.ops.shaping import Elements

Facts: TypeAlias = dict[Value, Elements]
NoOpRule: TypeAlias = Callable[[Operation, Facts], Value | None]

_PREDICATE: Final = tensor_type(I1, ())


def _always(op: Operation, facts: Facts) -> Value | None:
    return op.operands[0]


def _alone(op: Operation, facts: Facts) -> Value | None:
    """A sum or a concatenation of one tensor."""
    return op.operands[0] if len(op.operands) == 1 + (op.kind == "tf.ConcatV2") else None


def _same_shape(op: Operation, facts: Facts) -> Value | None:
    """For ops that keep the order of the elements."""
    source = op.operands[0]
    return source if source.type.is_static and source.type.shape == op.result.type.shape else None


def _cast(op: Operation, facts: Facts) -> Value | None:
    return op.operands[0] if op.operands[0].type.dtype == op.result.type.dtype else None


def _to_bool(op: Operation, facts: Facts) -> Value | None:
    return op.operands[0] if op.operands[0].type is _PREDICATE else None


def _ensure_shape(op: Operation, facts: Facts) -> Value | None:
    wanted, shape = op.attrs.get("shape"), op.operands[0].type.shape
    if not isinstance(wanted, Shape) or wanted.dims is None:
        return None
    if shape is None or len(shape) != len(wanted.dims):
        return None
    holds = all(want in (DYNAMIC, have) for want, have in zip(wanted.dims, shape, strict=True))
    return op.operands[0] if holds else None


def _tile(op: Operation, facts: Facts) -> Value | None:
    shape = op.operands[0].type.shape
    is_once = shape is not None and facts.get(op.operands[-1]) == (1,) * len(shape)
    return op.operands[0] if is_once else None


def _transpose(op: Operation, facts: Facts) -> Value | None:
    shape = op.operands[0].type.shape
    stays = shape is not None and facts.get(op.operands[-1]) == tuple(range(len(shape)))
    return op.operands[0] if stays else None


def _reduction(op: Operation, facts: Facts) -> Value | None:
    return op.operands[0] if op.operands[-1].type.shape == (0,) else None


def _select(op: Operation, facts: Facts) -> Value | None:
    elements = facts.get(op.operands[0])
    if not elements or len(op.operands) != 3 or None in elements or len(set(elements)) > 1:
        return None
    chosen = op.operands[1 if elements[0] else 2]
    return chosen if chosen.type.is_static and chosen.type is op.result.type else None


def _neutral(element: int, commutes: bool) -> NoOpRule:
    """The facts are of integers and booleans alone: for floats no element is neutral."""

    def rule(op: Operation, facts: Facts) -> Value | None:
        if len(op.operands) != 2:
            return None
        for index in (1, 0) if commutes else (1,):
            constant, other = op.operands[index], op.operands[1 - index]
            elements = facts.get(constant)
            if elements and elements.count(element) == len(elements):
                keeps_shape = other.type.is_static and other.type is op.result.type
                if keeps_shape or constant.type.shape == ():
                    return other
        return None

    return rule


def _table() -> dict[str, NoOpRule]:
    families: list[tuple[frozenset[str], NoOpRule]] = [
        (tf.kinds("Identity Snapshot StopGradient PreventGradient"), _always),
        (tf.kinds("AddN ConcatV2"), _alone),
        (tf.kinds("Reshape Squeeze BroadcastTo Slice Pad PadV2"), _same_shape),
        (tf.kinds("Cast"), _cast),
        (tf.kinds("ToBool"), _to_bool),
        (tf.kinds("EnsureShape"), _ensure_shape),
        (tf.kinds("Tile"), _tile),
        (tf.kinds("Transpose"), _transpose),
        (tf.kinds("Sum Prod Mean Min Max All Any") & traits.REDUCES_AXES, _reduction),
        (tf.kinds("Select SelectV2"), _select),
        (tf.kinds("Add AddV2 LogicalOr"), _neutral(0, True)),
        (tf.kinds("Mul LogicalAnd"), _neutral(1, True)),
        (tf.kinds("Sub"), _neutral(0, False)),
        (tf.kinds("FloorDiv"), _neutral(1, False)),
    ]
    return {kind: rule for kinds, rule in families for kind in kinds}


NO_OP_RULES: Final = _table()
