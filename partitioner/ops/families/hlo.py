"""The common ops of MHLO and StableHLO. They state their own types, so none has a shape rule."""

import re

from partitioner.ir import Operation
from partitioner.ir.attributes import Opaque
from partitioner.ops import costs, traits
from partitioner.ops.record import Effect, define, in_dialects
from partitioner.ops.traits import Trait

_DIALECTS = ("mhlo", "stablehlo")
_CONTRACTED = re.compile(r"lhs_contracting_dimensions\s*=\s*\[([^\]]*)\]")
_KERNEL_AXES = re.compile(r"\]\s*x\s*\[([^\]]*)\]")


def _pure(names: str, *has: Trait, cost: costs.CostRule | None = None) -> None:
    define(in_dialects(names, *_DIALECTS), traits.HLO, *has, effect=Effect.PURE, cost=cost)


def _listed(op: Operation, attribute: str, pattern: re.Pattern[str]) -> list[str]:
    value = op.attrs.with_properties().get(attribute)
    found = pattern.search(value.text) if isinstance(value, Opaque) else None
    return [each.strip() for each in found[1].split(",")] if found else []


def _dot(op: Operation, sizes: costs.Sizes) -> float:
    if not op.results or not op.operands:
        return 0
    left = op.operands[0].type.shape or (-1,)
    summed = left[-1:]
    if op.kind.endswith("_general"):
        axes = _listed(op, "dot_dimension_numbers", _CONTRACTED)
        summed = tuple(size for axis, size in enumerate(left) if str(axis) in axes)
    return 2 * sizes[op.result.type][0] * sizes.count(summed)


def _convolution(op: Operation, sizes: costs.Sizes) -> float:
    """Each result sums over the whole kernel but its output features, the axis `o`."""
    if not op.results or len(op.operands) < 2:
        return 0
    kernel, axes = op.operands[1].type.shape or (), _listed(op, "dimension_numbers", _KERNEL_AXES)
    summed = tuple(size for size, axis in zip(kernel, axes, strict=False) if axis != "o")
    return 2 * sizes[op.result.type][0] * sizes.count(summed or kernel[:-1])


_pure("constant", traits.LITERAL, cost=costs.free)
_pure(
    "abs add and atan2 cbrt ceil clamp compare complex convert cosine count_leading_zeros divide"
    " exponential exponential_minus_one floor imag is_finite log log_plus_one logistic maximum"
    " minimum multiply negate not or popcnt power real reduce_precision remainder"
    " round_nearest_afz round_nearest_even rsqrt select shift_left shift_right_arithmetic"
    " shift_right_logical sign sine sqrt subtract tan tanh xor",
    traits.ELEMENTWISE,
)
_pure("uniform_dequantize uniform_quantize", traits.ALONG_AXIS)
_pure("reduce", traits.REDUCTION, traits.RUNS_WHOLE)
_pure("reduce_window select_and_scatter", traits.POOLING, traits.RUNS_WHOLE)
_pure("batch_norm_grad batch_norm_inference batch_norm_training", traits.BATCH_NORM)
_pure("convolution", traits.CONVOLUTION, cost=_convolution)
_pure("dot dot_general", traits.MATMUL, cost=_dot)
_pure(
    "bitcast_convert dynamic_reshape get_dimension_size get_tuple_element reshape tuple",
    traits.VIEW,
    cost=costs.free,
)
_pure(
    "broadcast broadcast_in_dim concatenate dynamic_broadcast_in_dim dynamic_slice"
    " dynamic_update_slice gather iota pad reverse slice transpose",
    traits.DATA_MOVEMENT,
    cost=costs.copies,
)
_pure("cholesky fft rng_bit_generator triangular_solve")
_pure("map scatter sort", traits.RUNS_WHOLE)
# Not `HLO`: their regions may hold any op.
define(in_dialects("case if while", *_DIALECTS), traits.RUNS_WHOLE, effect=Effect.PURE)
define(in_dialects("return", *_DIALECTS), traits.TERMINATOR, effect=Effect.PURE)
define(in_dialects("rng", *_DIALECTS), effect=Effect.NONDETERMINISTIC)
define(
    in_dialects(
        "all_gather all_reduce all_to_all collective_permute custom_call infeed outfeed recv"
        " reduce_scatter send",
        *_DIALECTS,
    ),
    effect=Effect.SIDE_EFFECT,
)
define("shape.shape_of", traits.HLO, traits.VIEW, effect=Effect.PURE, cost=costs.free)
