"""tf-executor-island-coarsening"""

from collections import deque
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from partitioner.dialects import executor
from partitioner.ir import Block, Module, Operation, Value
from partitioner.ir.rewrite import inputs_of, replace_values
from partitioner.ir.topological import predecessors
from partitioner.passes.base import Context, Pass
from partitioner.rewrite import graphs
from partitioner.rewrite.rewriter import Rewriter

_Group = deque[Operation]


@dataclass(frozen=True)
class CoarsenIslands(Pass):
    """Merges the islands of each graph that are joined by an edge, or that feed its fetch.

    An island merges with the last node that it needs, or with the first that needs it, if that is
    an island too; so no cycle arises. Islands that depend on different Switch outputs or loop
    frames stay apart, since one may have to run when the other does not.
    """

    name = "tf-executor-island-coarsening"
    anchors = (executor.GRAPH,)

    def run(self, module: Module, context: Context) -> None:
        for graph in module.body.find(executor.GRAPH)[::-1]:
            _gather_fetches(graph.body)
            groups = _groups(graph.body.ops)
            merged = {at: list(group) for at, group in groups.items() if len(group) > 1}
            _merge(graph.body, merged, context.rewriter)


def _gather_fetches(graph: Block) -> None:
    """Passes all fetches through one island, with which their islands can then merge."""
    fetch = graph.terminator
    data = executor.data_operands(fetch)
    island = graphs.new_island([], data, fetch)
    graph.insert(island, fetch)
    island.controls, fetch.controls = fetch.controls, [island] if fetch.controls else ()
    fetch.set_operands([*island.results, *fetch.operands[len(data) :]])


def _conditions(ops: Sequence[Operation]) -> list[Hashable]:
    """For each node a key, which two islands share only if they always run together."""
    keys: dict[Operation, frozenset[Hashable]] = {}
    numbers: dict[frozenset[Hashable], int] = {}
    for op in ops:
        found: set[Hashable] = set()
        edges: list[tuple[Operation | None, Hashable]] = [(each, each) for each in op.controls]
        for source, edge in edges + [(value.op, value) for value in inputs_of(op)]:
            if source not in keys or source.kind == executor.CONTROL_TRIGGER:
                continue
            if graphs.is_island(source):
                found |= keys[source]
            else:
                found.add(edge if source.kind in (executor.SWITCH, executor.SWITCH_N) else source)
        keys[op] = frozenset(found)
        if len(found) > 16:  # A number stands for a large set, so that sets stay small.
            keys[op] = frozenset({numbers.setdefault(keys[op], len(numbers))})
    return [keys[op] if graphs.is_island(op) and not _takes_token(op) else op for op in ops]


def _takes_token(node: Operation) -> bool:
    return node.kind == executor.ISLAND and bool(node.operands)


def _groups(ops: Sequence[Operation]) -> dict[Operation, _Group]:
    """The nodes to merge, in order, by the node at whose place they go."""
    position = {op: index for index, op in enumerate(ops)}
    edges = {(position[each], at) for at, op in enumerate(ops) for each in predecessors(op)}
    conditions = _conditions(ops)
    groups = {at: deque([op]) for at, op in enumerate(ops)}
    count = -1
    while count != len(groups):
        count = len(groups)
        for upwards in (False, True):
            edges = _sweep(groups, edges, conditions, upwards)
    return {ops[at]: group for at, group in groups.items()}


def _sweep(
    groups: dict[int, _Group], edges: set[tuple[int, int]], conditions: list[Hashable], up: bool
) -> set[tuple[int, int]]:
    """Merges each group into its nearest neighbour above or below. Returns the edges left."""
    neighbours: dict[int, list[int]] = {}
    for source, target in edges:
        neighbours.setdefault(target if up else source, []).append(source if up else target)
    merged_into: dict[int, int] = {}
    for at in sorted(neighbours, reverse=not up):
        nearest = (max if up else min)([merged_into.get(each, each) for each in neighbours[at]])
        if conditions[nearest] == conditions[at]:
            merged_into[at] = nearest
            mine, theirs = groups.pop(at), groups[nearest]
            groups[nearest] = _joined(theirs, mine) if up else _joined(mine, theirs)
    moved = {(merged_into.get(a, a), merged_into.get(b, b)) for a, b in edges}
    return {(source, target) for source, target in moved if source != target}


def _joined(first: _Group, second: _Group) -> _Group:
    if len(first) >= len(second):
        first.extend(second)
        return first
    second.extendleft(reversed(first))
    return second


def _merge(graph: Block, groups: dict[Operation, list[Operation]], rewriter: Rewriter) -> None:
    owner = {member: at for at, members in groups.items() for member in members}
    needed_outside = {
        value
        for node in graph.ops
        for value in inputs_of(node)
        if value.op in owner and owner[value.op] is not owner.get(node)
    }
    listing: dict[Operation, list[Operation]] = {member: [] for member in owner}
    for member, at in owner.items():
        rewriter.redirect(member, listing[at])
    inner: dict[Value, Value] = {}
    exported: dict[Operation, list[Value]] = {}
    for at, members in groups.items():
        controls = [each for node in members for each in node.controls if owner.get(each) is not at]
        outputs = [value for node in members for value in node.results if value in needed_outside]
        ops: list[Operation] = []
        for node in members:
            node.controls = ()
            ops += node.body.ops[:-1] if node.kind == executor.ISLAND else [node]
        island = graphs.new_island(ops, outputs, at)
        island.controls = list(dict.fromkeys(controls))
        listing[at].append(island)
        exported[island] = outputs
    graph.set_ops([each for node in graph.ops for each in listing.get(node, (node,))])
    rewriter.commit()
    # A value has two successors: inside its new island what was yielded, outside a new output.
    outer = {
        value: result
        for island, outputs in exported.items()
        for value, result in zip(outputs, island.results, strict=True)
    }
    for node in graph.ops:
        for op in node.walk():
            if not outer.keys().isdisjoint(op.operands):
                op.set_operands([_seen_from(node, value, outer) for value in op.operands])
    for at, members in groups.items():
        for node in members:
            if node.kind == executor.ISLAND:
                for result, value in zip(node.results, node.body.terminator.operands, strict=True):
                    value = _seen_from(listing[at][0], value, outer)
                    inner[result] = inner.get(value, value)
                node.body.terminator.set_operands([])
    replace_values(inner)


def _seen_from(node: Operation, value: Value, outputs: dict[Value, Value]) -> Value:
    """The output that stands for a value, unless that is the node's own."""
    output = outputs.get(value, value)
    return value if output.op is node else output
