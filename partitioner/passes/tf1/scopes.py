"""In which frame each node of a graph runs, and under which conditions it is not dead."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from partitioner.analysis.dataflow import reachable
from partitioner.dialects import executor, tf
from partitioner.ir import Block, Operation, Value
from partitioner.ir.core import MAX_NESTING
from partitioner.ir.rewrite import inputs_of

DEEPEST = MAX_NESTING // 4
"""Each level takes two regions, and a cluster needs some more."""
HEADER, BODY, AFTER = range(3)
"""The parts of a frame: what runs before LoopCond decides, if it is true, and if it is false."""


@dataclass(eq=False)
class Frame:
    """A loop. The root frame is the graph itself."""

    name: str = ""
    parent: "Frame | None" = None
    depth: int = 0
    nodes: list[Operation] = field(default_factory=list)
    """With its Enters, and without its Exits."""
    exits: list[Operation] = field(default_factory=list)
    condition: "Predicate | None" = None
    guard: "Guard" = ()
    """Under which all its Enters are live."""


@dataclass(eq=False)
class Predicate:
    """A value that Switches choose by. One without branches is a condition that has no value."""

    value: Value
    switch: Operation
    frame: Frame
    branches: int


Literal = tuple[Predicate, int]
Guard = tuple[Literal, ...]
"""A node is live if all of these branches are taken. Each follows those that its value needs."""


class Scope(NamedTuple):
    frame: Frame
    guard: Guard

    @property
    def is_plain(self) -> bool:
        return not (self.guard or self.frame.parent)

    @property
    def branches(self) -> Guard:
        """The conditionals that it is in, within its own frame."""
        frame = self.frame
        return tuple(x for x in self.guard if x[0].frame is frame and x[0] is not frame.condition)

    @property
    def part(self) -> int:
        taken = (branch for each, branch in self.guard if each is self.frame.condition)
        return {1: BODY, 0: AFTER, None: HEADER}[next(taken, None)]


def joined(guards: Iterable[Guard]) -> Guard:
    found: Guard = ()
    for guard in guards:
        if guard and guard is not found:
            new = [each for each in guard if each not in found]
            found = guard if len(found) + len(new) == len(guard) else (*found, *new)
    return found


def is_loop_merge(op: Operation) -> bool:
    return op.kind == executor.MERGE and any(
        each.op and each.op.kind == executor.SOURCE for each in op.operands
    )


def is_switch(op: Operation) -> bool:
    return op.kind in (executor.SWITCH, executor.SWITCH_N)


class Scopes:
    """One sweep over a graph. It changes nothing, and notes what has no structured form."""

    def __init__(self, graph: Block) -> None:
        self.graph = graph
        self.root = Frame()
        self.frames: dict[tuple[Frame, str], Frame] = {}
        self.of: dict[Operation, Scope] = {}
        self.predicates: dict[Operation, Predicate] = {}
        """What each Switch chooses by, and each Merge that ends a conditional."""
        self.merged: dict[Operation, dict[int, int]] = {}
        """For each Merge, the branch of each input that can be live, by the input's index."""
        self.dead: set[Operation] = set()
        """The nodes that need two branches of one conditional. A gradient in a branch has some."""
        self.problems: dict[Operation, str] = {}
        """A clause for each node that stands in the way."""
        self._plain = Scope(self.root, ())
        self._by_value: dict[tuple[Value, int], Predicate] = {}
        self._copied: dict[Value, Value] = {}
        """The value behind each chain of Identity ops."""
        self._origins: dict[Value, Value] = {}
        """The same, also through Switches and into frames."""
        self._used: dict[Value, set[int]] = {}
        for node in graph.ops[:-1]:
            scope = self.of[node] = self._visit(node)
            scope.frame.nodes.append(node)
        for node in self.of:
            if node.kind == executor.SOURCE:
                self._place_source(node)
        for value in graph.terminator.operands:
            if value.op and not self.of_value(value).is_plain:
                self.fail(value.op, "is fetched, and has a value only in a branch or an iteration")

    def fail(self, node: Operation, problem: str) -> None:
        self.problems.setdefault(node, f"{node.label} {problem}")

    def of_value(self, value: Value) -> Scope:
        op = value.op
        if op is None or op not in self.of:
            return self._plain
        scope = self.of[op]
        if is_switch(op):
            literal = (self.predicates[op], value.index)
            return Scope(scope.frame, joined([scope.guard, (literal,)]))
        return scope

    def _visit(self, node: Operation) -> Scope:
        kind = node.kind
        if kind == tf.IDENTITY and not node.operands[0].type.is_ref:
            self._copied[node.result] = self._copied.get(node.operands[0], node.operands[0])
        if is_switch(node) or kind == tf.IDENTITY or _is_loop_constant(node):
            given = node.operands[0]
            if not given.type.is_ref:
                self._origins.update(dict.fromkeys(node.results, self._origins.get(given, given)))
        values = [
            each
            for each in inputs_of(node)
            if not (
                each.op and each.op.kind == executor.SOURCE and kind.startswith(executor.PREFIX)
            )
        ]
        data = [self.of_value(each) for each in values]
        awaited = [self.of[each] for each in node.controls]
        frame = max((each.frame for each in (*data, *awaited)), key=_depth, default=self.root)
        if any(each.frame is not frame for each in data) or not all(
            each.frame is frame or _encloses(each.frame, frame) for each in awaited
        ):
            self.fail(node, "has inputs from different frames")
        if kind == executor.CONTROL_TRIGGER:
            return Scope(frame, ())
        if kind == executor.MERGE:
            return Scope(frame, self._merge(node, frame, [each.guard for each in data]))
        guard = joined([each.guard for each in (*data, *awaited)])
        if len(guard) + frame.depth > 2 * DEEPEST or len(guard) > DEEPEST:
            self.fail(node, "is nested too deeply")
            guard = guard[:DEEPEST]
        elif _is_contradiction(guard):
            self.dead.add(node)
            if kind in (executor.ENTER, executor.EXIT, executor.LOOP_COND, executor.SINK):
                self.fail(node, "needs two branches of one conditional, so it never runs")
        if is_switch(node):
            self.predicates[node] = self._settled(node, frame) or self._predicate(node, frame)
        elif kind == executor.ENTER:
            name = node.attrs.string("frame_name")
            frame = self.frames.setdefault((frame, name), Frame(name, frame, frame.depth + 1))
            frame.guard = joined([frame.guard, guard])
        elif kind == executor.EXIT:
            return self._exit(node, Scope(frame, guard))
        return Scope(frame, guard)

    def _settled(self, switch: Operation, frame: Frame) -> Predicate | None:
        """The gradient of a loop in a branch asks again, inside the loop, for that branch."""
        selector = switch.operands[1]
        origin = self._origins.get(selector, selector)
        for predicate, branch in frame.guard:
            is_same = self._origins.get(predicate.value, predicate.value) is origin
            is_same = is_same and predicate.branches == len(switch.results)
            if is_same and self._branches_used(self._copied.get(selector, selector)) <= {branch}:
                return predicate
        return None

    def _branches_used(self, selector: Value) -> set[int]:
        if selector not in self._used:
            copies = reachable(
                [selector], lambda x: [op.result for op in x.users if op.kind == tf.IDENTITY]
            )
            switches = [
                op for x in copies for op in x.users if is_switch(op) and op.operands[1] is x
            ]
            self._used[selector] = {x.index for op in switches for x in op.results if x.users}
        return self._used[selector]

    def _predicate(self, switch: Operation, frame: Frame) -> Predicate:
        value = self._copied.get(switch.operands[1], switch.operands[1])
        key = (value, len(switch.results))
        if key not in self._by_value:
            predicate = self._by_value[key] = Predicate(value, switch, frame, len(switch.results))
            if value.op and value.op.kind == executor.LOOP_COND and frame.parent:
                frame.condition = frame.condition or predicate
        return self._by_value[key]

    def _exit(self, node: Operation, inner: Scope) -> Scope:
        frame = inner.frame
        frame.exits.append(node)
        outer = tuple(each for each in inner.guard if each[0].frame is not frame)
        if frame.parent is None or inner.part != AFTER or inner.branches:
            self.fail(node, "does not leave a loop exactly when that ends")
            outer = self._unknown(node, frame.parent or frame, outer)
        return Scope(frame.parent or frame, outer)

    def _merge(self, node: Operation, frame: Frame, guards: list[Guard]) -> Guard:
        live = [index for index, guard in enumerate(guards) if not _is_contradiction(guard)]
        if guards and not live:
            self.dead.add(node)
            return guards[0]
        guards = [guards[index] for index in live]
        if len(guards) < 2:
            self.merged[node] = dict.fromkeys(live, 0)
            return joined(guards)
        common = tuple(each for each in guards[0] if all(each in other for other in guards))
        rests = [tuple(each for each in guard if each not in common) for guard in guards]
        if not _is_exhaustive(rests):
            self.fail(node, "may have no live input")
            return self._unknown(node, frame, common)
        predicates = {predicate for rest in rests for predicate, _ in rest}
        if len(predicates) == 1 and all(rests) and len(rests) == rests[0][0][0].branches:
            self.predicates[node] = predicates.pop()
            self.merged[node] = {index: rest[0][1] for index, rest in zip(live, rests, strict=True)}
        if node not in self.predicates or self.predicates[node] is frame.condition:
            self.fail(node, "does not take one input from each branch of one conditional")
        return common

    def _unknown(self, node: Operation, frame: Frame, guard: Guard) -> Guard:
        return (*guard[:DEEPEST], (Predicate(node.result, node, frame, 0), 0))

    def _place_source(self, source: Operation) -> None:
        """A NextIteration has no inputs, so only its Merge tells its frame."""
        users = list(source.result.users)
        if len(users) == 1 and users[0].kind == executor.MERGE and users[0] in self.of:
            self.of[source] = self.of[users[0]]
        else:
            self.fail(source, "does not lead to exactly one Merge")
        frame = self.of[source].frame
        (sink,) = source.results[1].users
        if not frame.parent or self.of[sink].frame is not frame:
            self.fail(source, "does not pass a value on within one loop")


def _is_loop_constant(op: Operation) -> bool:
    return op.kind == executor.ENTER and op.attrs.flag("is_constant")


def _depth(frame: Frame) -> int:
    return frame.depth


def _encloses(outer: Frame, inner: Frame) -> bool:
    while inner.parent and inner is not outer:
        inner = inner.parent
    return inner is outer


def _is_contradiction(guard: Guard) -> bool:
    return len(guard) > 1 and len({predicate for predicate, _ in guard}) < len(guard)


def _is_exhaustive(guards: Sequence[Guard]) -> bool:
    """Whether one of the guards certainly holds."""
    if not guards or not all(guards):
        return bool(guards)
    predicate = guards[0][0][0]
    by_branch: dict[int, list[Guard]] = {}
    for guard in guards:
        if guard[0][0] is predicate:
            by_branch.setdefault(guard[0][1], []).append(guard[1:])
    return len(by_branch) == predicate.branches and all(map(_is_exhaustive, by_branch.values()))
