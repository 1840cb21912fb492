from dataclasses import dataclass

from partitioner.dialects import executor, sharding, tf
from partitioner.dialects.cluster_tags import cluster_tag
from partitioner.ir import Block, Builder, Module, Operation
from partitioner.ir.types import common_type, types_agree
from partitioner.ir.verifier import invalid
from partitioner.passes.base import Context, Pass
from partitioner.passes.sharding.shards import cores_of, shards_of


@dataclass(frozen=True)
class ReorderInputs(Pass):
    """Turns a replicated input of partitioned inputs into a partitioned input of replicated ones.

    Each core then has a TPUReplicatedInput of its own, which becomes an argument of the replicate,
    and one TPUPartitionedInputV2 joins them. All replicas must be partitioned alike. Partitioned
    inputs that nothing uses are removed.
    """

    name = "tf-tpu-reorder-replicate-partitioned-inputs"
    anchors = (tf.PARTITIONED_INPUT,)

    def run(self, module: Module, context: Context) -> None:
        joins = module.body.find(tf.PARTITIONED_INPUT)
        metadata: dict[Block, dict[str, Operation]] = {}
        for op in module.body.find(tf.METADATA):
            metadata.setdefault(op.block, {}).setdefault(cluster_tag(op.attrs), op)
        for op in module.body.find(tf.REPLICATED_INPUT):
            if any(each.op and each.op.kind == tf.PARTITIONED_INPUT for each in op.operands):
                _reorder(op, _cores(op, metadata.get(op.block, {})))
                joins.append(op)
        for op in [op for op in joins if not op.is_used and not executor.is_graph(op.block)]:
            context.rewriter.erase(op)


def _cores(op: Operation, metadata: dict[str, Operation]) -> int | None:
    """By the metadata of the cluster that uses the input, or else by the block's first."""
    tags = (cluster_tag(user.attrs) for user in op.result.users)
    own = (metadata[tag] for tag in tags if tag in metadata)
    found = next(own, None) or next(iter(metadata.values()), None)
    return cores_of(found) if found else None


def _checked_joins(op: Operation) -> list[Operation]:
    if executor.is_graph(op.block):
        fix = "Run tf-executor-to-functional-conversion first."
        raise invalid(op, "is still a node of a graph", fix, "pass-order")
    joins: list[Operation] = []
    fix = "Give every replica's input a TPUPartitionedInputV2 with the same sharding, or none."
    for value in op.operands:
        if value.op is None or value.op.kind != tf.PARTITIONED_INPUT:
            problem = f"has partitioned inputs, and {value.label} is not one"
            raise invalid(op, problem, fix, "sharding-mismatch")
        if joins and _layout(value.op) != _layout(joins[0]):
            problem = f"takes {joins[0].label} and {value.label}, which are partitioned differently"
            raise invalid(op, problem, fix, "sharding-mismatch")
        joins.append(value.op)
    return joins


def _layout(join: Operation) -> tuple[object, ...]:
    encoded, attrs = sharding.sharding_of(join), join.attrs
    meaning = None if encoded is None else sharding.decode(encoded) or encoded
    return len(join.operands), attrs.flag("is_packed"), attrs.array("partition_dims"), meaning


def _reorder(op: Operation, cores: int | None) -> None:
    """Makes `op` itself the join, so that it keeps its users."""
    joins = _checked_joins(op)
    builder, whole = Builder.before(op), op.result.type
    per_core = []
    for shards in zip(*[shards_of(each, cores) for each in joins], strict=True):
        is_packed = op.attrs.flag("is_packed") or (
            joins[0].attrs.flag("is_packed") and len(set(shards)) == 1
        )
        types = [each.type for each in shards]
        type = whole if types_agree(whole, types[0]) else common_type(types)
        attrs = op.attrs.updated({"is_packed": is_packed})
        per_core.append(builder.value(op.kind, shards[:1] if is_packed else shards, type, attrs))
    op.set_kind(tf.PARTITIONED_INPUT)
    op.set_operands(per_core)
    op.attrs = joins[0].attrs.updated({"is_packed": False})
