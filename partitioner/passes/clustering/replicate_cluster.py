"""Puts a new cluster into a replicate, in place of the ops that mark its inputs and outputs."""

from partitioner.diagnostics import GraphError, count, quote
from partitioner.dialects import device, tf
from partitioner.ir import Attr, Builder, Operation, Value
from partitioner.ir.rewrite import captured_values, replace_values
from partitioner.ir.types import common_type, types_agree
from partitioner.ir.verifier import invalid
from partitioner.rewrite.forwarder import Forwarder


def replicate_cluster(
    cluster: Operation, replicas: int, markers: list[Operation], forwarder: Forwarder
) -> None:
    """`markers` are the ops that the cluster uses and that mark inputs: see `input_markers`."""
    inputs, joins = check_inputs(cluster, replicas, markers)
    splits = [check_outputs(cluster, replicas, result) for result in cluster.results]
    if replicas == 1:
        for split in (each for some in splits for each in some):
            _bypass_identities(split)
        return

    inputs.sort(key=lambda op: op.attrs.flag("is_packed"))
    attrs: dict[str, Attr] = {"n": replicas}
    mirrored = tuple(i for i, op in enumerate(inputs) if op.attrs.flag("is_mirrored_variable"))
    if mirrored:
        attrs["_mirrored_variable_indices"] = mirrored
    operands = [each for op in inputs for each in op.operands]
    name = f"{cluster.attrs.string(tf.CLUSTER_TAG)}/replicate"
    replicate = Builder.before(cluster).create(device.REPLICATE, operands, (), attrs, name)
    body = replicate.add_region()
    inner: dict[Value, Value] = {}
    for op in inputs:
        type = common_type([each.type for each in op.operands])
        inner[op.result] = body.add_argument(type, op.name)
    for join in joins:
        operands = [inner.get(each, each) for each in join.operands]
        builder = Builder.at_end(body, join)
        copy = builder.create(join.kind, operands, [join.result.type], join.attrs, join.name)
        inner[join.result] = copy.result
    body.insert(cluster)
    Builder.at_end(body).terminator(device.RETURN)
    tf.forward_values(inner, lambda user: body.ancestor_of(user) is not None)
    for join in joins:
        if not join.is_used:
            join.erase()
    _connect_outputs(device.Replicate(replicate), cluster, splits, forwarder)


def input_markers(cluster: Operation) -> list[Operation]:
    """The replicated and partitioned inputs that the cluster uses, in order of first use."""
    kinds = (tf.REPLICATED_INPUT, tf.PARTITIONED_INPUT)
    sources = [value.op for value in captured_values(cluster.body)]
    return [op for op in sources if op is not None and op.kind in kinds]


def check_inputs(
    cluster: Operation, replicas: int, markers: list[Operation]
) -> tuple[list[Operation], list[Operation]]:
    """The replicated inputs, and the partitioned inputs that join some of them.

    Here and in `check_outputs`, the metadata may stand in for a cluster that is not formed yet.
    """
    inputs: dict[Operation, None] = {}
    joins = []
    for op in markers:
        if op.kind == tf.REPLICATED_INPUT:
            inputs[op] = None
            continue
        shards = [v.op for v in op.operands if v.op and v.op.kind == tf.REPLICATED_INPUT]
        cores = cluster.attrs.integer("num_cores_per_replica", 1)
        wanted = 1 if op.attrs.flag("is_packed") else cores
        if replicas > 1 and len(op.operands) != wanted:
            problem = f"has {count(len(op.operands), 'shard')} for {count(cores, 'core')}"
            fix = "Give it one input for each core of a replica, or one and `is_packed`."
            raise invalid(op, problem, fix, "core-count")
        if shards:
            joins.append(op)
            inputs.update(dict.fromkeys(shards))
    for op in inputs:
        if len(op.operands) != (1 if op.attrs.flag("is_packed") else replicas):
            problem = f"has {count(len(op.operands), 'input')}, and {_replicas(cluster, replicas)}"
            fix = "Give it one input for each replica, or one and `is_packed`."
            raise invalid(op, problem, fix, "replica-count")
        if any(each.type.dtype != op.result.type.dtype for each in op.operands):
            problem = f"is {op.result.type} and has an input of another dtype"
            raise invalid(op, problem, "Give every replica the same dtype.", "type-mismatch")
    return list(inputs), joins


