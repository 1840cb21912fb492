"""Builds the branches and loops of a plan, from the innermost frame outwards."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from partitioner.analysis.dataflow import reachable
from partitioner.analysis.scheduler import Dag, list_schedule
from partitioner.dialects import executor, tf
from partitioner.dialects.cluster_tags import cluster_tag
from partitioner.ir import Attr, Block, Builder, Operation, Type, Value, attrs_of
from partitioner.ir.attributes import UNIT
from partitioner.ir.literals import dense
from partitioner.ir.module import Names
from partitioner.ir.rewrite import captured_values, clone, inputs_of, replace_inside, replace_values
from partitioner.ir.topological import predecessors, sort_graph
from partitioner.ir.types import I32, tensor_type
from partitioner.passes.tf1 import nesting
from partitioner.passes.tf1.plan import Plan
from partitioner.passes.tf1.scopes import (
    HEADER,
    Frame,
    Guard,
    Predicate,
    Scope,
    is_loop_merge,
    is_switch,
)
from partitioner.rewrite.forms import PREDICATE, TO_BOOL
from partitioner.rewrite.rewriter import Rewriter

_ALL_BRANCHES = -1
"""In place of a branch, for a choice: the part of a Merge that becomes a result of the If."""
_INDEX = tensor_type(I32, ())


class _Item(NamedTuple):
    node: Operation
    branches: Guard
    """The conditionals that it has yet to be put into."""
    position: int
    construct: Hashable


class Structurer:
    def __init__(self, plan: Plan, rewriter: Rewriter) -> None:
        self._plan = plan
        self._scopes = plan.scopes
        self._graph = plan.scopes.graph
        self._rewriter = rewriter
        self._position = {node: index for index, node in enumerate(self._graph.ops)}
        self._names = Names([node.name for node in self._graph.ops])
        self._metadata = {
            cluster_tag(node.attrs): scope
            for node, scope in plan.scopes.of.items()
            if node.kind == tf.METADATA
        }
        self._items: dict[Frame, tuple[list[_Item], list[_Item], list[_Item]]] = {
            frame: ([], [], []) for frame in (plan.scopes.root, *plan.scopes.frames.values())
        }
        self._waits: dict[Operation, list[Operation]] = {}
        """What each node follows, through data or control."""
        self._controls: dict[Operation, list[Operation]] = {}
        """Those of them that no data edge will imply."""
        self._data_waits: dict[Operation, list[Operation]] = {}
        """For each Merge, those that its data inputs follow."""
        self._holders: dict[Operation, Operation] = {}
        """The loop that each node has gone into."""
        self._forwarded: dict[Value, Value] = {}
        self._choices: dict[Operation, dict[int, int]] = {}
        """For each choice, the branch of each operand that can be live."""
        self._awaited: set[Frame] = set()
        self._made: list[Operation] = []
        self._graphs: list[Block] = []

    def run(self) -> list[tuple[Operation, Value]]:
        """Returns each FakeParam that it has made, with the value that it stands in for."""
        plan, graph = self._plan, self._graph
        fetch = graph.terminator
        routing = {op: None for op in plan.scopes.of if self._goes(op)}
        exact = [
            (user, [each.type for each in user.operands])
            for user in {user: None for op in routing for x in op.results for user in x.users}
            if user.kind == executor.YIELD or not user.kind.startswith(("tf.", executor.PREFIX))
        ]
        for node in graph.ops:
            self._note(node, routing)
        for node in fetch.controls:  # A loop may have no Exit, and still be waited for.
            if node in routing and (frame := plan.scopes.of[node].frame).parent:
                self._awaited.add(frame)
        replace_values(self._forwarded)
        for node, scope in plan.scopes.of.items():
            if node not in routing:
                self._add(node, scope)
        frames = [each for each in plan.scopes.frames.values() if not plan.is_left(each)]
        for frame in sorted(frames, key=lambda each: -each.depth):
            self._build_loop(frame)
        nodes = self._nest(self._items[plan.scopes.root][HEADER], is_top=True)
        for node in (*routing, *self._choices):
            for op in node.walk():
                op.set_operands([])
        graph.set_ops([*nodes, fetch])
        for user, types in exact:
            pairs = zip(user.operands, types, strict=True)
            builder = Builder.before(user)
            user.set_operands([x if x.type is t else tf.cast(builder, x, t) for x, t in pairs])
        crossings = nesting.Crossings(graph, self._graphs)
        crossings.export_values()
        crossings.order(self._controls)
        crossings.read_references(self._made)
        for each in self._graphs:
            nesting.refit(each)
            nesting.await_leaves(each)
        for each in (*self._graphs, graph):
            sort_graph(each)
            each.insert(next(op for op in each.ops if op.kind == executor.FETCH))
        return crossings.fakes

    def _goes(self, node: Operation) -> bool:
        return self._plan.only_routes(node) and not self._plan.is_left(node)

    def _note(self, node: Operation, routing: dict[Operation, None]) -> None:
        """Records the node's edges, before its operands change."""
        if node in routing:
            if is_switch(node) or node.kind in (executor.ENTER, executor.LOOP_COND):
                given = self._resolved(node.operands[0])
                self._forwarded.update(dict.fromkeys(node.results, given))
            is_dead = node in self._scopes.dead
            reason = "it never runs" if is_dead else "a structured branch or loop does its work"
            self._rewriter.decide(node, "removed", reason)
            return
        if node.kind == executor.MERGE:
            sources = [each.op for each in node.operands if each.op and each.op in self._position]
            self._data_waits[node] = [x for each in sources for x in self._through(each)]
        waits: dict[Operation, None] = {}
        controls: dict[Operation, None] = {}
        explicit = set(node.controls)
        for each in predecessors(node):
            behind = dict.fromkeys(self._through(each))
            waits.update(behind)
            if each in routing or each in explicit:
                controls.update(behind)
        for value in node.operands:
            if (source := self._resolved(value).op) and source not in explicit:
                controls.pop(source, None)
        self._waits[node], self._controls[node] = list(waits), list(controls)

    def _through(self, node: Operation) -> list[Operation]:
        return self._plan.waits[node] if self._goes(node) else [node]

    def _resolved(self, value: Value) -> Value:
        return self._forwarded.get(value, value)

    def _add(self, node: Operation, scope: Scope) -> None:
        position, construct = self._position[node], self._plan.construct(node)
        if self._plan.is_left(node):
            self._items[self._scopes.root][HEADER].append(_Item(node, (), position, construct))
            return
        items = self._items[scope.frame][scope.part]
        if node.kind == executor.MERGE:
            items += self._split_merge(node, scope)
        elif node.kind == executor.EXIT:
            _become(node, tf.IDENTITY)
        elif node.kind == executor.CONTROL_TRIGGER:
            _become(node, tf.NO_OP)
        items.append(_Item(node, scope.branches, position, construct))

    def _split_merge(self, merge: Operation, scope: Scope) -> list[_Item]:
        """The Merge keeps its name, as an Identity of what the If returns."""
        value, index = merge.results
        position, construct = self._position[merge], self._plan.construct(merge)
        predicate = self._scopes.predicates.get(merge)
        given, is_indexed = executor.data_operands(merge), bool(index.users)
        if predicate is None:
            items = []
            (number,) = self._scopes.merged[merge]
            given = [given[number]]
            if is_indexed:
                constant = self._constant(number, merge)
                constant.set_results([index])
                items.append(_Item(constant, scope.branches, position, construct))
        else:
            types = [value.type, index.type] if is_indexed else [value.type]
            choice = Operation(executor.MERGE, given, types, merge.attrs, merge.name)
            choice.derive_from(merge)
            self._choices[choice] = self._scopes.merged[merge]
            own = [x for each in merge.controls for x in self._through(each)]
            self._waits[choice] = self._data_waits[merge]
            self._waits[merge], self._controls[merge] = [*own, choice], own
            given = [choice.results[0]]
            if is_indexed:
                choice.set_results([choice.results[0], index])
            items = [
                _Item(choice, (*scope.branches, (predicate, _ALL_BRANCHES)), position, construct)
            ]
        merge.set_operands(given)
        merge.set_results([value])
        _become(merge, tf.IDENTITY)
        return items

    def _constant(self, number: int, source: Operation) -> Operation:
        attrs = {**nesting.placement(source), "value": dense([number], _INDEX)}
        return self._new(tf.CONST, [], [_INDEX], attrs, source, f"{source.name}/index")

    def _new(
        self,
        kind: str,
        operands: Sequence[Value],
        types: Sequence[Type],
        attrs: dict[str, Attr],
        source: Operation,
        name: str,
    ) -> Operation:
        op = Operation(kind, list(operands), types, attrs_of(attrs), self._names.claim(name))
        op.derive_from(source)
        return op

    def _nest(self, items: list[_Item], is_top: bool = False) -> list[Operation]:
        """The nodes of one graph: those that need no further condition, and Ifs for the others."""
        if not any(item.branches for item in items):
            return [item.node for item in sorted(items, key=_position)]
        numbers = {item.node: number for number, item in enumerate(items)}
        followers: list[list[int]] = [[] for _ in items]
        for number, item in enumerate(items):
            for each in self._waits.get(item.node, ()):
                while each not in numbers and each in self._holders:
                    each = self._holders[each]
                if numbers.get(each, number) != number:
                    followers[numbers[each]].append(number)
        lanes = [self._lane(item, is_top) if item.branches else None for item in items]
        # Going backwards keeps the constants of a gradient's branch out of the forward one.
        priorities = [(bool(item.branches), -item.position) for item in items]
        placed = []
        for group in list_schedule(Dag(followers), priorities, lanes)[::-1]:
            members, lane = [items[number] for number in group], lanes[group[0]]
            nodes = self._build_branch(members, lane[0], lane[1]) if lane else [members[0].node]
            placed += [(max(map(_position, members)) - bool(lane) / 2, node) for node in nodes]
        return [node for _, node in sorted(placed, key=lambda each: each[0])]

    def _lane(self, item: _Item, is_top: bool) -> tuple[Predicate, str, Hashable]:
        """Items of one lane may share an If. That is in their cluster, unless it holds it."""
        predicate, tag = item.branches[0][0], cluster_tag(item.node.attrs)
        metadata = self._metadata.get(tag)
        is_held = metadata is not None and any(each is predicate for each, _ in metadata.guard)
        return predicate, "" if is_held else tag, item.construct if is_top else None

    def _build_branch(self, items: list[_Item], predicate: Predicate, tag: str) -> list[Operation]:
        last = max(items, key=_position).node
        selector = self._resolved(predicate.value)
        attrs = _shared_placement([item.node for item in items], tag)
        scope = last.origin.rpartition("/")[0] if last in self._choices else ""
        scope = scope or predicate.switch.origin.rpartition("/")[0]
        is_if = predicate.switch.kind == executor.SWITCH
        name = scope or ("If" if is_if else "Case")
        source = last if last in self._choices else predicate.switch
        kind = tf.IF_REGION if is_if else tf.CASE_REGION
        holder = self._new(kind, [selector], (), _holder_attrs(attrs, tag), source, name)
        nodes = [holder]
        if is_if and selector.type is not PREDICATE:
            nodes.insert(0, self._to_bool(selector, attrs, holder))
            holder.set_operands(list(nodes[0].results))
        inside: list[list[_Item]] = [[] for _ in range(predicate.branches)]
        yielded: list[list[Value]] = [[] for _ in inside]
        chosen: list[Value] = []
        for item in items:
            node, branch = item.node, item.branches[0][1]
            if branch != _ALL_BRANCHES:
                inside[branch].append(item._replace(branches=item.branches[1:]))
                continue
            for number, branch in self._choices[node].items():
                yielded[branch].append(node.operands[number])
                if len(node.results) > 1:
                    index = self._constant(number, node)
                    inside[branch].append(_Item(index, (), item.position, item.construct))
                    yielded[branch].append(index.result)
            self._controls.setdefault(holder, []).extend(self._waits[node])
            chosen += node.results
        for branch in (1, 0) if is_if else range(predicate.branches):
            graph = nesting.add_region(holder, self._nest(inside[branch]), yielded[branch])
            self._graphs.append(graph)
        holder.set_results(chosen)
        self._made.append(holder)
        return nodes

    def _to_bool(self, value: Value, attrs: dict[str, Attr], holder: Operation) -> Operation:
        return self._new(TO_BOOL, [value], [PREDICATE], attrs, holder, f"{holder.name}/ToBool")

    def _build_loop(self, frame: Frame) -> None:
        assert frame.parent is not None and frame.condition is not None
        header, body, after = self._items[frame]
        test = frame.condition.value.op
        assert test is not None
        merges = [node for node in frame.nodes if is_loop_merge(node)]
        first: list[Value] = []
        later: list[Value] = []
        for merge in merges:
            (back,) = [x.op for x in merge.operands if x.op and x.op.kind == executor.SOURCE]
            later.append(next(iter(back.results[1].users)).operands[1])
            first += [value for value in merge.operands if value.op is not back]
        tag = cluster_tag(test.attrs)
        metadata = self._metadata.get(tag)
        tag = "" if metadata and metadata.frame.depth >= frame.depth else tag
        placement = _shared_placement([test, *[item.node for item in header + body]], tag)
        attrs = _holder_attrs(placement, tag)
        attrs["parallel_iterations"] = frame.nodes[0].attrs.get("parallel_iterations", 10)
        if not tag:  # XLA allows no shape to change.
            attrs["shape_invariant"] = UNIT
        name = frame.name.removesuffix("while_context").rstrip("/") or "While"
        types = [merge.results[0].type for merge in merges]
        loop = self._new(tf.WHILE_REGION, first, types, attrs, test, name)
        nodes, verdict = self._nest(header), test.operands[0]
        if verdict.type is not PREDICATE:
            nodes.append(self._to_bool(verdict, placement, loop))
            verdict = nodes[-1].result
        graphs = [
            nesting.add_region(loop, nodes, [verdict]),
            nesting.add_region(loop, self._nest(body), later),
        ]
        self._graphs += graphs
        variables = [merge.results[0] for merge in merges]
        tested, stepped = (
            {
                x: region.add_argument(x.type, op.name)
                for x, op in zip(variables, merges, strict=True)
            }
            for region in loop.regions
        )
        values: dict[Value, Value] = {**stepped}
        copies = _copies(captured_values(loop.regions[1]), graphs[0], values)
        graphs[1].extend(copies, graphs[1].first)
        replace_inside(graphs[1], values)
        exits = frame.exits
        users = [each for node in (*[x.node for x in after], *exits) for each in node.walk()]
        results = dict(zip(variables, loop.results, strict=True))
        copies = _copies([each for op in users for each in op.operands], graphs[0], results)
        for op in users:
            op.set_operands([results.get(each, each) for each in op.operands])
        replace_inside(graphs[0], tested)

        awaited = [x for op in frame.nodes for x in self._plan.waits[op]]
        awaited += [x for item in header + body for x in self._waits.get(item.node, ())]
        awaited = [x for x in dict.fromkeys(awaited) if self._is_outside(x, frame)]
        given = {each.op for each in loop.operands + captured_values(*loop.regions)}
        self._waits[loop] = awaited
        self._controls[loop] = [each for each in awaited if each not in given]
        self._holders.update(dict.fromkeys([item.node for item in header + body], loop))
        followers = [*copies, *[item.node for item in after], *exits]
        for node in followers:
            inputs = [each.op for each in node.operands if each.op]
            self._waits[node] = [*self._waits.get(node, ()), *inputs, loop]
            if loop not in inputs:
                self._controls.setdefault(node, []).append(loop)
        outer = Scope(frame.parent, frame.guard)
        position = max(self._position[node] for node in frame.nodes)
        item = _Item(loop, outer.branches, position, self._plan.construct(frame))
        self._items[frame.parent][outer.part].extend(
            [item, *[item._replace(node=op) for op in followers[: len(followers) - len(exits)]]]
        )
        self._made.append(loop)
        if frame in self._awaited:
            self._controls[self._graph.terminator].append(loop)

    def _is_outside(self, node: Operation, frame: Frame) -> bool:
        scope = self._scopes.of.get(node)
        return scope is not None and scope.frame.depth < frame.depth


