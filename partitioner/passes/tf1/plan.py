"""Decides which parts of a graph can become branches and loops, before anything changes."""

from collections.abc import Hashable, Iterator

from partitioner.analysis.dataflow import reachable
from partitioner.analysis.effects import PURE, EffectAnalysis
from partitioner.dialects import executor
from partitioner.dialects.cluster_tags import cluster_tag
from partitioner.dialects.op_table import op_info
from partitioner.ir import Block, Operation
from partitioner.ir.rewrite import inputs_of
from partitioner.ir.topological import predecessors
from partitioner.passes.tf1.cycles import strong_components
from partitioner.passes.tf1.scopes import (
    AFTER,
    BODY,
    HEADER,
    Frame,
    Scopes,
    is_loop_merge,
    is_switch,
)

_ROUTING = (executor.ENTER, executor.LOOP_COND, executor.SOURCE, executor.SINK)


class Plan:
    """A construct is a set of nodes that dead tensors or a frame connect. It is converted whole."""

    def __init__(self, graph: Block, effects: EffectAnalysis) -> None:
        self.scopes = scopes = Scopes(graph)
        self._effects = effects
        self._leaders: dict[Hashable, Hashable] = {}
        self.waits: dict[Operation, list[Operation]] = {}
        """For each node, those that it follows, seen through the nodes that only route."""
        for node in scopes.of:
            self.waits[node] = self._behind(node)
            self._connect(node)
            self._check_references(node)
        for frame in scopes.frames.values():
            self._check_loop(frame)
        if scopes.frames:
            self._check_cycles()
        self.problems: dict[Hashable, Operation] = {}
        """For each construct that must stay as it is, the first node that stands in the way."""
        for node in scopes.problems:
            self.problems.setdefault(self.construct(node), node)

    def construct(self, member: Hashable) -> Hashable:
        leaders = self._leaders
        while (leader := leaders.get(member, member)) != member:
            leaders[member] = leaders.get(leader, leader)
            member = leaders[member]
        return member

    def is_left(self, member: Operation | Frame) -> bool:
        return bool(self.problems) and self.construct(member) in self.problems

    def only_routes(self, node: Operation) -> bool:
        """Whether the node has no counterpart in the structured graph."""
        if node in self.scopes.dead:
            return True
        if node.kind == executor.CONTROL_TRIGGER:
            return self.scopes.of[node].frame.parent is not None
        return node.kind in _ROUTING or is_switch(node) or is_loop_merge(node)

    def _behind(self, node: Operation) -> list[Operation]:
        found: dict[Operation, None] = {}
        for each in predecessors(node):
            found.update(dict.fromkeys(self.waits[each] if self.only_routes(each) else [each]))
        return list(found)

    def _unite(self, left: Hashable, right: Hashable) -> None:
        self._leaders[self.construct(left)] = self.construct(right)

    def _connect(self, node: Operation) -> None:
        scopes = self.scopes
        if (frame := scopes.of[node].frame).parent:
            self._unite(node, frame)
        for each in predecessors(node):
            if is_switch(each) or each.kind == executor.SOURCE or not scopes.of[each].is_plain:
                self._unite(node, each)
        if is_switch(node):
            # The Switches of one tf.cond share a predicate, and the name scope of its copy.
            predicate, selector = scopes.predicates[node], node.operands[1]
            named = node if selector is predicate.value else selector.op or node
            self._unite(node, (predicate, named.origin.rpartition("/")[0], cluster_tag(node.attrs)))

    def _check_references(self, node: Operation) -> None:
        """A function takes and returns the value of a reference variable, never the variable."""
        if self.only_routes(node) and not is_loop_merge(node):
            return
        is_inside = not self.scopes.of[node].is_plain
        if is_inside and any(each.type.is_ref for each in inputs_of(node)):
            info = op_info(node.kind)
            is_known = info is not None or node.kind.startswith(executor.PREFIX)
            if not is_known or node.regions or (info and any(x.is_ref for x in info.inputs)):
                self.scopes.fail(node, "needs a reference variable, which no function can take")
        is_exit = node.kind in (executor.MERGE, executor.EXIT)
        if (is_inside or is_exit) and any(each.type.is_ref for each in node.results):
            self.scopes.fail(node, "gives a reference variable, which no function can return")

    def _check_loop(self, frame: Frame) -> None:
        scopes = self.scopes
        conditions = [node for node in frame.nodes if node.kind == executor.LOOP_COND]
        if len(conditions) != 1 or frame.condition is None:
            scopes.fail(frame.nodes[0], "enters a frame that no single LoopCond steers")
            return
        shared: list[Operation] = []
        for node in frame.nodes:
            scope = scopes.of[node]
            if problem := self._problem_in_loop(node):
                scopes.fail(node, problem)
            if any(each not in scope.guard for each in frame.guard) and (
                node is conditions[0] or not (self.only_routes(node) or self._is_pure(node))
            ):
                scopes.fail(node, "may run although an input of its loop is dead")
            if scope.part != HEADER and node not in scopes.dead:
                shared += self._header_inputs(node, frame)
        for node in reachable(shared, lambda op: self._header_inputs(op, frame)):
            if not self.only_routes(node) and (
                node.kind.startswith(executor.PREFIX)
                or scopes.of[node].branches
                or not self._is_pure(node)
            ):
                scopes.fail(node, "serves a loop's condition and its body, and cannot run twice")

    def _is_pure(self, node: Operation) -> bool:
        return self._effects.of(node) is PURE

    def _header_inputs(self, node: Operation, frame: Frame) -> Iterator[Operation]:
        if node.kind != executor.ENTER and not is_loop_merge(node):
            for value in inputs_of(node):
                scope = self.scopes.of.get(value.op) if value.op else None
                if value.op and scope and scope.frame is frame and scope.part == HEADER:
                    yield value.op

    def _problem_in_loop(self, node: Operation) -> str:
        scopes = self.scopes
        scope = scopes.of[node]
        if is_loop_merge(node):
            kinds = sorted(each.op.kind if each.op else "" for each in node.operands)
            if kinds != [executor.ENTER, executor.SOURCE] or node.results[1].users:
                return "is no plain choice between an Enter and a NextIteration"
            if any(each.op and each.op.attrs.flag("is_constant") for each in node.operands):
                return "takes a loop constant as its first value"
        elif any(map(_is_first_value, predecessors(node))):
            return "has an input only in the first iteration"
        elif any(each.kind == executor.SOURCE for each in node.controls):
            return "does not run in the first iteration"
        if node.kind == executor.SINK and (scope.part != BODY or scope.branches):
            return "does not get a value exactly once in each iteration"
        if scope.branches and (scope.part == AFTER or node.kind == executor.LOOP_COND):
            return "ends its loop only in a branch"
        if node.kind == executor.LOOP_COND and scope.part != HEADER:
            return "depends on its own verdict"
        if not self.only_routes(node) or node.kind in (executor.LOOP_COND, executor.SINK):
            awaited = [scopes.of[each] for each in self.waits[node]]
            if any(x.frame is scope.frame and x.part not in (HEADER, scope.part) for x in awaited):
                return "waits for a later part of its loop"
        return ""

    def _check_cycles(self) -> None:
        """A While starts once it has all its inputs, and a frame as soon as it has one."""
        edges: list[tuple[Operation | Frame, Operation | Frame]] = []
        for node, scope in self.scopes.of.items():
            for each in predecessors(node):
                source: Operation | Frame = each
                target: Operation | Frame = node
                left, right = self.scopes.of[each].frame, scope.frame
                while left is not right:
                    if left.depth > right.depth:
                        source, left = left, left.parent or left
                    else:
                        target, right = right, right.parent or right
                edges.append((source, target))
        for component in strong_components(edges):
            for member in component:
                if isinstance(member, Frame):
                    self.scopes.fail(member.nodes[0], "enters a loop that needs its own result")


def _is_first_value(node: Operation) -> bool:
    return node.kind == executor.ENTER and not node.attrs.flag("is_constant")
