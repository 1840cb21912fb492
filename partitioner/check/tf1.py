"""Runs a graph with TF1's control flow, by what its nodes mean.

A node behind a Switch runs only if that output is live, so its effects become choices. A frame is
one loop, whose variables are its Merge nodes.
"""

from collections.abc import Callable, Sequence

from partitioner.check import semantics
from partitioner.check.control_flow import Branch, loop_values, run_under, selector_of
from partitioner.check.machine import Machine
from partitioner.check.terms import Unmodelled
from partitioner.dialects import executor
from partitioner.ir import Operation, Value
from partitioner.ir.topological import inputs_first, predecessors

_SWITCHES = (executor.SWITCH, executor.SWITCH_N)
_DEEPEST = 20
KINDS = frozenset({*_SWITCHES, executor.MERGE, executor.ENTER, executor.CONTROL_TRIGGER})

Path = tuple[str, ...]
"""The names of the frames around a node."""
Guard = tuple[Branch, ...]


class DataflowGraph:
    def __init__(
        self,
        machine: Machine,
        ops: list[Operation],
        run_nodes: Callable[[list[Operation], "DataflowGraph"], None],
    ) -> None:
        self._machine = machine
        self._run_nodes = run_nodes
        self._paths = _frames(ops)
        self._position = {op: index for index, op in enumerate(ops)}
        self._members: dict[Path, list[Operation]] = {(): []}
        """The nodes of each frame, with those of the frames in it."""
        self._conditions: dict[Path, Operation] = {}
        for op in ops:
            path = self._paths[op]
            for length in range(len(path) + 1):
                self._members.setdefault(path[:length], []).append(op)
            if op.kind == executor.LOOP_COND and self._conditions.setdefault(path, op) is not op:
                raise Unmodelled(f"the frame of {op.label} has two conditions")
        if len(self._conditions) != len(self._members) - 1 or () in self._conditions:
            raise Unmodelled("a frame of TF1's control flow has no condition")
        self._guards: dict[Operation | Value, Guard] = {}

    def run(self) -> None:
        self._run_nodes(self._steps(()), self)

    def _step_of(self, op: Operation, path: Path) -> Operation:
        """Its LoopCond stands for all of a frame inside `path`."""
        own = self._paths[op]
        return op if len(own) <= len(path) else self._conditions[own[: len(path) + 1]]

    def _waits_for(self, step: Operation, path: Path) -> list[Operation]:
        own = self._paths[step]
        nodes = [step] if own == path else self._members[own]
        sources = [each for op in nodes for each in predecessors(op) if each in self._paths]
        steps = {self._step_of(e, path) for e in sources if self._paths[e][: len(path)] == path}
        return sorted(steps - {step}, key=self._position.__getitem__)

    def _steps(self, path: Path) -> list[Operation]:
        """In the order of the listing, with each inner frame where its condition stands."""
        roots = [op for op in self._members[path] if self._step_of(op, path) is op]
        return inputs_first(roots, lambda op: self._waits_for(op, path))

    def run_node(self, op: Operation) -> None:
        machine = self._machine
        if op.kind == executor.LOOP_COND:
            nodes = self._members[self._paths[op]]
            guard = self._guard_of([each for each in nodes if self._enters(each, op)])
            run_under(machine, guard, lambda: self._run_frame(op))
            self._guards.update(dict.fromkeys(nodes, guard))
            return
        if op.kind == executor.MERGE:
            self._merge(op)
            return
        guard = self._guards[op] = (
            () if op.kind == executor.CONTROL_TRIGGER else self._guard_of([op])
        )
        if op.kind in _SWITCHES:
            self._switch(op, guard)
        elif op.kind == executor.ISLAND:
            run_under(machine, guard, lambda: machine.run_ops(op.body.ops[:-1]))
        elif machine.table.of(op).role in (semantics.PURE, semantics.CONSTANT):
            machine.run_ops([op])
        elif op.kind != executor.CONTROL_TRIGGER:
            run_under(machine, guard, lambda: machine.run_ops([op]))

    def _enters(self, op: Operation, condition: Operation) -> bool:
        return op.kind == executor.ENTER and self._paths[op] == self._paths[condition]

    def _guard_of(self, ops: Sequence[Operation]) -> Guard:
        found: dict[Branch, None] = {}
        for op in ops:
            for value in op.operands:
                found.update(dict.fromkeys(self._live_if(value)))
            for source in predecessors(op):
                found.update(dict.fromkeys(self._guards.get(source, ())))
        return tuple(found)

    def _live_if(self, value: Value) -> Guard:
        guard = self._guards.get(value)
        return guard or (self._guards.get(value.op, ()) if value.op is not None else ())

    def _switch(self, op: Operation, guard: Guard) -> None:
        machine, count = self._machine, len(op.results)
        data, selector = machine.numbers(op.operands[:2])
        is_if = op.kind == executor.SWITCH
        selector = selector_of(machine.terms, selector) if is_if else selector
        machine.bind(op.results, [data] * count)
        for result in op.results:
            branch = (selector, 1 - result.index if is_if else result.index, count)
            self._guards[result] = tuple(dict.fromkeys([*guard, branch]))

    def _merge(self, op: Operation) -> None:
        machine, inputs = self._machine, executor.data_operands(op)
        guards = [self._live_if(each) for each in inputs]
        common = tuple(each for each in guards[0] if all(each in other for other in guards))
        own = [[each for each in guard if each not in common] for guard in guards]
        branches = [each[0] for each in own if len(each) == 1]
        selector, _, count = branches[0] if branches else (0, 0, 0)
        if len(inputs) != count or set(branches) != {(selector, at, count) for at in range(count)}:
            raise Unmodelled(f"{op.label} does not merge the branches of one conditional")
        order = sorted(range(count), key=branches.__getitem__)
        options = machine.numbers([inputs[each] for each in order])
        merged = machine.terms.branch_choice(selector, options)
        if op.results[0].type.is_resource:
            machine.memory.add_alias(merged, options)
        indexes = [machine.table.integer(each) for each in order]
        machine.bind(op.results, [merged, machine.terms.branch_choice(selector, indexes)])
        self._guards[op] = common

    def _run_frame(self, condition: Operation) -> None:
        machine, path = self._machine, self._paths[condition]
        steps = self._steps(path)
        own = [op for op in steps if self._paths[op] == path]
        switches = [
            op for op in own if op.kind == executor.SWITCH and op.operands[1].op is condition
        ]
        merges = [op for op in own if op.kind == executor.MERGE and _input(op, executor.SOURCE)]
        for op in own:
            self._guards[op] = ()
            if op.kind == executor.ENTER:
                machine.bind(op.results, machine.numbers(op.operands[:1]))
        in_body, behind = set(switches), set[Operation]()
        ended = {op.results[0] for op in switches}
        for op in steps:
            if self._paths[op] == path and not ended.isdisjoint(op.operands):
                behind.add(op)
                ended.update(op.results)
            elif not in_body.isdisjoint(self._waits_for(op, path)):
                in_body.add(op)
        plumbing = (executor.ENTER, executor.EXIT, executor.SOURCE, executor.SINK)
        skipped = {
            condition,
            *behind,
            *switches,
            *merges,
            *[op for op in own if op.kind in plumbing],
        }
        ends = [_back_edge(each) for each in merges]
        starts = [end[0] for end in ends]

        def part(index: int, arguments: Sequence[int]) -> list[int]:
            if index == 0:
                machine.bind([each.results[0] for each in merges], arguments)
            for op in switches if index else ():
                machine.bind(op.results[1:], machine.numbers(op.operands[:1]))
            nodes = [op for op in steps if op not in skipped and (op in in_body) == bool(index)]
            self._run_nodes(nodes, self)
            return machine.numbers([end[1] for end in ends] if index else condition.operands[:1])

        results = dict(zip(merges, loop_values(machine, condition, starts, part), strict=True))
        for op in switches:
            merge = op.operands[0].op
            if merge is not None and merge in results:
                machine.bind(op.results[:1], [results[merge]])
            elif op.results[0].users:
                raise Unmodelled(f"{op.label} ends its loop with no variable of it")
        for op in own:
            if op.kind == executor.EXIT:
                machine.bind(op.results, machine.numbers(op.operands[:1]))
            elif op in behind:
                self.run_node(op)


