from dataclasses import dataclass

from partitioner.analysis.effects import EffectAnalysis
from partitioner.dialects import device, tf
from partitioner.ir import Module
from partitioner.passes.base import Context, Pass
from partitioner.passes.resources.lifting.boundary import lift_out_of
from partitioner.passes.resources.lifting.callees import Callees
from partitioner.passes.resources.lifting.cleanup import clean_up
from partitioner.passes.resources.lifting.control_flow import Lifter
from partitioner.passes.resources.lifting.selection import select
from partitioner.passes.resources.lifting.usage import Survey


@dataclass(frozen=True)
class LiftVariables(Pass):
    """Lifts reads and writes of variables out of each cluster, which then computes on values.

    Each variable is read at most once, in front of the cluster, and assigned at most once,
    behind it. A read that follows a write takes the written value. Identity ops are removed.
    Branches, loops and calls, as regions or as functions, take the variable's value in place of
    its handle and give back the new one. A function that is also called from elsewhere is copied
    first. A variable that is written on some paths only is read too, so it must have a value.
    The write behind the cluster has `validate_shape` if all the writes that it stands for had it.
    An anonymous variable that the cluster makes and assigns is dissolved into its values, and a
    `DestroyResourceOp` that is its last access goes with it. `VariableShape` becomes the shape of a
    read, or leaves the cluster if nothing says what dtype the variable has.

    All accesses to a variable stay where they are, with a warning, if:

    - another op needs its handle, or a named handle is made inside the cluster or a callee;
    - another handle may be the same variable, and either is written;
    - it is asked for with `VarIsInitializedOp` and accessed in control flow or a callee;
    - replicas share it, and it is written in control flow that they may take differently;
    - a write with `validate_shape` is among writes of different shapes.

    Recursion, a missing callee, a write in a loop's condition, and control flow that does not
    give back the handles that it was given are errors.
    """

    name = "tf-resource-op-lifting"
    anchors = (device.CLUSTER,)

    def run(self, module: Module, context: Context) -> None:
        clusters = module.body.find(device.CLUSTER)
        callees = Callees(module, clusters, context.rewriter)
        if callees.copies:
            clusters = module.body.find(device.CLUSTER)
        for holder in (*callees.owned, *clusters):
            clean_up(holder.body, callees, context)
        # Aliases hold for the signatures as they are, so choose everywhere before lifting.
        survey, effects = Survey(module, callees), EffectAnalysis(module)
        chosen = [select(each, survey.of_block(each.body), effects, context) for each in clusters]
        lifter = Lifter(callees, survey, context)
        for cluster, lifted in zip(clusters, chosen, strict=True):
            lift_out_of(cluster, lifter.reduce(cluster.body, lifted), context)
            for destroy in filter(None, dict.fromkeys(each.destroy for each in lifted.values())):
                context.rewriter.erase(destroy, "its variable ends with the cluster")
            for handle in lifted:
                maker = handle.op
                is_spent = not handle.users and cluster.body.defines(handle)
                if is_spent and maker is not None and maker.kind == tf.VAR_HANDLE:
                    context.rewriter.erase(maker)
        lifter.finish_callees()
