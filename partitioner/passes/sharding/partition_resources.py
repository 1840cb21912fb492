from dataclasses import dataclass

from partitioner.dialects import device, executor, sharding, tf
from partitioner.dialects.device_names import ARGUMENT_DEVICE
from partitioner.ir import Argument, Attr, Builder, Module, Operation, Type, Value
from partitioner.ir.attributes import as_integer
from partitioner.ir.rewrite import replace_values
from partitioner.ir.types import DYNAMIC, tensor_type
from partitioner.ir.verifier import invalid
from partitioner.passes.base import Context, Pass
from partitioner.passes.outlining.callees import made_by, outer_results, sole_write
from partitioner.passes.runtime.ops import COMPOSITE
from partitioner.passes.sharding.shards import cores_of, shards_of


@dataclass(frozen=True)
class PartitionResources(Pass):
    """Reads and writes a partitioned variable shard by shard, around an SPMD cluster.

    A read of handles that a TPUPartitionedInputV2 joins becomes a read of each, and the values are
    joined instead. A write becomes a TPUPartitionedOutputV2 and a write to each handle. The new
    ops stand where the old one stood. A shard whose handle's type does not say what it holds
    gets its type from the access.

    A host op that uses the value takes the first shard, so the variable must then be replicated,
    and its handles must be neither packed nor on a composite device.
    """

    name = "tf-tpu-resource-partition"
    anchors = (tf.PARTITIONED_INPUT,)

    def run(self, module: Module, context: Context) -> None:
        used = [op for op in module.body.find(tf.PARTITIONED_INPUT) if op.is_used]
        for call in module.body.find(device.CLUSTER_FUNC):
            if not call.attrs.flag(sharding.USE_SPMD):
                continue
            cores = cores_of(call) if sharding.CORES in call.attrs else None
            for write in filter(None, map(sole_write, outer_results(call))):
                if join := _join_of(write, context):
                    _split_write(write, join, cores)
            joined: dict[Value, Value] = {}
            for read in filter(None, dict.fromkeys(made_by(v, tf.READ) for v in call.operands)):
                if join := _join_of(read, context):
                    joined[read.result] = _split_read(read, join)
            replace_values(joined)
            for value in joined:
                assert value.op is not None
                value.op.erase()
        for op in used:
            if not op.is_used and not executor.is_graph(op.block):
                op.erase()


def _join_of(access: Operation, context: Context) -> Operation | None:
    """The partitioned handle of a read or a write that can be split."""
    join = made_by(access.operands[0], tf.PARTITIONED_INPUT)
    if join is None or not join.operands or executor.is_graph(access.block):
        return None
    if not all(each.type.is_resource for each in join.operands):
        context.decide(access, "kept", f"the shards of {join.label} are not all handles")
        return None
    context.decide(access, "rewritten", f"each core has a shard of {join.label}")
    return join


def _is_on_composite(handle: Value) -> bool:
    if isinstance(handle, Argument):
        return COMPOSITE in handle.attrs.string(ARGUMENT_DEVICE)
    return handle.op is not None and COMPOSITE in tf.device_of(handle.op)


def _layout(join: Operation, *more: str) -> dict[str, Attr]:
    names = ("partition_dims", sharding.SHARDING, *more)
    return {name: join.attrs[name] for name in names if name in join.attrs}


def _shard_type(handle: Value, join: Operation, whole: Type) -> Type:
    if handle.type.subtypes:
        return handle.type.subtypes[0]
    counts = [as_integer(each) or 1 for each in join.attrs.array("partition_dims")]
    if whole.shape is None or not counts:
        return whole
    if len(counts) != len(whole.shape):
        return tensor_type(whole.element)
    pairs = zip(whole.shape, counts, strict=True)
    dims = [size // n if size != DYNAMIC and size % n == 0 else DYNAMIC for size, n in pairs]
    return tensor_type(whole.element, dims)


def _split_write(write: Operation, join: Operation, cores: int | None) -> None:
    handles = shards_of(join, cores)
    builder = Builder.before(write)
    types = [_shard_type(each, join, write.operands[1].type) for each in handles]
    split = builder.create(tf.PARTITIONED_OUTPUT, write.operands[1:], types, _layout(join))
    attrs = {"validate_shape": write.attrs.flag("validate_shape")}
    for pair in zip(handles, split.results, strict=True):
        builder.create(tf.ASSIGN, pair, (), attrs)
    write.erase()


def _split_read(read: Operation, join: Operation) -> Value:
    """Returns the joined value, which is for clusters. Host ops are given theirs here."""
    builder = Builder.before(read)
    values = {
        handle: builder.value(tf.READ, [handle], _shard_type(handle, join, read.result.type))
        for handle in dict.fromkeys(join.operands)
    }
    shards = [values[each] for each in join.operands]
    host = next((user for user in read.result.users if user.kind != device.CLUSTER_FUNC), None)
    if host is not None:
        layout = sharding.decode(sharding.sharding_of(join) or sharding.REPLICATED)
        is_cut = any(each != 1 for each in join.attrs.array("partition_dims"))
        if is_cut or layout is None or layout.kind is not sharding.Kind.REPLICATED:
            problem = f"is split over cores, and {host.label} needs all of it on the host"
            fix = "Replicate the variable, or pass its value to the host from inside the cluster."
            raise invalid(join, problem, fix, "invalid-sharding")
        if join.attrs.flag("is_packed") or any(map(_is_on_composite, join.operands)):
            problem = f"has a packed handle, which names no one device for {host.label} to read"
            fix = "Pass the value to the host from inside the cluster, or do not pack the variable."
            raise invalid(join, problem, fix, "invalid-sharding")
        tf.forward_values({read.result: shards[0]}, lambda user: user.kind != device.CLUSTER_FUNC)
    return builder.value(join.kind, shards, read.result.type, _layout(join, "is_packed"))
