from collections.abc import Callable
from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.analysis.effects import EffectAnalysis
from partitioner.diagnostics import GraphError
from partitioner.dialects import device, tf
from partitioner.ir import Builder, Module, Operation, Value
from partitioner.ir.core import order_of
from partitioner.ir.rewrite import clone, inputs_of
from partitioner.ops import traits
from partitioner.passes.base import Context, Pass
from partitioner.passes.host.channel import HostEnd
from partitioner.passes.host.conflicts import fence_test, share_no_variable
from partitioner.passes.host.groups import is_device_user
from partitioner.passes.host.hosts import core_ordinals, host_devices, make_room
from partitioner.passes.host.mapping import Shards, is_mapped
from partitioner.passes.host.splitter import Splitter
from partitioner.passes.host.tags import clusters_of, is_marked, marked_ops, on_host, settle_on_host
from partitioner.passes.host.transferable import can_transfer
from partitioner.rewrite.regions import adopt_results, drop_results, set_returned


@dataclass(frozen=True)
class ExtractOutsideCompilation(Pass):
    """Moves a cluster's host ops into a launch that runs beside it, in a
    `tf_device.parallel_execute`, and joins the two with transfers.

    A branch or a loop that holds host ops is repeated on the host, which is sent the predicate.
    Where the shape of a host result is unknown, the transfer carries the host ops as a module for
    the compiler to infer it from, with their small constants and the string ops that lead to them.
    Each core of a replica gets a launch. Only the first has ops,
    unless they have `_xla_map_outside_compilation`: then each runs them on its own shard.
    A result that comes from no shard is whole, and the first core's host sends it.

    Effects keep their order. The TPU's accesses to a variable follow a host op that they conflict
    with. If both sides act on the world (feeds, files, printing), each waits for the other even
    where no data passes. `order-unknown-ops=true` counts ops that are not in the op table as such.
    """

    name = "tf-extract-outside-compilation"

    order_unknown_ops: bool = False

    def run(self, module: Module, context: Context) -> None:
        marked = marked_ops(module.body)
        parents = dict.fromkeys(op.enclosing(device.CLUSTER) for op in marked)
        clusters = [each for each in parents if each is not None]
        if clusters:
            analysis = EffectAnalysis(module)
            for cluster in clusters:
                share_no_variable(cluster, analysis, context)
                _check(cluster)
            fences = [fence_test(each, analysis, self.order_unknown_ops) for each in clusters]
            for cluster, needs_fence in zip(clusters, fences, strict=True):
                _extract(cluster, module, needs_fence, context)
        waiting = _out_of_reach(module) if None in parents else set()
        for op in marked:
            if op not in waiting:
                op.attrs = op.attrs.without(tf.OUTSIDE_TAG)
        for cluster in clusters_of(module):
            for value in cluster.body.terminator.operands:
                if not can_transfer(value.type):
                    raise _cannot_cross(value, "leave the TPU", cluster)


def _out_of_reach(module: Module) -> set[Operation]:
    """The ops that a cluster runs without holding them: those only tagged, and those in callees.

    Without their marks they would run on the TPU.
    """
    kinds = (device.CLUSTER, device.CLUSTER_FUNC)
    roots = [op for op in module.body.walk() if op.kind in kinds or tf.is_tagged(op.attrs)]
    found = {each for op in roots for each in op.walk()}
    calls = CallGraph(module)
    callees = calls.reachable_from(calls.named_by(found.__contains__))
    found = found.union(*[callee.walk() for callee in callees])
    return {op for op in found if not op.enclosing(device.CLUSTER)}


def _cannot_cross(value: Value, purpose: str, op: Operation) -> GraphError:
    return GraphError(
        "cannot-cross",
        f"A {value.type.dtype}, {value.label}, would have to {purpose}, and cannot be sent.",
        f"Give `{tf.OUTSIDE_TAG}` to the ops that make and use it, or untag them.",
        *[each for each in (value.op, op) if each is not None],
    )


