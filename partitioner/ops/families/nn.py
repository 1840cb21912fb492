"""Biases, normalization, softmax, losses and recurrent layers."""

from partitioner.ir.types import DYNAMIC, Dims
from partitioner.ops import costs, traits
from partitioner.ops.record import define
from partitioner.ops.shaping import (
    Inferred,
    ShapeMismatchError,
    Site,
    broadcast,
    fixed,
    like,
    merge,
    merge_dim,
    spell,
)
from partitioner.ops.windows import channel_axis, times, with_size


def _with_channels(site: Site, index: int, vector: int) -> tuple[Dims | None, int]:
    """An operand's shape and its channels, for each of which another operand has one value."""
    shape, (size,) = site.shape(index), site.ranked(vector, 1)
    if shape is None:
        return None, size
    if len(shape) < 2:
        raise ShapeMismatchError(f"needs a batch and channels, and has {spell(shape)}")
    axis = channel_axis(site, len(shape))
    if shape[axis] != size and DYNAMIC not in (shape[axis], size):
        raise ShapeMismatchError(
            f"has {size} values for the {shape[axis]} channels of {spell(shape)}"
        )
    size = max(size, shape[axis])
    return with_size(shape, axis, size), size


def _bias_add(site: Site) -> Inferred:
    return _with_channels(site, 0, 1)[0]


def _bias_gradient(site: Site) -> Inferred:
    shape = site.shape(0)
    return (DYNAMIC if shape is None else shape[channel_axis(site, len(shape))],)


def _batch_norm(site: Site) -> list[Inferred]:
    """The sixth result is scratch space, whose shape each kernel chooses."""
    shape, size = _with_channels(site, 0, 1)
    results: list[Inferred] = [shape, (size,), (size,), (size,), (size,), None]
    return results[: len(site.results)]


def _batch_norm_gradient(site: Site) -> list[Inferred]:
    shape, size = _with_channels(site, 1, 2)
    return [merge(shape, site.shape(0)), (size,), (size,), (0,), (0,)]


def _cross_entropy(site: Site) -> list[Inferred]:
    shape = broadcast(site.shape(0), site.shape(1))
    if shape is None:
        return [(DYNAMIC,), (DYNAMIC, DYNAMIC)]
    if len(shape) != 2:
        raise ShapeMismatchError(f"needs logits and labels of rank 2, and has {spell(shape)}")
    return [shape[:1], shape]


def _sparse_cross_entropy(site: Site) -> list[Inferred]:
    (batch, classes), (labels,) = site.ranked(0, 2), site.ranked(1, 1)
    if batch != labels and DYNAMIC not in (batch, labels):
        raise ShapeMismatchError(f"has {labels} labels for the logits {spell((batch, classes))}")
    return [(max(batch, labels),), (max(batch, labels), classes)]


def _ctc_loss(site: Site) -> list[Inferred]:
    steps, batch, classes = site.ranked(0, 3)
    batch = merge_dim(batch, site.ranked(3, 1)[0])
    return [(batch,), (steps, batch, classes)]


def _cudnn_rnn(site: Site) -> list[Inferred]:
    """The cell state is a placeholder unless the layer is an LSTM, and the rest is scratch."""
    sequence, state = site.ranked(0, 3), site.ranked(1, 3)
    width = times(state[2], 2 if site.attr("direction") == "bidirectional" else 1)
    cell = site.shape(2) if site.attr("rnn_mode") == "lstm" else None
    return [(*sequence[:2], width), state, cell, *[None] * (len(site.results) - 3)]


def _cudnn_rnn_gradient(site: Site) -> list[Inferred]:
    cell = site.shape(2) if site.attr("rnn_mode") == "lstm" else None
    return [site.shape(0), site.shape(1), cell, site.shape(3)]


def _block_lstm(site: Site) -> Inferred:
    return (*site.ranked(1, 3)[:2], site.ranked(2, 2)[1])


define("BiasAdd", traits.ALONG_AXIS, shape=_bias_add)
define("BiasAddV1", shape=_bias_add)
define("BiasAddGrad", traits.REDUCTION, shape=_bias_gradient)
define("L2Loss", traits.REDUCTION, shape=fixed(), cost=costs.each_element(2))
define("DataFormatDimMap DataFormatVecPermute", traits.SAME_SHAPE, shape=like(0))
define(
    "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3",
    traits.BATCH_NORM,
    shape=_batch_norm,
    cost=costs.each_element(7),
)
define("_FusedBatchNormEx", shape=_batch_norm)
define(
    "FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3",
    traits.BATCH_NORM,
    shape=_batch_norm_gradient,
    cost=costs.each_element(9),
)
define("LRN", shape=lambda site: site.ranked(0, 4))
define("LRNGrad", shape=lambda site: merge(merge(site.ranked(0, 4), site.shape(1)), site.shape(2)))
define(
    "LogSoftmax Softmax",
    traits.SAME_SHAPE,
    traits.REDUCTION,
    shape=like(0),
    cost=costs.each_element(4),
)
define("SoftmaxCrossEntropyWithLogits", shape=_cross_entropy, cost=costs.each_element(8))
define(
    "SparseSoftmaxCrossEntropyWithLogits", shape=_sparse_cross_entropy, cost=costs.each_element(8)
)
define("CTCLoss CTCLossV2", shape=_ctc_loss)
define("CudnnRNN CudnnRNNV2 CudnnRNNV3", shape=_cudnn_rnn)
define("CudnnRNNBackprop CudnnRNNBackpropV2 CudnnRNNBackpropV3", shape=_cudnn_rnn_gradient)
define("CudnnRNNCanonicalToParams CudnnRNNCanonicalToParamsV2", shape=fixed(DYNAMIC))
define("BlockLSTM BlockLSTMV2", shape=_block_lstm)
