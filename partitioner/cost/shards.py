"""Estimates how XLA's SPMD partitioner cuts each tensor of a cluster that has several cores."""

import math

from partitioner.cost.boundary import Boundary
from partitioner.dialects import sharding, tf
from partitioner.ir import Operation, Type, Value
from partitioner.ir.types import Dims, tensor_type
from partitioner.ops import flow, traits

Splits = dict[Value, Dims]
"""Into how many pieces each dimension is cut. A value that is whole on a core is left out."""


def find_splits(boundary: Boundary) -> Splits:
    """Annotations spread back through elementwise ops, and then forward through all ops."""
    splits: Splits = {}
    if boundary.cores == 1:
        return splits
    for each in boundary.inputs:
        _annotate(splits, each.inner, each.outer.op)
    ops = boundary.body.walk()
    for op in ops:
        if op.kind == sharding.SHARDING_OP and op.operands:
            _annotate(splits, op.result, op)
            _annotate(splits, op.operands[0], op)
    pinned = set(splits)
    for op in ops:
        for value in [*op.results, *[arg for region in op.regions for arg in region.args]]:
            if value not in pinned:
                for source in (flow.incoming(value) or ()) if op.regions else op.operands:
                    _follow(splits, source, value)
    for op in reversed(ops):
        if op.kind in traits.ELEMENTWISE or op.kind in traits.IDENTITY:
            for operand in op.operands if len(op.results) == 1 else ():
                if operand.type.shape == op.result.type.shape and op.result in splits:
                    splits.setdefault(operand, splits[op.result])
    return {value: cut for value, cut in splits.items() if 1 < math.prod(cut) <= boundary.cores}


def shard_type(type: Type, cut: Dims) -> Type:
    """Uneven shards are padded."""
    pairs = zip(type.shape or (), cut, strict=True)
    return tensor_type(type.element, [size if size < 0 else -(-size // n) for size, n in pairs])


def _annotate(splits: Splits, value: Value, op: Operation | None) -> None:
    if op is None or op.kind not in (sharding.SHARDING_OP, tf.PARTITIONED_INPUT, tf.READ):
        return
    if op.kind == tf.READ:
        op = op.operands[0].op
        if op is None or op.kind != tf.PARTITIONED_INPUT:
            return
    names = (sharding.SHARDING_V2, sharding.SHARDING, "sharding")
    encoded = next((op.attrs[name] for name in names if name in op.attrs), None)
    found = sharding.decode(encoded) if isinstance(encoded, str | bytes) else None
    shape = value.type.shape
    if found is not None and shape:
        cut = found.splits if found.kind is sharding.Kind.TILED else (1,) * len(shape)
        if len(cut) == len(shape) and min(cut) > 0:
            splits.setdefault(value, cut)


def _follow(splits: Splits, source: Value, result: Value) -> None:
    """A cut dimension stays cut where the result has it too."""
    cut, old, new = splits.get(source), source.type.shape, result.type.shape
    if cut is None or not old or not new or result in splits:
        return
    kind = result.op.kind if result.op else ""
    if kind in traits.READS_ONLY_SHAPES:
        return
    slides = (kind in traits.CONVOLUTION or kind in traits.POOLING) and old[0] == new[0]
    parts = [1] * len(new)
    for axis, count in enumerate(cut):
        if count == 1:
            continue
        aligned = axis + len(new) - len(old)
        if aligned >= 0 and (new[aligned] == old[axis] or (slides and axis < len(old) - 1)):
            parts[aligned] *= count
        elif old[axis] in new and kind not in traits.MATMUL:
            parts[new.index(old[axis])] *= count
        elif kind in traits.VIEW:
            parts[next((at for at, size in enumerate(new) if size % count == 0), 0)] *= count
    if max(parts) > 1:
        splits[result] = tuple(parts)
