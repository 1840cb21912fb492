"""The order in which to run the nodes of a graph, which only its edges bind."""

from collections.abc import Callable, Mapping, Sequence

from partitioner.check.machine import Reading
from partitioner.check.semantics import MARKERS, tag_of
from partitioner.dialects import device, executor, tf
from partitioner.dialects.entry_points import has_known_fetches
from partitioner.ir import Block, Function, Module, Operation
from partitioner.ir.attributes import symbols_in
from partitioner.ir.core import order_of
from partitioner.ir.module import function_of
from partitioner.ir.topological import inputs_first, predecessors
from partitioner.ops import Effect, effect_of, traits

Wiring = list[tuple[str, list[int]]]
"""Each node's kind, and the positions of those that it waits for."""
Controls = dict[Operation, list[Operation]]
"""The control inputs of the nodes of one graph, in the order of its listing."""


def ops_to_run(block: Block, reading: Reading) -> list[Operation]:
    """All but the terminator, with islands opened."""
    ops = block.ops[:-1]
    is_graph = executor.is_graph(block)
    if is_graph and reading.prune and _has_fetches(block):
        ops = _needed(block)
    if reading.ranks and is_graph:
        ops = _by_rank(ops, reading.ranks)
    if is_graph and executor.ISLAND in block.kinds and executor.SWITCH not in block.kinds:
        ops = [e for op in ops for e in (op.body.ops[:-1] if op.kind == executor.ISLAND else [op])]
    return ops


def _has_fetches(graph: Block) -> bool:
    function = function_of(graph.terminator)
    return function is None or has_known_fetches(function)


def _needed(graph: Block) -> list[Operation]:
    roots = graph.find(*[kind for kind in graph.possible_kinds() if _always_runs(kind)])
    pending = [graph.terminator, *[graph.ancestor_of(op) or op for op in roots]]
    needed = set(pending)
    while pending:
        op = pending.pop()
        sources = list(op.results[1].users) if op.kind == executor.SOURCE else predecessors(op)
        for source in sources:
            if source not in needed:
                needed.add(source)
                pending.append(source)
    return [op for op in graph.ops[:-1] if op in needed]


def _always_runs(kind: str) -> bool:
    return kind in (tf.METADATA, tf.REPLICATED_OUTPUT) or kind in traits.MUST_RUN


def _by_rank(ops: Sequence[Operation], ranks: Mapping[Operation, int]) -> list[Operation]:
    """As near to the ranks as the edges allow. A node without a rank runs when it is needed."""
    position = {op: index for index, op in enumerate(ops)}

    def inputs(op: Operation) -> list[Operation]:
        sources = set(predecessors(op))
        nodes = [each for each in sources if each in position and each.kind != tf.METADATA]
        return sorted(nodes, key=position.__getitem__)

    return inputs_first(sorted(ops, key=lambda op: (op not in ranks, ranks.get(op, 0))), inputs)


def ranks_in(
    after: Module, before: Sequence[Function], identity: Callable[[Operation], object]
) -> dict[Operation, int]:
    """Where each op of `before` has gone. A cluster's ops all go where the cluster is.

    This is only a hint: `_by_rank` keeps to the edges whatever it says.
    """
    places: dict[tuple[str, object], int] = {}
    for function in after.functions:
        for index, op in enumerate(function.body.walk()):
            is_cluster = op.kind in (device.CLUSTER, device.CLUSTER_FUNC)
            key = ("cluster", tag_of(op.attrs)) if is_cluster else identity(op)
            places.setdefault((function.name, key), index)
    ranks = {}
    for function in before:
        for op in function.body.walk():
            inner = op.body.ops[0] if op.kind == executor.ISLAND else op
            if _only_passes_order_on(inner):
                continue
            place = places.get((function.name, ("cluster", tag_of(inner.attrs))))
            if place is None or not tag_of(inner.attrs):
                place = places.get((function.name, identity(inner)))
            if place is not None:
                ranks[op] = place
    return ranks


def _only_passes_order_on(op: Operation) -> bool:
    """A pure op or marker may stand before the cluster op that it waits for, as long as its users
    wait. With a rank, it would pull that op ahead of the rest of its cluster."""
    if op.regions or op.kind in traits.CALLER or any(each.type.is_ref for each in op.operands):
        return False
    return op.kind in MARKERS or (effect_of(op.kind) is Effect.PURE and not symbols_in(op.attrs))


def control_edges(module: Module) -> list[Controls]:
    """Those of each graph that has a cluster, with an entry for every marker."""
    found = []
    for graph in module.body.find(executor.GRAPH):
        if graph.body.may_hold([tf.METADATA]):
            islands = [op for op in graph.body.ops_with_regions if op.kind == executor.ISLAND]
            inner = {op: op.body.ops[0] for op in islands}
            found.append(
                {
                    inner.get(op, op): [inner.get(each, each) for each in op.controls]
                    for op in graph.body.ops[:-1]
                    if op.controls or inner.get(op, op).kind in traits.BOUNDARY_MARKER
                }
            )
    return found


def broken_edge(controls: Controls) -> tuple[Operation, Operation] | None:
    """Once the graph is a block: an op, and one that waited for it and now stands before it.

    Markers and tagged constants only pass order on, and the metadata orders nothing.
    """
    latest: dict[Operation, list[Operation]] = {}
    for op, sources in controls.items():
        block = op.block
        block.number()
        waiters = [op]
        passes_on = op.kind in traits.BOUNDARY_MARKER or (op.kind == tf.CONST and tag_of(op.attrs))
        if passes_on:
            sources = [*sources, *predecessors(op)]
            users = [block.ancestor_of(user) for each in op.results for user in each.users]
            waiters = [user for user in users if user and user.kind not in traits.BOUNDARY_MARKER]
        ran = [each for source in sources for each in latest.get(source, [source])]
        ran = [each for each in ran if each.block is block and each.kind != tf.METADATA]
        ran = sorted(ran, key=order_of)[-1:]
        if passes_on:
            latest[op] = ran
        for waiter in waiters if ran and op.kind != tf.METADATA else ():
            if waiter.order < ran[0].order:
                return ran[0], waiter
    return None


def wiring_of(module: Module) -> list[Wiring]:
    wirings = []
    for graph in module.body.find(executor.GRAPH):
        position = {op: index for index, op in enumerate(graph.body.ops)}
        wirings.append(
            [(op.kind, sorted({position[each] for each in predecessors(op)})) for op in position]
        )
    return wirings
