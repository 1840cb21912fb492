"""The rules for the ops that move blocks between a tensor's batch and its spatial dimensions."""

import math
from collections.abc import Sequence

from partitioner.diagnostics import count
from partitioner.dialects import tf
from partitioner.ir import Operation
from partitioner.ir.types import DYNAMIC, Dims, shapes_agree, tensor_type
from partitioner.ir.verifier import invalid
from partitioner.ops.shaping import ShapeMismatchError, Site

TO_SPACE = "tf.BatchToSpace"
TO_SPACE_ND = "tf.BatchToSpaceND"
TO_BATCH = "tf.SpaceToBatch"
TO_BATCH_ND = "tf.SpaceToBatchND"


def verify(op: Operation) -> None:
    data, margins = op.operands[0].type, op.operands[-1]
    noun = "crops" if op.kind in (TO_SPACE, TO_SPACE_ND) else "paddings"
    block, spatial = _block(op)
    if not margins.type.is_integer or not shapes_agree(margins.type.shape, (spatial, 2)):
        fix = "Give two integers, start and end, for each dimension of the block."
        raise invalid(op, f"has {noun} of the type {margins.type}", fix)
    if spatial == DYNAMIC and margins.type.shape:
        spatial = margins.type.shape[0]
    if data.shape is not None and len(data.shape) <= spatial:
        problem = f"has a block of {count(spatial, 'dimension')} for an input that is {data}"
        raise invalid(op, problem, "The input needs a batch dimension before those of the block.")
    amounts = tf.constant_integers(margins)
    if amounts and min(amounts) < 0:
        raise invalid(op, f"has {min(amounts)} among its {noun}", "Use no negative amount.")
    shape = None
    if block is not None and data.shape is not None and len(data.shape) > len(block):
        known = amounts if amounts is not None and len(amounts) == 2 * len(block) else None
        shape = output_shape(op, data.shape, block, known)
    declared = op.result.type
    if declared.dtype != data.dtype or not shapes_agree(declared.shape, shape):
        problem = f"makes {tensor_type(data.element, shape)} and declares {declared}"
        raise invalid(op, problem, "Correct the type of its output.", "type-mismatch")


def _block(op: Operation) -> tuple[list[int] | None, int]:
    """The block's sizes and their number, as far as they are known."""
    if op.kind in (TO_SPACE, TO_BATCH):
        size, data = op.attrs.integer("block_size"), op.operands[0].type
        if size < 2:
            raise invalid(op, "has no valid `block_size`", "Give it a whole number, at least 2.")
        if data.shape is not None and len(data.shape) != 4:
            fix = f"Give it four dimensions, or use {op.kind}ND."
            raise invalid(op, f"has an input that is {data}", fix)
        return [size, size], 2
    type = op.operands[1].type
    if not type.is_integer or not shapes_agree(type.shape, (DYNAMIC,)):
        raise invalid(op, f"has a block shape of the type {type}", "Give it a vector of integers.")
    block = tf.constant_integers(op.operands[1])
    if block is None:
        return None, type.shape[0] if type.shape else DYNAMIC
    if block and min(block) < 1:
        raise invalid(op, f"has {min(block)} in its block shape", "Use sizes of at least 1.")
    return block, len(block)


def infer(site: Site) -> Dims | None:
    """The shape rule."""
    block: Sequence[int] | None = site.integers(1)
    shape = site.shape(0)
    if site.kind in (TO_SPACE, TO_BATCH):
        block, shape = [site.attrs.integer("block_size")] * 2, site.ranked(0, 4)
    if shape is None:
        return None
    if block is None or len(block) >= len(shape) or min(block, default=1) < 1:
        return (DYNAMIC,) * len(shape)
    return _moved(site.kind, shape, block, site.integers(-1))


def output_shape(
    op: Operation, shape: Dims, block: Sequence[int], amounts: Sequence[int] | None
) -> Dims:
    """`amounts` are the crops or paddings, row by row. Raises if the block does not fit."""
    try:
        return _moved(op.kind, shape, block, amounts)
    except _MisfitError as error:
        raise invalid(op, str(error), error.fix) from None


class _MisfitError(ShapeMismatchError):
    def __init__(self, problem: str, fix: str) -> None:
        super().__init__(problem)
        self.fix = fix


def _moved(kind: str, shape: Dims, block: Sequence[int], amounts: Sequence[int] | None) -> Dims:
    to_space, cells = kind in (TO_SPACE, TO_SPACE_ND), math.prod(block)
    dims = list(shape)
    if shape[0] != DYNAMIC:
        if to_space and shape[0] % cells:
            problem = f"cannot divide a batch of {shape[0]} into blocks of {cells}"
            raise _MisfitError(problem, "Make the batch a multiple of the block's size.")
        dims[0] = shape[0] // cells if to_space else shape[0] * cells
    for axis, size in enumerate(block, 1):
        if amounts is None or shape[axis] == DYNAMIC:
            dims[axis] = DYNAMIC
            continue
        margin = amounts[2 * axis - 2] + amounts[2 * axis - 1]
        if to_space:
            dims[axis] = shape[axis] * size - margin
            if dims[axis] < 0:
                problem = f"crops {margin} from dimension {axis}, which has {shape[axis] * size}"
                raise _MisfitError(problem, "Crop less.")
        else:
            dims[axis], rest = divmod(shape[axis] + margin, size)
            if rest:
                problem = f"pads dimension {axis} to {shape[axis] + margin}, for blocks of {size}"
                raise _MisfitError(problem, "Pad it to a multiple of the block's size.")
    return tuple(dims)
