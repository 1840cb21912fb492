"""tf-tpu-parallel-execute-sink-resource-write"""

from dataclasses import dataclass

from partitioner.analysis.access_index import AccessIndex
from partitioner.analysis.aliases import ANY, Variable
from partitioner.analysis.call_graph import CallGraph
from partitioner.analysis.effects import EffectAnalysis
from partitioner.dialects import device, executor, tf
from partitioner.ir import Block, Module, Operation, Value
from partitioner.passes.base import Context, Pass
from partitioner.passes.runtime import ops


@dataclass(frozen=True)
class SinkIntoBranches(Pass):
    """Moves a write into the branch of a `tf_device.parallel_execute` that makes its value.

    It then no longer waits for the other branches. The write must be the value's only user, and
    its handle must exist before the parallel_execute. It stays if another branch, or an op on the
    way, may touch the variable.
    """

    name = "tf-tpu-parallel-execute-sink-resource-write"
    anchors = (device.PARALLEL_EXECUTE,)
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        analysis = context.analysis(EffectAnalysis, module)
        indexes: dict[Block, AccessIndex] = {}
        for parallel in module.body.find(device.PARALLEL_EXECUTE):
            block = parallel.block
            writes = _candidates(parallel)
            if writes and not executor.is_graph(block):
                if block not in indexes:
                    indexes[block] = AccessIndex.of(block.ops, analysis.of, by_branch=True)
                _sink(parallel, writes, analysis, indexes[block], context)


def _candidates(parallel: Operation) -> dict[Operation, tuple[Block, Value]]:
    """Each write that alone takes a result, with the branch and what it returns there."""
    found = {}
    for branch, results in zip(parallel.regions, ops.branch_results(parallel), strict=True):
        for result, value in zip(results, branch.terminator.operands, strict=True):
            write = next(iter(result.users)) if len(result.users) == 1 else None
            if write and write.kind == tf.ASSIGN and write.block is parallel.block:
                maker = write.operands[0].op
                if maker is None or maker.block is not write.block or maker.is_before(parallel):
                    found[write] = branch, value
    return found


def _sink(
    parallel: Operation,
    writes: dict[Operation, tuple[Block, Value]],
    analysis: EffectAnalysis,
    accesses: AccessIndex,
    context: Context,
) -> None:
    parallel.block.number()
    sunk: list[Operation] = []
    written: list[Variable] = []
    for write in sorted(writes, key=lambda op: op.order):
        branch, variables = writes[write][0], analysis.of(write).writes
        if other := accesses.first(variables, False, parallel, write, [write, branch]):
            context.decide(write, "kept", f"{other.label} may touch the variable before it")
            continue
        context.decide(write, "sunk", "it needs only one branch of the parallel_execute")
        accesses.forget(write)
        accesses.record(write, variables, True, parallel, branch)
        sunk.append(write)
        written += variables
    if ANY not in written and len(set(written)) == len(written):
        # Their order is free, so they take TensorFlow's: that of the results.
        sunk.sort(key=lambda op: op.operands[1].index)
    dropped = {write.operands[1] for write in sunk}
    for write in sunk:
        branch, value = writes[write]
        write.set_operand(1, value)
        write.move_before(branch.terminator)
    ops.drop_branch_results(parallel, dropped)