def _input(merge: Operation, kind: str) -> Value | None:
    return next((each for each in merge.operands if each.op and each.op.kind == kind), None)


def _back_edge(merge: Operation) -> tuple[Value, Value]:
    """A loop variable's first value and its next one."""
    first, source = _input(merge, executor.ENTER), _input(merge, executor.SOURCE)
    sinks = list(source.op.results[1].users) if source and source.op else []
    if first is None or len(sinks) != 1 or len(executor.data_operands(merge)) != 2:
        raise Unmodelled(f"{merge.label} is no variable of a loop")
    return first, sinks[0].operands[1]


def _frames(ops: list[Operation]) -> dict[Operation, Path]:
    """An Enter and an Exit count as inside their frame."""
    paths: dict[Operation, Path] = {}
    for op in ops:
        path: Path = ()
        for source in predecessors(op):
            outer = paths.get(source, ())
            path = max(path, outer[:-1] if source.kind == executor.EXIT else outer, key=len)
        paths[op] = (*path, op.attrs.string("frame_name")) if op.kind == executor.ENTER else path
        if len(paths[op]) > _DEEPEST:
            raise Unmodelled("its frames are too deeply nested")
        for value in op.operands:
            if value.op is not None and value.op.kind == executor.SOURCE:
                paths[value.op] = path
    return paths
