"""Gives the users of a TPUCompilationResult the status that the compile op returns."""

from partitioner.diagnostics import GraphError
from partitioner.dialects import device, tf
from partitioner.ir import Builder, Module, Operation, Value
from partitioner.ir.module import function_of
from partitioner.ir.verifier import invalid

_TAG = "_tpu_compilation_status"


class CompilationResults:
    def __init__(self, module: Module) -> None:
        self._by_cluster: dict[tuple[Operation | None, bytes], list[Operation]] = {}
        for op in module.body.find(tf.COMPILATION_RESULT):
            if not isinstance(op.attrs.get(_TAG), str | bytes):
                fix = "Set it to the name of the cluster."
                raise invalid(op, f"has no `{_TAG}`", fix, "unmatched-compilation-result")
            self._by_cluster.setdefault((function_of(op), op.attrs.data(_TAG)), []).append(op)

    def connect(self, cluster: Operation, compiled: Operation, builder: Builder) -> Value:
        """Returns the status, passed through an Identity under each result's name."""
        status = compiled.results[0]
        key = function_of(cluster), cluster.attrs.data(tf.CLUSTER_TAG)
        for op in self._by_cluster.get(key, ()):
            attrs = {tf.DEVICE: tf.device_of(op) or tf.device_of(compiled)}
            identity = builder.create(tf.IDENTITY, [status], [status.type], attrs, op.name)
            identity.derive_from(op)
            status = identity.result
            if op.is_used:
                _forward(op, compiled.results[0])
        return status

    def erase(self) -> None:
        for op in (op for some in self._by_cluster.values() for op in some):
            if op.is_used:
                message = f"{op.label} is used, and its function has no cluster of that name."
                fix = f"Set `{_TAG}` to the name of a cluster in the same function."
                raise GraphError("unmatched-compilation-result", message, fix, op)
            op.erase()


def _forward(result: Operation, status: Value) -> None:
    source = status.op
    assert source is not None
    holder = source.parent
    is_left = any(source.block.ancestor_of(user) is None for user in result.result.users)
    if is_left and holder is not None and holder.kind == device.REPLICATE:
        # The replicas compile one program, so replica 0 speaks for all.
        status, source = device.Replicate(holder).add_output(status)[0], holder
    # A graph may list these users before the cluster, since no edge leads from it to them.
    pending, last = list(result.result.users), source
    for user in pending:
        place = source.block.ancestor_of(user)
        if place is not None and source.is_before(place):
            continue
        if place is not user or user.kind != tf.IDENTITY:
            message = f"{user.label} uses {result.label} where the cluster is not yet compiled."
            fix = "Use the status after the cluster and in its block, or only return it."
            raise GraphError("unmatched-compilation-result", message, fix, user, result)
        user.move_after(last)
        last = user
        pending += user.result.users
    tf.forward_values({result.result: status})