def _check(cluster: Operation) -> None:
    for op in marked_ops(cluster.body):
        parent = op.parent
        while (
            parent is not None and parent.kind in traits.CONTROL_REGIONS and not is_marked(parent)
        ):
            parent = parent.parent
        if parent is not cluster or op.next is None or cluster.enclosing(device.CLUSTER):
            assert parent is not None
            problem = "ends a region" if op.next is None else f"is inside {parent.label}"
            raise GraphError(
                "misplaced-host-op",
                f"The host op {op.label} {problem}, and cannot go to the host on its own.",
                f"Put `{tf.OUTSIDE_TAG}` only on the op that holds it.",
                op,
            )
        for value in inputs_of(op):
            source = value.op or value.block.parent
            if not can_transfer(value.type) and cluster.body.defines(value) and not on_host(source):
                raise _cannot_cross(value, f"leave the TPU for {op.label}", op)
        for value in [result for result in op.results if not can_transfer(result.type)]:
            for user in value.users:
                if is_device_user(user, cluster):
                    raise _cannot_cross(value, f"enter the TPU for {user.label}", user)


def _extract(
    cluster: Operation, module: Module, needs_fence: Callable[[Operation], bool], context: Context
) -> None:
    hosts, numbers = host_devices(cluster, module), core_ordinals(cluster, module)
    marked = marked_ops(cluster.body)
    # The shard of an only core is the whole value.
    shards = Shards(len(hosts)) if is_mapped(cluster, marked) and len(hosts) > 1 else None
    for op in marked:
        context.decide(op, "moved", "it runs beside its cluster, in the middle of a step")
    make_room(cluster, context.rewriter)
    parallel = Builder.before(cluster).create(device.PARALLEL_EXECUTE)
    launches, ends = [], []
    for core, host in enumerate(hosts):
        builder = Builder.at_end(parallel.add_region(), cluster)
        launches.append(builder.create(device.LAUNCH, attrs={tf.DEVICE: host}))
        builder = Builder.at_end(launches[-1].add_region(), cluster)
        ends.append(HostEnd.open(builder, cluster, core, numbers[core]))
        builder.terminator(device.RETURN)
    parallel.add_region().insert(cluster)

    first = launches[0]
    splitter = Splitter(cluster, ends[0], shards, needs_fence)
    splitter.split(first.body.terminator)
    program = list(first.body.ops[len(ends[0].placeholders) : -1])
    for op in program:
        settle_on_host(op)
    if shards is not None:
        program = [op for op in program if op not in splitter.whole_sends]
        for launch, end in zip(launches[1:], ends[1:], strict=True):
            _repeat(program, ends[0], end, launch)
    if not splitter.channels:
        for value in [value for end in ends for value in end.placeholders]:
            assert value.op is not None
            context.rewriter.erase(value.op)
    _connect_results(parallel, first, cluster)


def _repeat(program: list[Operation], first: HostEnd, end: HostEnd, launch: Operation) -> None:
    """Copies the first core's host program for another core."""
    values = dict(zip(first.placeholders, end.placeholders, strict=True))
    for op in program:
        copy = clone(op, values)
        if first.program_key in op.operands and end.ordinal is None:
            copy.attrs = copy.attrs.updated({"device_ordinal": end.number})
        launch.body.insert(copy, launch.body.terminator)


def _connect_results(parallel: Operation, launch: Operation, cluster: Operation) -> None:
    """The parallel_execute takes over the cluster's results. The host returns those it makes."""
    returned = cluster.body.terminator.operands
    launch.body.number()
    from_host = [each for each in cluster.results if returned[each.index].block is launch.body]
    from_host.sort(key=lambda each: order_of(returned[each.index].op or launch))
    set_returned(launch, [returned[result.index] for result in from_host])
    drop_results(cluster, set(from_host))
    adopt_results(parallel, cluster.results)
    parallel.set_results(from_host + parallel.results)
    for region in parallel.regions:
        Builder.at_end(region).terminator(device.RETURN, region.ops[0].results)
