from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.diagnostics import count
from partitioner.dialects import sharding, tf
from partitioner.ir import Attr, Module, Operation, Value
from partitioner.ir.verifier import invalid
from partitioner.passes.base import Context, Pass

_KEEP_RANK = {
    **dict.fromkeys(tf.kinds("Identity Cast XlaSharding ReadVariableOp SplitV Slice"), 0),
    "tf.Split": 1,
}
"""Ops whose results have the rank of one operand, and which one."""


@dataclass(frozen=True)
class ConvertPartitionedOps(Pass):
    """Replaces TPUPartitionedInput and TPUPartitionedOutput with their V2 forms.

    `partition_dim` becomes `partition_dims`: the number of shards along each dimension, or an empty
    list for -1, which means a copy on each core. That needs the rank. It is taken from the op's
    types, from the ops that make its inputs or from its sharding; without one the op is refused.
    """

    name = "tf-tpu-partitioned-op-conversion"
    anchors = (sharding.PARTITIONED_INPUT_V1, sharding.PARTITIONED_OUTPUT_V1)
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        for op in module.body.find(*self.anchors):
            is_input = op.kind == sharding.PARTITIONED_INPUT_V1
            dims = _partition_dims(op, len(op.operands if is_input else op.results))
            changes: dict[str, Attr] = {"partition_dims": dims}
            if is_input:
                changes["is_packed"] = False
            obsolete = ["partition_dim", "N", "num_splits"]
            obsolete += [] if tf.device_of(op) else [tf.DEVICE]
            # Changed in place, so that the op keeps its control edges.
            op.attrs = op.attrs.without(*obsolete).updated(changes)
            op.set_kind(tf.PARTITIONED_INPUT if is_input else tf.PARTITIONED_OUTPUT)


def _partition_dims(op: Operation, shards: int) -> tuple[int, ...]:
    dimension = op.attrs.integer("partition_dim")
    if dimension == -1:
        return ()
    rank = _rank(op)
    if rank is None:
        fix = "Give its input a type with a shape, or use the V2 op with `partition_dims`."
        raise invalid(op, "splits a tensor whose rank is not known", fix, "unknown-rank")
    if not 0 <= dimension < rank:
        problem = f"splits dimension {dimension} of a tensor with {count(rank, 'dimension')}"
        fix = "Set `partition_dim` to one of them, or to -1 for a copy on each core."
        raise invalid(op, problem, fix, "invalid-sharding")
    return tuple(shards if each == dimension else 1 for each in range(rank))


def _rank(op: Operation) -> int | None:
    for value in op.operands + op.results:
        if (rank := _rank_of(value)) is not None:
            return rank
    encoded = sharding.sharding_of(op)
    decoded = sharding.decode(encoded) if encoded else None
    return len(decoded.splits) if decoded and decoded.kind is sharding.Kind.TILED else None


def _rank_of(value: Value) -> int | None:
    while True:
        types = value.type.subtypes if value.type.is_resource else [value.type]
        if types and types[0].shape is not None:
            return len(types[0].shape)
        if value.op is None or value.op.kind not in _KEEP_RANK:
            return None
        value = value.op.operands[_KEEP_RANK[value.op.kind]]
