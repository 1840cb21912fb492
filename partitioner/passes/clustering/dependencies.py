"""Lists the members of each cluster together, or finds the cycles that forbid it."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from partitioner.analysis.dependences import effect_predecessors
from partitioner.analysis.effects import EffectAnalysis
from partitioner.analysis.scheduler import Dag, list_schedule
from partitioner.diagnostics import Finding, quote
from partitioner.dialects import tf
from partitioner.ir import Block, Operation
from partitioner.ir.core import order_of
from partitioner.ir.rewrite import escaping_values
from partitioner.ir.topological import describe_path
from partitioner.lazy import nx
from partitioner.passes.clustering.marker_edges import bypass_markers
from partitioner.rewrite.rewriter import Rewriter

Clusters = Mapping[str, list[Operation]]
"""The members of each cluster of one block, in the block's order."""

_WORK_PER_OP = 16
_FREE_WORK = 10_000
"""Gathering clusters in turn may visit this many ops and edges, and `_WORK_PER_OP` for each op."""


def are_gathered(clusters: Clusters) -> bool:
    """Whether only tagged constants stand among the members of each. Then there is no cycle."""
    return not any(_among(members) for members in clusters.values())


def _among(members: list[Operation]) -> list[Operation]:
    """The other ops between the first member and the last, less the tagged constants."""
    found = []
    op: Operation | None = members[0]
    for member in members:
        while op is not member and op is not None:
            if op.kind != tf.CONST or not tf.is_tagged(op.attrs):
                found.append(op)
            op = op.next
        op = member.next
    return found


class _Edge:
    __slots__ = ("kind", "source", "target")

    def __init__(self, source: Operation, target: Operation, kind: str) -> None:
        self.source = source
        self.target = target
        self.kind = kind


