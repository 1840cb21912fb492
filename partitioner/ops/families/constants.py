"""Constants, placeholders, generated tensors, and ops that pass their operands on."""

from partitioner.ir.attributes import Dense
from partitioner.ir.literals import booleans_of, integers_of
from partitioner.ir.types import DYNAMIC
from partitioner.ops import costs, folding, shaping, traits, verifiers
from partitioner.ops.elements import is_small, reshaped, tracked
from partitioner.ops.record import Effect, define
from partitioner.ops.shaping import MOST_ELEMENTS, Inferred, Known, ShapeMismatchError, Site


def constant(site: Site) -> Inferred:
    value = site.attrs.get("value")
    if not isinstance(value, Dense) or value.type.shape is None:
        return None
    if value.type.is_float and not value.type.shape and "x" not in value.literal:
        return shaping.whole_float(float(value.literal), value.type.dtype)
    decode = booleans_of if value.type.dtype == "i1" else integers_of
    values = decode(value, MOST_ELEMENTS)
    return value.type.shape if values is None else Known(value.type.shape, tuple(values))


def _declared(site: Site) -> Inferred:
    return site.attr("shape")  # type: ignore[no-any-return]


def _ensure_shape(site: Site) -> Inferred:
    if site.types[0].subtypes:
        return shaping.forwarded(site)
    return reshaped(site, shaping.merge(site.shape(0), site.attr("shape")))


def _each_forwarded(site: Site) -> list[Inferred]:
    return [shaping.forwarded(site, i) for i in range(len(site.types))]


def _fill(site: Site) -> Inferred:
    shape = site.as_shape(0)
    value = tracked(site, 1, shape)
    return Known(shape, value * shaping.size_of(shape)) if value and shape is not None else shape


def _range(site: Site) -> Inferred:
    start, limit, step = site.integer(0), site.integer(1), site.integer(2)
    if start is None or limit is None or step is None:
        return (DYNAMIC,)
    if step == 0 or (limit - start) * step < 0:
        raise ShapeMismatchError(f"cannot count from {start} to {limit} in steps of {step}")
    shape = (-((start - limit) // step),)
    return Known(shape, tuple(range(start, limit, step))) if is_small(shape) else shape


def _lin_space(site: Site) -> Inferred:
    return (site.integer(2) or DYNAMIC,)


define("Const", traits.CONSTANT, verify=verifiers.verify_constant, shape=constant, cost=costs.free)
define("Placeholder PlaceholderV2", traits.PLACEHOLDER, effect=Effect.PER_REPLICA, shape=_declared)
define("PlaceholderWithDefault", effect=Effect.PER_REPLICA, shape=_declared)

define("Empty", shape=shaping.spelled_by(0))
define("FakeParam", shape=_declared)
define("Fill", traits.DATA_MOVEMENT, shape=_fill, fold=folding.moves_second)
define("LinSpace", traits.NEEDS_CONSTANTS, shape=_lin_space)
define("Range", traits.NEEDS_CONSTANTS, shape=_range, fold=folding.integers)

define("CheckNumerics", traits.SAME_SHAPE, traits.MUST_RUN, shape=shaping.like(0))
define("CheckNumericsV2 DeepCopy", shape=shaping.like(0))
define("GuaranteeConst", traits.PROMISES_CONSTANT, shape=shaping.like(0))
define("EnsureShape", shape=_ensure_shape, fold=folding.moves_first)
define(
    "Identity",
    traits.SAME_SHAPE,
    traits.VIEW,
    traits.IDENTITY,
    shape=shaping.forwarded,
    fold=folding.moves_first,
    cost=costs.free,
)
define(
    "IdentityN",
    traits.VIEW,
    traits.IDENTITY,
    verify=verifiers.verify_identity_n,
    shape=_each_forwarded,
    cost=costs.free,
)
define(
    "PreventGradient Snapshot", traits.SAME_SHAPE, shape=shaping.forwarded, fold=folding.moves_first
)
define(
    "StopGradient",
    traits.VIEW,
    traits.FORWARDS_HANDLES,
    shape=shaping.forwarded,
    fold=folding.moves_first,
    cost=costs.free,
)
define("_ArrayToList _EagerConst _ListToArray", shape=_each_forwarded)