def _copies(used: Sequence[Value], header: Block, values: dict[Value, Value]) -> list[Operation]:
    """Detached copies of the nodes of a loop's condition that compute the used values."""

    def sources(given: Sequence[Value]) -> list[Operation]:
        return [each.op for each in given if each.op and each.op.block is header]

    needed = reachable(sources(used), lambda op: sources(inputs_of(op)))
    return [clone(op, values) for op in header.ops if op in needed]


def _position(item: _Item) -> int:
    return item.position


def _become(node: Operation, kind: str) -> None:
    node.set_kind(kind)
    node.attrs = attrs_of(nesting.placement(node))


def _shared_placement(nodes: Sequence[Operation], tag: str) -> dict[str, Attr]:
    """The tags of the first node, if it has `tag`, and what else all agree on."""
    found = {key: x for key, x in nesting.placement(nodes[0]).items() if tag or key == tf.DEVICE}
    for key in (tf.DEVICE, tf.OUTSIDE_TAG):
        if key in found and any(node.attrs.get(key) != found[key] for node in nodes):
            del found[key]
    return found


def _holder_attrs(placement: dict[str, Attr], tag: str) -> dict[str, Attr]:
    """On the host, TensorFlow must lower it again, so that its ops may be on several devices."""
    lowered: dict[str, Attr] = {} if tag else {"_lower_using_switch_merge": True}
    return {**placement, **lowered, "is_stateless": False}
