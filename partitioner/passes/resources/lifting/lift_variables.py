from dataclasses import dataclass

from partitioner.analysis.effects import EffectAnalysis
from partitioner.dialects import device, tf
from partitioner.ir import Builder, Module, Operation, Value
from partitioner.passes.base import Context, Pass
from partitioner.passes.resources.lifting.callees import Callees
from partitioner.passes.resources.lifting.cleanup import clean_up
from partitioner.passes.resources.lifting.control_flow import Lifter
from partitioner.passes.resources.lifting.forwarding import Flows, place_copy, replace_reads
from partitioner.passes.resources.lifting.selection import refined, select
from partitioner.passes.resources.lifting.usage import Survey, held_type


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
        survey, effects = Survey(callees), EffectAnalysis(module)
        chosen = [select(each, survey.of_block(each.body), effects, context) for each in clusters]
        lifter = Lifter(callees, survey, context)
        for cluster, lifted in zip(clusters, chosen, strict=True):
            _lift_out_of(cluster, lifter.reduce(cluster.body, lifted), context)
            for destroy in filter(None, dict.fromkeys(each.destroy for each in lifted.values())):
                context.rewriter.erase(destroy, "its variable ends with the cluster")
            for handle in lifted:
                maker = handle.op
                is_spent = not handle.users and cluster.body.defines(handle)
                if is_spent and maker is not None and maker.kind == tf.VAR_HANDLE:
                    context.rewriter.erase(maker)
        lifter.finish_callees()


def _lift_out_of(cluster: Operation, flows: Flows, context: Context) -> None:
    before, after = Builder.before(cluster), Builder.after(cluster)
    sources: list[tuple[list[Operation], Value]] = []
    for variable, flow in flows.items():
        handle, held = variable.handle, held_type(variable.handle)
        for group in filter(None, (flow.queries, *[[each] for each in flow.shapes], flow.reads)):
            first, type = group[0], group[0].result.type
            if group is flow.reads:
                for other in (held, *[read.result.type for read in group[1:]]):
                    type = refined(type, other)
            sources.append((group, place_copy(before, first, [handle], [type]).result))
            context.decide(first, "hoisted", "it sees the variable as it is before the cluster")
            for repeat in group[1:]:
                context.decide(repeat, "removed", f"it sees the same value as {first.label}")
        if (write := flow.write) is None:
            continue
        value = write.operands[1]
        write.erase()
        if handle.block is cluster.body:
            context.decide(write, "removed", "its variable ends with the cluster")
        else:
            cluster.body.terminator.add_operand(value)
            if write.attrs.get("validate_shape") is not variable.keeps_shape:
                write.attrs = write.attrs.updated({"validate_shape": variable.keeps_shape})
            place_copy(after, write, [handle, cluster.add_result(value.type)], [])
            context.decide(write, "moved", "it is the cluster's last write to the variable")
    replace_reads(sources)
