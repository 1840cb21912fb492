"""Moves a cluster's first reads in front of it, and its last writes behind it."""

from partitioner.ir import Builder, Operation, Value
from partitioner.passes.base import Context
from partitioner.passes.resources.lifting.forwarding import Flows, place_copy, replace_reads
from partitioner.passes.resources.lifting.selection import refined
from partitioner.passes.resources.lifting.usage import held_type


def lift_out_of(cluster: Operation, flows: Flows, context: Context) -> None:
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
