"""Replaces, erases and moves ops, and keeps their edges, decisions and analyses right."""

from collections.abc import Callable, Iterable, Sequence
from typing import Final

from partitioner.analysis.cache import Analyses
from partitioner.dialects import executor, tf
from partitioner.ir import Block, Builder, Operation, Value
from partitioner.rewrite.decisions import Action, Decision
from partitioner.rewrite.placing import placement

_WIDE: Final = 16
"""An op with more operands gets an index, so that replacing each of them stays linear."""


class Rewriter:
    """Each `reason` is a clause that could follow "because", and names nodes by their `label`.

    Uses change at once. Nodes of a graph keep no list of those that wait for them, so control edges
    to an erased node are redirected by `commit`, which the pass manager calls after each pass.
    """

    def __init__(self) -> None:
        self.analyses = Analyses()
        self.decisions: list[Decision] = []
        self.current_pass = ""
        self.listener: Callable[[Operation], None] | None = None
        """Is told of each op that is new, or whose operands or uses have changed."""
        self._stand_ins: dict[Operation, Sequence[Operation]] = {}
        """For each erased node, what those that waited for it must wait for."""
        self._graphs: dict[Block, None] = {}
        self._positions: dict[Operation, tuple[list[Value], dict[Value, list[int]]]] = {}

    def decide(self, op: Operation, action: Action, reason: str) -> None:
        """An empty reason records nothing: the op is a pass's own, or has been explained."""
        if reason:
            decision = Decision(
                op.origin, op.kind, action, reason, self.current_pass, op.source_location
            )
            self.decisions.append(decision)

    def replace_uses(self, old: Value, new: Value) -> None:
        """Gives `new` every use. A user that needs the exact type which it had gets a Cast."""
        for user in list(old.users) if old is not new else ():
            given = new
            if old.type is not new.type and tf.needs_exact_types(user):
                given = tf.cast(Builder.before(user, old.op), new, old.type)
            if len(user.operands) > _WIDE:
                self._replace_in_wide(user, old, given)
            else:
                user.set_operands([given if each is old else each for each in user.operands])
            if self.listener is not None:
                self.listener(user)

    def _replace_in_wide(self, user: Operation, old: Value, new: Value) -> None:
        operands, positions = self._positions.get(user, ([], {}))
        places = positions.pop(old, [])
        if operands is not user.operands or not places or operands[places[0]] is not old:
            operands, positions = list(user.operands), {}  # Others may hold the old list.
            for index, value in enumerate(operands):
                positions.setdefault(value, []).append(index)
            user.operands, places = operands, positions.pop(old)
            self._positions[user] = operands, positions
        for index in places:
            operands[index] = new
        positions.setdefault(new, []).extend(places)
        old.remove_user(user)
        new.add_user(user)

    def replace(
        self, op: Operation, values: Sequence[Value], reason: str, action: Action = "removed"
    ) -> None:
        """Erases the op, and gives its users these values. In a graph they take over its edges."""
        if executor.is_graph(op.block):
            providers = {value.op for value in values}
            if awaited := [each for each in awaited_by(op) if each not in providers]:
                for user in {user: None for result in op.results for user in result.users}:
                    node = op.block.ancestor_of(user)
                    assert node is not None
                    node.controls = list(dict.fromkeys([*node.controls, *awaited]))
        for old, new in zip(op.results, values, strict=True):
            self.replace_uses(old, new)
        self.erase(op, reason, action)

    def insert(self, ops: Sequence[Operation], anchor: Operation) -> None:
        """Puts new ops before `anchor`. Patterns get to see them and their users."""
        anchor.block.extend(ops, anchor)
        if self.listener is not None:
            for op in ops:
                self.listener(op)
                for user in [user for result in op.results for user in result.users]:
                    self.listener(user)

    def substitute(
        self, op: Operation, ops: list[Operation], outputs: list[Operation], reason: str
    ) -> None:
        """Puts detached ops in the place of `op`. Their `outputs` have adopted its results."""
        if executor.is_graph(op.block):
            _keep_waiting(op, ops, outputs)
        _keep_ancestor_waiting(op, ops)
        self.insert(ops, op)
        self.erase(op, reason, "rewritten", outputs[:1])

    def erase(
        self,
        op: Operation,
        reason: str = "",
        action: Action = "removed",
        stand_ins: Sequence[Operation] | None = None,
    ) -> None:
        """Nodes that waited for it wait for `stand_ins`, or else for all that it waited for."""
        self.decide(op, action, reason)
        if executor.is_graph(op.block):
            self.redirect(op, awaited_by(op) if stand_ins is None else stand_ins)
        if self.listener is None:
            op.erase()
            return
        used = [value.op for each in op.walk() for value in each.operands]
        op.erase()
        for defining_op in used:
            if defining_op is not None:
                self.listener(defining_op)

    def redirect(self, node: Operation, stand_ins: Sequence[Operation]) -> None:
        """Makes those that wait for a node wait for others. Call it before the node leaves."""
        self._stand_ins[node] = stand_ins
        self._graphs[node.block] = None

    def move_before(self, op: Operation, anchor: Operation, action: Action, reason: str) -> None:
        op.move_before(anchor)
        self.decide(op, action, reason)

    def move_after(
        self, ops: Sequence[Operation], anchor: Operation, action: Action, reason: str
    ) -> None:
        """The ops keep the order in which they are given."""
        for op in ops:
            op.move_after(anchor)
            self.decide(op, action, reason)
            anchor = op

    def commit(self) -> None:
        """Redirects the control edges, in one sweep of each graph that has lost nodes."""
        gone = self._stand_ins.keys()
        for graph in self._graphs:
            for node in graph.ops:
                if node.controls and not gone.isdisjoint(node.controls):
                    node.controls = self._resolve(node.controls)
        self._stand_ins, self._graphs, self._positions = {}, {}, {}

    def _resolve(self, controls: Iterable[Operation]) -> list[Operation]:
        seen: dict[Operation, None] = {}
        pending = list(controls)[::-1]
        while pending:
            op = pending.pop()
            if op not in seen:
                seen[op] = None
                pending.extend(self._stand_ins.get(op, ())[::-1])
        return [op for op in seen if op not in self._stand_ins]


