from dataclasses import dataclass

from partitioner.ir import Module
from partitioner.passes.base import Context, Pass
from partitioner.passes.resources.decompose.collectives import drop_tokens, tokens_of
from partitioner.passes.resources.decompose.rules import RULES, decompose


@dataclass(frozen=True)
class DecomposeResourceOps(Pass):
    """Rewrites compound variable ops, wherever they stand, as reads, pure ops and writes.

    It covers the ops that TensorFlow's pass covers, and gives the same forms: AssignAdd and
    AssignSub, gradient descent, both momentums, Adagrad, ProximalAdagrad, Adam, both RMSProps,
    Ftrl, ResourceGather, ResourceScatterAdd and ResourceScatterUpdate, VariableShape and
    RngReadAndSkip. A node of a graph becomes an island. A CollectiveReduceV2 loses its one
    ordering token, unless a collective that keeps its tokens shares it.

    The new ops carry no device and no cluster tag, and an update is no longer one atomic step.
    The pipelines therefore use `tf-device-decompose-resource-ops-in-cluster`.
    """

    name = "tf-device-decompose-resource-ops"
    anchors = (*RULES, "tf.CollectiveReduceV2")

    def run(self, module: Module, context: Context) -> None:
        decompose(module.body.find(*RULES), context, in_cluster=False)
        reductions = module.body.find("tf.CollectiveReduceV2")
        drop_tokens([op for op in reductions if len(tokens_of(op)) == 1], context, in_cluster=False)
