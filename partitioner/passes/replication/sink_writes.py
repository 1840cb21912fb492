from dataclasses import dataclass

from partitioner.analysis.access_index import AccessIndex
from partitioner.analysis.aliases import is_composite
from partitioner.analysis.call_graph import CallGraph
from partitioner.analysis.effects import EffectAnalysis
from partitioner.dialects import device, executor, tf
from partitioner.ir import Module, Operation
from partitioner.passes.base import Context, Pass


@dataclass(frozen=True)
class SinkWrites(Pass):
    """Sinks the last write to a variable that all replicas share below the replicate.

    Replicas run in parallel, so any of them may write last; the sunk write takes replica 0's
    value. A write stays if anything after it in the body may touch the variable, through any
    handle, in any region or callee.
    """

    name = "tf-hoist-replicate-invariant-resource-writes"
    anchors = (device.REPLICATE,)
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        analysis = context.analysis(EffectAnalysis, module)
        for op in module.body.find(device.REPLICATE):
            if not executor.is_graph(op.block):
                _sink_from(device.Replicate(op), analysis, context)


def _sink_from(replicate: device.Replicate, analysis: EffectAnalysis, context: Context) -> None:
    body = replicate.op.body
    writes = [op for op in body.ops if op.kind == tf.ASSIGN]
    reasons = {op: _obstacle(replicate, op) for op in writes}
    if hopeful := [op for op in writes if not reasons[op]]:
        accesses = AccessIndex.of(body.ops[body.ops.index(hopeful[0]) :], analysis.of)
        for op in hopeful:
            if later := accesses.first(analysis.of(op).touches, start=op, other_than=[op]):
                verb = "reads" if later.kind == tf.READ else "may touch"
                reasons[op] = f"{later.label} {verb} the variable after it"
    sunk = [op for op in writes if not reasons[op]]
    for op in sunk[::-1]:
        op.set_operand(1, replicate.add_output(op.operands[1])[0])
    replicate.op.block.extend(sunk, replicate.op.next)
    for op in writes:
        if reasons[op]:
            context.decide(op, "kept", reasons[op])
        else:
            context.decide(op, "sunk", "it is the last write to a variable that all replicas share")


def _obstacle(replicate: device.Replicate, write: Operation) -> str:
    """Why the write must stay whatever follows it, or ""."""
    handle = write.operands[0]
    if device.replicate_of(tf.strip_identities(handle)) or is_composite(handle):
        return "each replica has a variable of its own"
    if handle.block is replicate.op.body:
        return f"its handle, {handle.label}, is made inside the replicate"
    if replicate.is_on_virtual_device(write):
        return "it runs on a device of each replica"
    return ""
