"""Finds the host ops that must move behind a cluster, and the cycles that forbid one."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from partitioner.analysis.effects import EffectAnalysis
from partitioner.analysis.ordering import effect_predecessors
from partitioner.diagnostics import GraphError, quote
from partitioner.dialects import tf
from partitioner.ir import Block, Operation, Value
from partitioner.ir.core import order_of
from partitioner.ir.rewrite import escaping_values
from partitioner.ir.topological import describe_path
from partitioner.passes.clustering.marker_edges import bypass_markers


class _Edge:
    __slots__ = ("kind", "source", "target")

    def __init__(self, source: Operation, target: Operation, kind: str) -> None:
        self.source = source
        self.target = target
        self.kind = kind


class Dependencies:
    """The edges between the ops of one block, kept up to date as its clusters are formed.

    Data edges are read from the use lists. Besides those, an edge is binding if it is a control
    edge of the graph that the block was, or else orders two conflicting effects. TensorFlow also
    keeps orders that mean nothing: the listing order of a graph, and that of any variable access
    and an unknown op. Those edges are followed where they can be, so that both agree.
    """

    def __init__(
        self,
        block: Block,
        clusters: Sequence[list[Operation]],
        controls: dict[Operation, Sequence[Operation]] | None,
        analysis: EffectAnalysis,
    ) -> None:
        self._block = block
        self._binding: dict[Operation, list[_Edge]] = {}
        self._preferred: dict[Operation, list[_Edge]] = {}
        self._merged: dict[Operation, Operation] = {}
        self._only = set(clusters[0]) if len(clusters) == 1 else set()
        """The members, if there is one cluster."""
        if controls is not None:
            self._add(self._binding, bypass_markers(block, controls, clusters), "control")
        if _effects_can_matter(block, clusters, analysis):
            effects = {op: analysis.of(op) for op in block.ops}
            if controls is None:
                edges = effect_predecessors(block.ops, effects.__getitem__)
                self._add(self._binding, edges.items(), "effect")
            edges = effect_predecessors(block.ops, effects.__getitem__, world_touches_all=True)
            self._add(self._preferred, edges.items(), "listing")

    @staticmethod
    def _add(
        table: dict[Operation, list[_Edge]],
        edges: Iterable[tuple[Operation, Iterable[Operation]]],
        kind: str,
    ) -> None:
        for target, sources in edges:
            for source in sources:
                table.setdefault(source, []).append(_Edge(source, target, kind))

    def merge(self, members: Sequence[Operation], holder: Operation) -> None:
        """Records that `holder` has taken the place of `members` in the block."""
        self._merged.update(dict.fromkeys(members, holder))
        for table in (self._binding, self._preferred):
            edges = [edge for op in members if op in table for edge in table.pop(op)]
            table[holder] = [each for each in edges if self._merged.get(each.target) is not holder]

    def followers(self, name: str, members: list[Operation]) -> tuple[list[Operation], list[Value]]:
        """The other ops before the last member that go behind the cluster, in block order.

        With them come the members' results that are used outside, which it finds on the way.
        """
        self._block.number()
        inside, end = self._only or set(members), members[-1].order
        escaping = escaping_values(members, inside)
        makers = dict.fromkeys([value.op for value in escaping])
        exits = [edge for op in makers if op is not None for edge in self._data_edges(op)]
        binding, preferred_edges = self._binding, self._preferred
        sources = [op for op in members if op in binding or op in preferred_edges]
        reached_by: dict[Operation, _Edge] = {}

        def search(preferred: bool, avoid: Callable[[Operation], bool]) -> list[_Edge]:
            """Every edge, breadth first, on a path from the cluster that stays before its end."""
            edges = exits + [e for op in sources for e in self._listed(op, preferred)]
            edges = [each for each in edges if each.target not in inside]
            reached_by.clear()
            for edge in edges:  # The list grows as it is read.
                op = edge.target
                if op not in inside and op.order < end and op not in reached_by and not avoid(op):
                    reached_by[op] = edge
                    edges += self._data_edges(op) + self._listed(op, preferred)
            return edges

        for edge in search(False, lambda op: False):
            if edge.target in inside:
                raise _cycle_error(name, _path_to(edge, reached_by))
        behind = set(reached_by)
        if self._preferred:
            needed: set[Operation] = set()
            for edge in sorted(search(True, lambda op: False), key=lambda e: -e.source.order):
                if edge.target in inside or edge.target in needed:
                    needed.add(edge.source)
            search(True, needed.__contains__)
            behind.update(reached_by)
        return sorted(behind, key=order_of), escaping

    def check_acyclic(self, clusters: Sequence[list[Operation]]) -> None:
        """Refuses clusters that need each other. It runs before any of them is formed.

        The search is depth first, with the members of each cluster as one node.
        """
        members_of = {members[0]: members for members in clusters}
        leader = {op: members[0] for members in clusters for op in members}

        def exits(node: Operation) -> list[_Edge]:
            ops = members_of.get(node, [node])
            edges = [e for op in ops for e in self._data_edges(op) + self._listed(op, False)]
            return [each for each in reversed(edges) if leader.get(each.target) is not node]

        finished: set[Operation] = set()
        for root in members_of:
            depth = {root: 0}
            path: list[_Edge] = []
            stack = [] if root in finished else [exits(root)]
            while stack:
                if not stack[-1]:
                    stack.pop()
                    finished.add(depth.popitem()[0])
                    del path[-1:]
                    continue
                edge = stack[-1].pop()
                node = leader.get(edge.target, edge.target)
                if node in depth:
                    raise _mutual_error([*path[depth[node] :], edge], leader)
                if node not in finished:
                    depth[node] = len(stack)
                    path.append(edge)
                    stack.append(exits(node))

    def _data_edges(self, op: Operation) -> list[_Edge]:
        users = [self._block.ancestor_of(user) for result in op.results for user in result.users]
        return [_Edge(op, user, "data") for user in users if user is not None]

    def _listed(self, op: Operation, preferred: bool) -> list[_Edge]:
        edges = self._binding.get(op)
        if preferred:
            edges = (edges or []) + self._preferred.get(op, [])
        if not edges:
            return []
        targets = [(self._merged.get(edge.target, edge.target), edge.kind) for edge in edges]
        return [_Edge(op, target, kind) for target, kind in targets if target.block is self._block]


def _effects_can_matter(
    block: Block, clusters: Sequence[list[Operation]], analysis: EffectAnalysis
) -> bool:
    """Whether an op with effects stands among the ops of a cluster that it is not part of."""
    if len(clusters) > 1:
        return True
    (members,) = clusters
    op: Operation | None = members[0]
    for member in members:
        while op is not member and op is not None:
            if op.kind != tf.CONST and analysis.of(op).is_ordered:
                return True
            op = op.next
        op = member.next
    return False


def _path_to(last: _Edge, reached_by: Mapping[Operation, _Edge]) -> list[_Edge]:
    edges = [last]
    while edges[-1].source in reached_by:
        edges.append(reached_by[edges[-1].source])
    return edges[::-1]


def _mutual_error(cycle: list[_Edge], leader: Mapping[Operation, Operation]) -> GraphError:
    first = next(index for index, edge in enumerate(cycle) if edge.source in leader)
    cycle = cycle[first:] + cycle[:first]
    names = [edge.source.attrs.string(tf.CLUSTER_TAG) for edge in cycle if edge.source in leader]
    if len(names) == 1:
        return _cycle_error(names[0], cycle)
    path = [cycle[0].source]
    kinds: list[str] = []
    for edge in cycle:
        if edge.source is not path[-1]:
            path.append(edge.source)
            kinds.append("same cluster")
        path.append(edge.target)
        kinds.append(edge.kind)
    return GraphError(
        "cluster-cycle",
        f"The clusters {quote(names[0])} and {quote(names[1])} need each other, so neither can run"
        f" first: {describe_path(path, kinds)}.",
        "Give their ops one tag, split one of the clusters in two, or remove one of these edges.",
        *path,
    )


def _cycle_error(name: str, edges: list[_Edge]) -> GraphError:
    path = [edges[0].source, *[edge.target for edge in edges]]
    return GraphError(
        "cluster-cycle",
        f"The cluster {quote(name)} needs {path[1].label}, which is outside it and needs the"
        f" cluster: {describe_path(path, [edge.kind for edge in edges])}.",
        f"Tag {path[1].label} for the cluster too (with `_xla_outside_compilation` if it must run"
        " on the host), or remove one of these edges.",
        *path[1:],
        path[0],
    )