def _replicas(cluster: Operation, replicas: int) -> str:
    name = cluster.attrs.string(tf.CLUSTER_TAG)
    return f"the cluster {quote(name)} has {count(replicas, 'replica')}"


def check_outputs(cluster: Operation, replicas: int, result: Value) -> list[Operation]:
    """The op that splits each replica's result over its cores, or none at all."""
    splits: list[list[Operation]] = [[] for _ in range(replicas)] if result.users else []
    for output in (each for each in result.users if each.kind == tf.REPLICATED_OUTPUT):
        if len(output.results) != replicas:
            problem = f"has {count(len(output.results), 'output')}, and "
            fix = "List one type for each replica."
            raise invalid(output, problem + _replicas(cluster, replicas), fix, "replica-count")
        if not all(types_agree(each.type, result.type) for each in output.results):
            problem = f"is given {result.type} and lists another type"
            raise invalid(output, problem, "List that type for each replica.", "type-mismatch")
        for value in output.results:
            values = [value]
            for each in values:  # The list grows as it is read.
                values += [user.result for user in each.users if user.kind == tf.IDENTITY]
                splits[value.index] += [u for u in each.users if u.kind == tf.PARTITIONED_OUTPUT]
    found = [each for some in splits for each in some]
    if (
        replicas > 1
        and found
        and (any(len(some) != 1 for some in splits) or len({_layout(each) for each in found}) > 1)
    ):
        message = (
            f"{found[0].label} splits an output of {replicas} replicas, and there are"
            f" {count(len(found), 'such op')} for it, not one alike for each replica."
        )
        fix = (
            "Give every replica's output a TPUPartitionedOutputV2 with the same sharding, or none."
        )
        raise GraphError("replica-count", message, fix, *found)
    return found


def _layout(split: Operation) -> tuple[object, ...]:
    attrs = split.attrs
    return len(split.results), attrs.data("_XlaSharding"), attrs.array("partition_dims")


def _bypass_identities(split: Operation) -> None:
    """Later passes look for the split directly behind the cluster."""
    source = split.operands[0].op
    split.set_operand(0, tf.strip_identities(split.operands[0]))
    while source is not None and source.kind == tf.IDENTITY and not source.is_used:
        before = source.operands[0].op
        source.erase()
        source = before


def _connect_outputs(
    replicate: device.Replicate,
    cluster: Operation,
    splits: list[list[Operation]],
    forwarder: Forwarder,
) -> None:
    """Returns each result, or its shards, and gives each user its replica's copy."""
    end = replicate.op.body.terminator
    outer: dict[Value, Value] = {}
    direct: dict[Value, Value] = {}
    obsolete: list[Operation] = []
    for result, some in zip(cluster.results, splits, strict=True):
        for split in some:
            _bypass_identities(split)
        outputs = [user for user in result.users if user.kind == tf.REPLICATED_OUTPUT]
        users = {user for op in outputs for value in op.results for user in value.users}
        if not some or users.difference(some) or len(outputs) < len(result.users):
            copies = replicate.add_output(result)
            direct[result] = copies[0]
            for output in outputs:
                outer.update(zip(output.results, copies, strict=True))
        if some:
            types = [each.type for each in some[0].results]
            builder = Builder.before(end, some[0])
            inside = builder.create(some[0].kind, [result], types, some[0].attrs, some[0].name)
            for shard in inside.results:
                for split, copy in zip(some, replicate.add_output(shard), strict=True):
                    outer[split.results[shard.index]] = copy
        obsolete += some + outputs
    for op in obsolete:
        op.set_operands([])
    forwarder.forward(outer)
    replace_values(direct, lambda user: user.block is not end.block)
    for op in obsolete:
        op.erase()