def awaited_by(node: Operation) -> list[Operation]:
    """The nodes that a node waits for, through data or control."""
    inputs = [value.op for value in node.operands if value.op and may_wait(value.op, node.block)]
    return list(dict.fromkeys([*node.controls, *inputs]))


def may_wait(op: Operation, graph: Block) -> bool:
    """Whether the op is a node of the graph that is not always ready."""
    return op.block is graph and (op.kind != tf.CONST or bool(op.controls))


def _keep_waiting(node: Operation, ops: list[Operation], outputs: list[Operation]) -> None:
    """Gives the new nodes control inputs, so that each output waits for all that `node` did.

    An op that overwrites a variable may count on the node to come after the read of that variable.
    """
    graph = node.block
    sources = [value for value in node.operands if value.op and may_wait(value.op, graph)]
    gates: dict[Value, Operation] = {}

    def gate(value: Value) -> Operation:
        """A node to wait for that is live just when the value is."""
        assert value.op is not None
        if value.op.kind not in (executor.SWITCH, executor.SWITCH_N):
            return value.op
        if value not in gates:
            builder = Builder.before(node)
            gates[value] = builder.create(tf.IDENTITY, [value], [value.type], placement(node.attrs))
        return gates[value]

    # In a TF1 loop, only a control input puts a constant into the loop's frame.
    in_frames = executor.ENTER in graph.kinds
    awaited: dict[Operation | None, set[Operation]] = {}
    for op in ops:
        has = {each for value in op.operands for each in awaited.get(value.op, ())}
        has.update(value.op for value in op.operands if value.op)
        is_gated = op.kind != tf.CONST or in_frames or op in outputs
        controls = [each for each in node.controls if each not in has] if is_gated else []
        if op in outputs or (op.kind == tf.CONST and in_frames):
            missing = [value for value in sources if value.op not in has]
            controls += [gate(value) for value in missing]
            has.update(value.op for value in missing if value.op)
        op.controls = list(dict.fromkeys(controls)) or ()
        awaited[op] = has.union(controls)


def _keep_ancestor_waiting(op: Operation, ops: list[Operation]) -> None:
    """Makes an island, or another node around `op`, wait for the inputs that it no longer uses."""
    used = {value for each in ops for value in each.operands}
    for value in op.operands:
        defining_op, graph = value.op, value.block
        if value not in used and defining_op and graph is not op.block and executor.is_graph(graph):
            ancestor = graph.ancestor_of(op)
            if ancestor is not None and may_wait(defining_op, graph):
                ancestor.controls = list(dict.fromkeys([*ancestor.controls, defining_op]))