class Dependencies:
    """The edges between the ops of one block that has clusters.

    Data edges are read from the use lists. Besides those, an edge is binding if it is one of the
    `controls` of the graph that the block was, or without those, if it orders conflicting effects.
    TensorFlow also keeps orders that mean nothing: the listing order of a graph, and that of any
    variable access and an unknown op. Those edges are followed where they can be, so that both
    agree. With no `analysis` and no `controls`, only data edges count.
    """

    def __init__(
        self,
        block: Block,
        clusters: Clusters,
        analysis: EffectAnalysis | None = None,
        controls: Mapping[Operation, Sequence[Operation]] | None = None,
    ) -> None:
        self._block = block
        self._clusters = clusters
        self._binding: dict[Operation, list[_Edge]] = {}
        self._preferred: dict[Operation, list[_Edge]] = {}
        self._leader: dict[Operation, Operation] = {}
        """For each member of a gathered cluster, the first, which stands for all."""
        self._members: dict[Operation, list[Operation]] = {}
        self._exits: dict[str, list[Operation]] = {}
        """The members whose results are used outside their cluster."""
        self._work = 0
        groups = list(clusters.values())
        several = clusters if len(groups) > 1 else {}
        self._names = {op: name for name, members in several.items() for op in members}
        if controls is not None:
            self._add(self._binding, bypass_markers(block, controls, groups), "control")
        if analysis is not None and (
            len(groups) > 1 or any(analysis.of(op).is_ordered for op in _among(groups[0]))
        ):
            ops = block.ops
            if len(groups) == 1:  # No search leaves the stretch of an only cluster.
                ops = ops[ops.index(groups[0][0]) : ops.index(groups[0][-1]) + 1]
            if controls is None:
                edges = effect_predecessors(ops, analysis.of)
                self._add(self._binding, edges.items(), "effect")
            edges = effect_predecessors(ops, analysis.of, world_touches_all=True)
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

    def cycles(self) -> list[Finding]:
        """Each cluster that needs itself through the host, or else two that need each other.

        Cycles of data alone come first and hide the others, whose edges may be mere listing order.
        """
        found = self._cycles()
        if found and self._binding:
            return Dependencies(self._block, self._clusters).cycles() or found
        return found

    def gather(self, rewriter: Rewriter) -> None:
        """Moves each cluster's members to its last one, and what depends on them behind it.

        There must be no `cycles`. Where many clusters overlap, taking them in turn would be
        quadratic, so the rest are scheduled at once, by the binding edges alone.
        """
        block = self._block
        block.number()
        size = len(block.ops)
        self._work = 0
        for name, members in sorted(self._clusters.items(), key=lambda each: each[1][-1].order):
            if self._work > _FREE_WORK + _WORK_PER_OP * size:
                self._gather_at_once(rewriter)
                return
            self._work += 0 if block.numbered else size
            block.number()
            members.sort(key=order_of)  # Some may have moved behind an earlier cluster.
            followers = self._followers(name)
            moved, anchor = members + followers, members[-1].next
            self._work += len(moved)
            assert anchor is not None
            if len(self._clusters) == 1:  # Much faster, but it visits the whole block.
                ops, is_moved = block.ops, set(moved)
                end = ops.index(anchor)
                block.set_ops([op for op in ops[:end] if op not in is_moved] + moved + ops[end:])
            else:
                block.extend(moved, anchor)
                self._leader.update(dict.fromkeys(members, members[0]))
                self._members[members[0]] = members
            for op in followers:
                _explain_move(op, name, rewriter)

    def _gather_at_once(self, rewriter: Rewriter) -> None:
        self._block.number()
        for members in self._clusters.values():
            members.sort(key=order_of)
        ops = self._block.ops
        listed: list[Operation] = []
        latest, last_cluster = -1, ""
        for index in _schedule(len(ops), self._contracted_edges(-1)):
            op = ops[index]
            name = self._names.get(op)
            if name is None:
                listed.append(op)
                if index < latest:
                    _explain_move(op, last_cluster, rewriter)
            elif op is self._clusters[name][-1]:
                listed += self._clusters[name]
                latest, last_cluster = max(latest, index), name
        self._block.set_ops(listed)

    def _cycles(self) -> list[Finding]:
        self._block.number()
        if len(self._clusters) == 1:
            return self._host_cycles(list(self._clusters))
        # With each cluster as one node, a cycle is among what a schedule leaves over.
        ops, names = self._block.ops, self._names
        edges = self._contracted_edges(0)
        done = set(_schedule(len(ops), edges))
        if len(done) == len(ops):
            return []
        graph = nx.DiGraph([pair for pair in edges if pair[0] not in done])
        cyclic = {
            index
            for component in nx.strongly_connected_components(graph)
            if len(component) > 1
            for index in component
        }
        suspects = {names.get(ops[index]) for index in cyclic}
        if found := self._host_cycles([name for name in self._clusters if name in suspects]):
            return found
        cycle = nx.find_cycle(graph, min(cyclic))
        return [_cycle_of_clusters([edges[each[0], each[1]] for each in cycle], names)]

    def _host_cycles(self, names: list[str]) -> list[Finding]:
        found: list[Finding] = []
        limit = self._work + _FREE_WORK + _WORK_PER_OP * len(self._block.ops)
        for name in names:
            inside = set(self._clusters[name])
            edges, reached_by = self._search(name, inside, False, lambda op: False)
            if back := [edge for edge in edges if edge.target in inside]:
                path = _path_to(back[0], reached_by)
                if not any(edge.target in self._names for edge in path[:-1]):
                    found.append(_host_cycle(name, path))
            if self._work > limit:  # The graph is refused either way.
                break
        return found

    def _contracted_edges(self, member: int) -> dict[tuple[int, int], _Edge]:
        """The binding edges by the ops' positions. A cluster stands at its member of this index."""
        ops = self._block.ops
        node = {op: index for index, op in enumerate(ops)}
        node.update({op: node[self._clusters[name][member]] for op, name in self._names.items()})
        edges: dict[tuple[int, int], _Edge] = {}
        for op in ops:
            for edge in self._data_edges(op) + self._listed(op, False):
                if node[op] != node[edge.target]:
                    edges.setdefault((node[op], node[edge.target]), edge)
        return edges

    def _followers(self, name: str) -> list[Operation]:
        """The other ops before the last member that go behind the cluster, in block order."""
        inside = set(self._clusters[name])
        behind = set(self._search(name, inside, False, lambda op: False)[1])
        if self._preferred:
            needed: set[Operation] = set()
            edges = self._search(name, inside, True, lambda op: False)[0]
            for edge in sorted(edges, key=lambda each: -each.source.order):
                if edge.target in inside or edge.target in needed:
                    needed.add(edge.source)
            behind.update(self._search(name, inside, True, needed.__contains__)[1])
        return sorted([each for op in behind for each in self._members.get(op, [op])], key=order_of)

    def _search(
        self, name: str, inside: set[Operation], preferred: bool, avoid: Callable[[Operation], bool]
    ) -> tuple[list[_Edge], dict[Operation, _Edge]]:
        """Every edge, breadth first, on a path from the cluster that stays before its end.

        With them comes the edge that first reached each op.
        """
        members = self._clusters[name]
        if name not in self._exits:
            values = escaping_values(members, inside)
            self._exits[name] = list({value.op: None for value in values if value.op is not None})
        edges = [edge for op in self._exits[name] for edge in self._data_edges(op)]
        sources = [op for op in members if op in self._binding or op in self._preferred]
        edges += [edge for op in sources for edge in self._listed(op, preferred)]
        edges = [each for each in edges if each.target not in inside]
        reached_by: dict[Operation, _Edge] = {}
        end = members[-1].order
        for edge in edges:  # The list grows as it is read.
            op = edge.target
            if op not in inside and op.order < end and op not in reached_by and not avoid(op):
                reached_by[op] = edge
                for each in self._members.get(op, [op]):
                    edges += self._data_edges(each) + self._listed(each, preferred)
        self._work += len(edges)
        return edges, reached_by

    def _data_edges(self, op: Operation) -> list[_Edge]:
        users = [self._block.ancestor_of(user) for result in op.results for user in result.users]
        return [self._edge(op, user, "data") for user in users if user is not None]

    def _listed(self, op: Operation, preferred: bool) -> list[_Edge]:
        edges = self._binding.get(op, []) + (self._preferred.get(op, []) if preferred else [])
        return [self._edge(op, each.target, each.kind) for each in edges]

    def _edge(self, source: Operation, target: Operation, kind: str) -> _Edge:
        return _Edge(self._leader.get(source, source), self._leader.get(target, target), kind)


