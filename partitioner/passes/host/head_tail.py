import itertools
from dataclasses import dataclass

from partitioner.analysis.dependences import DependenceGraph, Edges
from partitioner.analysis.effects import PURE, EffectAnalysis, Effects
from partitioner.dialects import device, tf
from partitioner.ir import Module, Operation, attrs_of
from partitioner.ir.rewrite import inputs_of, replace_inside
from partitioner.ops import traits
from partitioner.passes.base import Context, Pass
from partitioner.passes.host.hosts import host_devices, make_room
from partitioner.passes.host.tags import clusters_of, is_marked, settle_on_host
from partitioner.rewrite.regions import bypass_outer_results, set_returned, wrap_in_region


@dataclass(frozen=True)
class ExtractHeadAndTail(Pass):
    """Moves host ops that need nothing of their cluster before it, and those that it does not
    need behind it, each group into a `tf_device.launch` on the host.

    Such ops need no transfer in the middle of a step. An op never passes one whose effects
    conflict with its own. What the cluster would then only pass through goes around it.
    """

    name = "tf-extract-head-tail-outside-compilation"
    anchors = (device.CLUSTER,)

    def run(self, module: Module, context: Context) -> None:
        analysis: EffectAnalysis | None = None
        for cluster in clusters_of(module):
            tag = tf.OUTSIDE_TAG
            marked = [op for op in cluster.body.ops[:-1] if tag in op.attrs]
            movable = [op for op in marked if tf.MAP_TAG not in op.attrs]
            # A launch beside a cluster that is in another would still be on the TPU.
            if movable and not cluster.enclosing(device.CLUSTER):
                analysis = analysis or EffectAnalysis(module)
                order = _order(cluster, analysis)
                host = host_devices(cluster, module)[0]
                make_room(cluster, context.rewriter)
                head = _head(movable, order)
                _move_before(cluster, list(head), host)
                tail = _tail(cluster, [op for op in movable if op not in head], order)
                _move_behind(cluster, tail, host)
                for op in head:
                    context.decide(op, "moved", "it needs nothing of its cluster, so it runs first")
                for op in tail:
                    context.decide(op, "moved", "its cluster does not need it, so it runs last")
                if head or tail:
                    bypass_outer_results(cluster)


def _order(cluster: Operation, analysis: EffectAnalysis) -> DependenceGraph:
    def effects_of(op: Operation) -> Effects:
        return PURE if op.kind in traits.EMBEDDING_STEP else analysis.of(op)

    ops = cluster.body.ops[:-1]
    order = DependenceGraph(ops, effects_of)
    enqueues = [op for op in ops if op.kind in traits.ENQUEUES_EMBEDDING]
    order.effects.update({op: [before] for before, op in itertools.pairwise(enqueues)})
    return order


def _head(movable: list[Operation], order: DependenceGraph) -> dict[Operation, None]:
    head: dict[Operation, None] = {}
    for op in movable:
        if all(each in head for each in order.predecessors(op)):
            head[op] = None
    return head


def _tail(cluster: Operation, movable: list[Operation], order: DependenceGraph) -> list[Operation]:
    body = cluster.body
    followers: Edges = {}
    for op, earlier in order.effects.items():
        for each in earlier:
            followers.setdefault(each, []).append(op)
    tail = {body.terminator: None}
    # The cluster may wait for what an enqueue sends, so that cannot wait for the cluster.
    for op in [op for op in movable[::-1] if op.kind not in traits.ENQUEUES_EMBEDDING]:
        users = [body.ancestor_of(user) for result in op.results for user in result.users]
        if all(each in tail for each in (*users, *followers.get(op, ()))):
            tail[op] = None
    return [op for op in reversed(tail) if is_marked(op) and op is not body.terminator]


def _launch(ops: list[Operation], host: str) -> Operation:
    launch = wrap_in_region(ops, device.LAUNCH, ops[0])
    launch.attrs = attrs_of({tf.DEVICE: host})
    for op in ops:
        settle_on_host(op)
    return launch


def _move_before(cluster: Operation, ops: list[Operation], host: str) -> None:
    if ops:
        _launch(ops, host).move_before(cluster)


def _move_behind(cluster: Operation, ops: list[Operation], host: str) -> None:
    if not ops:
        return
    body, end = cluster.body, cluster.body.terminator
    needed = dict.fromkeys(end.operands)
    for op in ops[::-1]:
        needed.update({value: None for value in inputs_of(op) if value.block is body})
    leaving = {result for op in ops for result in op.results}
    returned = [value for value in needed if value not in leaving]

    launch = _launch(ops, host)
    launch.move_after(cluster)
    wanted = dict(zip(cluster.results, end.operands, strict=True))
    outer = set_returned(cluster, returned)
    replace_inside(launch.body, outer)
    forwarded = {old: outer.get(value, value) for old, value in wanted.items()}
    tf.forward_values(forwarded)
