from dataclasses import dataclass

from partitioner.analysis.effects import EffectAnalysis
from partitioner.dialects import device
from partitioner.ir import Builder, Module, Operation, Type, Value
from partitioner.ir.types import DYNAMIC, tensor_type, types_agree
from partitioner.passes.base import Context, Pass
from partitioner.passes.resources.lifting.cleanup import remove_pass_through
from partitioner.passes.resources.lifting.forwarding import (
    Flows,
    forward_stores,
    place_copy,
    replace_reads,
)
from partitioner.passes.resources.lifting.selection import select
from partitioner.passes.resources.lifting.usage import Survey, held_type


@dataclass(frozen=True)
class LiftVariables(Pass):
    """Lifts reads and writes of variables out of each cluster, which then computes on values.

    Each variable is read at most once, in front of the cluster, and assigned at most once,
    behind it. A read that follows a write takes the written value. Identity ops are removed.
    """

    name = "tf-resource-op-lifting"

    def run(self, module: Module, context: Context) -> None:
        clusters = module.body.find(device.CLUSTER)
        for cluster in clusters:
            remove_pass_through(cluster.body, context)
        survey, effects = Survey(), EffectAnalysis(module)
        chosen = [select(each, survey.of_block(each.body), effects, context) for each in clusters]
        for cluster, lifted in zip(clusters, chosen, strict=True):
            _lift_out_of(cluster, forward_stores(cluster.body, lifted, context), context)


def _lift_out_of(cluster: Operation, flows: Flows, context: Context) -> None:
    before, after = Builder.before(cluster), Builder.after(cluster)
    sources: list[tuple[list[Operation], Value]] = []
    for variable, flow in flows.items():
        handle, held = variable.handle, held_type(variable.handle)
        for group in filter(None, (flow.queries, flow.reads)):
            first, type = group[0], group[0].result.type
            if group is flow.reads:
                for other in (held, *[read.result.type for read in group[1:]]):
                    type = _refined(type, other)
            sources.append((group, place_copy(before, first, [handle], [type]).result))
            context.decide(first, "hoisted", "it sees the variable as it is before the cluster")
            for repeat in group[1:]:
                context.decide(repeat, "removed", f"it sees the same value as {first.label}")
        if (write := flow.write) is None:
            continue
        value = write.operands[1]
        write.erase()
        if variable.is_local:
            context.decide(write, "removed", "its variable ends with the cluster")
            assert handle.op is not None
            handle.op.erase()
        else:
            cluster.body.terminator.add_operand(value)
            place_copy(after, write, [handle, cluster.add_result(value.type)], [])
            context.decide(write, "moved", "it is the cluster's last write to the variable")
    replace_reads(sources)


def _refined(type: Type, other: Type | None) -> Type:
    """The type of a value that has both types."""
    if other is None or other is type or other.shape is None or not types_agree(type, other):
        return type
    known = type.shape or (DYNAMIC,) * len(other.shape)
    return tensor_type(type.element, [max(pair) for pair in zip(known, other.shape, strict=True)])