def _schedule(count: int, edges: Iterable[tuple[int, int]]) -> list[int]:
    needs: list[list[int]] = [[] for _ in range(count)]
    for source, target in edges:
        needs[target].append(source)
    return [group[0] for group in list_schedule(Dag(needs), range(count))]


def _explain_move(op: Operation, cluster: str, rewriter: Rewriter) -> None:
    rewriter.decide(op, "moved", f"it depends on the cluster {quote(cluster)}, so it goes behind")


def _path_to(last: _Edge, reached_by: Mapping[Operation, _Edge]) -> list[_Edge]:
    edges = [last]
    while edges[-1].source in reached_by:
        edges.append(reached_by[edges[-1].source])
    return edges[::-1]


def _cycle_of_clusters(cycle: list[_Edge], cluster_of: Mapping[Operation, str]) -> Finding:
    first = next(index for index, edge in enumerate(cycle) if edge.source in cluster_of)
    cycle = cycle[first:] + cycle[:first]
    names = [cluster_of[edge.source] for edge in cycle if edge.source in cluster_of]
    if len(names) == 1:
        return _host_cycle(names[0], cycle)
    path = [cycle[0].source]
    kinds: list[str] = []
    for edge in cycle:
        if edge.source is not path[-1]:
            path.append(edge.source)
            kinds.append("same cluster")
        path.append(edge.target)
        kinds.append(edge.kind)
    return Finding(
        "cluster-cycle",
        f"The clusters {quote(names[0])} and {quote(names[1])} need each other, so neither can run"
        f" first: {describe_path(path, kinds)}.",
        "Give their ops one tag, split one of the clusters in two, or remove one of these edges.",
        path,
    )


def _host_cycle(name: str, edges: list[_Edge]) -> Finding:
    path = [edges[0].source, *[edge.target for edge in edges]]
    return Finding(
        "cluster-cycle",
        f"The cluster {quote(name)} needs {path[1].label}, which is outside it and needs the"
        f" cluster: {describe_path(path, [edge.kind for edge in edges])}.",
        f"Tag {path[1].label} for the cluster too (with `_xla_outside_compilation` if it must run"
        " on the host), or remove one of these edges.",
        [*path[1:], path[0]],
    )
