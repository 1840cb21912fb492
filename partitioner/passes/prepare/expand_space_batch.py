"""Rewrites the ops that move blocks between a tensor's batch and its spatial dimensions."""

import math
from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.dialects import tf
from partitioner.ir import Module
from partitioner.ir.types import DYNAMIC, Dims
from partitioner.ops.space_batch import (
    TO_BATCH_ND,
    TO_SPACE_ND,
    output_shape,
)
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.expand import expansion
from partitioner.rewrite.formula import Formula, NotDecomposableError, Term
from partitioner.rewrite.patterns import apply_patterns

_MOST_DIMENSIONS = 6
"""What Pad and Slice have kernels for on every device."""
_MOST_ELEMENTS = (1 << 63) - 1


@dataclass(frozen=True)
class ExpandSpaceBatch(Pass):
    """Rewrites BatchToSpaceND and SpaceToBatchND as Pad, Reshape, Transpose and Slice.

    The block shape and the crops or paddings must be constants, and every dimension of the input
    but the batch must be known.
    """

    name = "expand-space-batch"
    anchors = (TO_SPACE_ND, TO_BATCH_ND)
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        reason = "more devices run primitive ops"
        patterns = {
            TO_SPACE_ND: expansion(_to_space, reason),
            TO_BATCH_ND: expansion(_to_batch, reason),
        }
        apply_patterns(module.body.find(*patterns), patterns, context.rewriter, once=True)


def _geometry(data: Term, block: Term, margins: Term) -> tuple[Dims, Dims, list[int], list[int]]:
    """The shapes of the input and the output, the block's sizes, and the crops or paddings."""
    shape = data.type.shape
    sizes, amounts = tf.constant_integers(block.value), tf.constant_integers(margins.value)
    if sizes is None or amounts is None or len(amounts) != 2 * len(sizes):
        raise NotDecomposableError("its block shape, crops or paddings are not constant")
    if shape is None or DYNAMIC in shape[1:]:
        raise NotDecomposableError(f"the shape of its input, {data.type}, is not known")
    if not len(sizes) < len(shape) <= _MOST_DIMENSIONS:
        raise NotDecomposableError(f"Pad and Slice take at most {_MOST_DIMENSIONS} dimensions")
    output = output_shape(data.formula.source, shape, sizes, amounts)
    if 0 in shape or 0 in output:
        raise NotDecomposableError("its input or output is empty")
    if max(abs(math.prod(shape)), abs(math.prod(output)), math.prod(sizes)) > _MOST_ELEMENTS:
        raise NotDecomposableError("its sizes do not fit in 64 bits")
    return shape, output, sizes, amounts


def _to_space(formula: Formula, data: Term, block: Term, crops: Term) -> list[Term]:
    shape, output, sizes, amounts = _geometry(data, block, crops)
    spatial, rank = len(sizes), len(shape)
    # From [*block, batch, *space, *rest] to [batch, space 0, block 0, space 1, ..., *rest].
    pairs = [axis for index in range(spatial) for axis in (spatial + 1 + index, index)]
    order = [spatial, *pairs, *range(2 * spatial + 1, spatial + rank)]
    space = [length * size for length, size in zip(shape[1:], sizes, strict=False)]
    whole = data.reshape([*sizes, output[0], *shape[1:]]).transpose(order)
    whole = whole.reshape([output[0], *space, *shape[spatial + 1 :]])
    if not any(amounts):
        return [whole]
    start = [0, *amounts[::2], *[0] * (rank - spatial - 1)]
    return [whole.indexed("tf.Slice", output, start, output)]


def _to_batch(formula: Formula, data: Term, block: Term, paddings: Term) -> list[Term]:
    shape, output, sizes, amounts = _geometry(data, block, paddings)
    spatial, rest = len(sizes), shape[len(sizes) + 1 :]
    pairs = list(zip(output[1:], sizes, strict=False))
    if any(amounts):
        rows = [(0, 0), *zip(amounts[::2], amounts[1::2], strict=True), *[(0, 0)] * len(rest)]
        data = data.indexed("tf.Pad", [shape[0], *map(math.prod, pairs), *rest], rows)
    # From [batch, space 0, block 0, space 1, ..., *rest] to [*block, batch, *space, *rest].
    split = [shape[0], *[length for pair in pairs for length in pair], *rest]
    end = 2 * spatial + 1
    order = [*range(2, end, 2), 0, *range(1, end, 2), *range(end, len(split))]
    return [data.reshape(split).transpose(order).reshape(output)]
