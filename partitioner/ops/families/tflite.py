"""TensorFlow Lite's common ops. They state their own types, so none has a shape rule."""

from partitioner.ir import Operation
from partitioner.ops import costs, traits
from partitioner.ops.record import Effect, define, in_dialects
from partitioner.ops.traits import Trait


def _pure(names: str, *has: Trait, cost: costs.CostRule | None = None) -> None:
    define(in_dialects(names, "tfl"), *has, effect=Effect.PURE, cost=cost)


def _weighted(summed: slice, applied_to: int | None = None) -> costs.CostRule:
    """A product for each weight in the `summed` axes, and each element of the result.

    A transposed convolution has them for each element of the operand `applied_to`.
    """

    def cost(op: Operation, sizes: costs.Sizes) -> float:
        if not op.results or len(op.operands) <= (applied_to or 1):
            return costs.per_element(op, sizes)
        data = op.result if applied_to is None else op.operands[applied_to]
        depth = sizes.count((op.operands[1].type.shape or (-1,) * 4)[summed])
        return 2 * sizes[data.type][0] * depth

    return cost


def _batch_matmul(op: Operation, sizes: costs.Sizes) -> float:
    summed = slice(-1, None) if op.attrs.with_properties().flag("adj_y") else slice(-2, -1)
    return _weighted(summed)(op, sizes)


def _recurrent(op: Operation, sizes: costs.Sizes) -> float:
    """Each step of each sequence applies every weight once."""
    if not op.operands:
        return 0
    steps = sizes.count((op.operands[0].type.shape or (-1, -1))[:-1])
    return 2 * steps * sum([sizes[v.type][0] for v in op.operands[1:] if v.type.is_tensor])


_pure("pseudo_const pseudo_qconst no_value", traits.LITERAL, cost=costs.free)
_pure(
    "abs add add_n atan2 bitwise_xor cast ceil cos dequantize div elu equal exp floor floor_div"
    " floor_mod gelu greater greater_equal hard_swish leaky_relu less less_equal log logical_and"
    " logical_not logical_or logistic maximum minimum mul neg not_equal pow prelu relu relu6"
    " relu_0_to_1 relu_n1_to_1 right_shift round rsqrt select_v2 sign sin sqrt square"
    " squared_difference sub tanh",
    traits.ELEMENTWISE,
)
_pure("fake_quant quantize select", traits.ALONG_AXIS)
_pure(
    "arg_max arg_min cumsum l2_normalization log_softmax mean reduce_all reduce_any reduce_max"
    " reduce_min reduce_prod softmax sum",
    traits.REDUCTION,
)
_pure("conv_2d", traits.CONVOLUTION, cost=_weighted(slice(1, None)))
_pure("conv_3d depthwise_conv_2d", traits.CONVOLUTION, cost=_weighted(slice(None, -1)))
_pure("transpose_conv", traits.CONVOLUTION, cost=_weighted(slice(None, -1), applied_to=2))
_pure("fully_connected", traits.MATMUL, cost=_weighted(slice(-1, None)))
_pure("batch_matmul", traits.MATMUL, cost=_batch_matmul)
_pure("average_pool_2d max_pool_2d", traits.POOLING)
_pure("expand_dims rank reshape shape squeeze", traits.VIEW, cost=costs.free)
_pure(
    "batch_to_space_nd broadcast_to concatenation depth_to_space dynamic_update_slice"
    " embedding_lookup fill gather gather_nd mirror_pad pack pad padv2 resize_nearest_neighbor"
    " reverse_v2 slice space_to_batch_nd space_to_depth split split_v strided_slice tile transpose"
    " unpack zeros_like",
    traits.DATA_MOVEMENT,
    cost=costs.copies,
)
_pure(
    "basic_lstm local_response_normalization one_hot range resize_bilinear scatter_nd segment_sum"
    " topk_v2 unique where"
)
_pure("custom_tf", traits.RUNS_WHOLE)
_pure("yield", traits.TERMINATOR)
define("quantfork.stats", traits.ANNOTATES_OPERAND, effect=Effect.PURE, cost=costs.free)

for _names, _state in (
    ("lstm unidirectional_sequence_lstm", (18, 19)),
    ("bidirectional_sequence_lstm", (35, 36, 37, 38)),
    ("svdf unidirectional_sequence_rnn", (4,)),
):
    define(
        in_dialects(_names, "tfl"),
        traits.RECURRENT,
        effect=Effect.SIDE_EFFECT,
        overwrites=_state,
        cost=_recurrent,
    )
define(in_dialects("assign_variable read_variable var_handle", "tfl"), effect=Effect.SIDE_EFFECT)
