from dataclasses import dataclass

from partitioner.analysis.effects import EffectAnalysis
from partitioner.dialects import device, executor
from partitioner.ir import Module
from partitioner.passes.base import Context, Pass
from partitioner.passes.replication.hoister import Hoister


@dataclass(frozen=True)
class HoistInvariants(Pass):
    """Runs once, before the replicate, each op that gives every replica the same result.

    Its operands must be the same for all replicas, and it must be pure, or read only variables
    that nothing in the replicate may write. Random ops, collectives, infeed, ops that depend on
    the replica, ops on a virtual device and clusters always stay.

    The replicas of one input have one shape, so Shape takes replica 0's input, unless the types
    show different shapes. Shape of a replicated variable's value becomes VariableShape, unless
    the replicate may write the variable before that read.

    `hoist-unknown-ops` is the caller's word that ops missing from the op table are pure.
    """

    name = "tf-replicate-invariant-op-hoisting"
    anchors = (device.REPLICATE,)

    hoist_unknown_ops: bool = False

    def run(self, module: Module, context: Context) -> None:
        analysis = EffectAnalysis(module, self.hoist_unknown_ops)
        for op in module.body.find(device.REPLICATE)[::-1]:
            if not executor.is_graph(op.block):
                Hoister(device.Replicate(op), analysis, context).run()
