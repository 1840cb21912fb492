"""Which effects of a sequence conflict, and whether a graph's edges put those in order."""

from typing import Final

from partitioner.ir import Block, Operation

READ: Final = 0
WRITE: Final = 1
FOLLOW: Final = 2
"""Comes after the state's readers, and leaves no trace."""

Lane = tuple[tuple[str, int], ...]
"""Each parallel group that an op is in, outermost first, with its branch."""
Demand = tuple[Operation, list[Operation], object]
"""An op, the ops that it must wait for, and the state on which they conflict."""

_FEW: Final = 8
_BATCH: Final = 8192
"""How many sources one sweep follows, each with a bit."""


class _History:
    __slots__ = ("readers", "writers")

    def __init__(self, writers: list[Operation], readers: list[Operation]) -> None:
        self.writers = writers
        self.readers = readers


class _Scope:
    __slots__ = ("branches", "own")

    def __init__(self) -> None:
        self.own: dict[object, _History] = {}
        self.branches: list[_Scope] = []


class Conflicts:
    """Takes accesses in order. Of all conflicting pairs, it keeps those that imply the others."""

    def __init__(self, raced: set[object]) -> None:
        """`raced` gains the states that one branch writes and another one touches."""
        self.demands: list[Demand] = []
        self._raced = raced
        self._lane: Lane = ()
        self._scopes = [_Scope()]

    def enter(self, lane: Lane) -> None:
        if lane == self._lane:
            return
        old, scopes, depth = self._lane, self._scopes, 0
        while depth < min(len(old), len(lane)) and old[depth] == lane[depth]:
            depth += 1
        for level in range(len(old) - 1, depth - 1, -1):
            scopes.pop()
            if level > depth or level >= len(lane) or lane[level][0] != old[level][0]:
                self._end_group(scopes[-1])
        for _ in lane[depth:]:
            scopes[-1].branches.append(_Scope())
            scopes.append(scopes[-1].branches[-1])
        self._lane = lane

    def _end_group(self, scope: _Scope) -> None:
        merged: dict[object, _History] = {}
        for branch in scope.branches:
            for state, history in branch.own.items():
                joint = merged.get(state)
                if joint is None:
                    merged[state] = _History(list(history.writers), list(history.readers))
                    continue
                if joint.writers or history.writers:
                    self._raced.add(state)
                joint.writers += history.writers
                joint.readers += history.readers
        for state, joint in merged.items():
            if joint.writers or state not in scope.own:
                scope.own[state] = joint
            else:
                scope.own[state].readers += joint.readers
        scope.branches = []

    def access(self, op: Operation, state: object, mode: int) -> None:
        scopes = self._scopes
        for depth in range(len(scopes) - 1, -1, -1):
            history = scopes[depth].own.get(state)
            if history is None:
                continue
            if history.readers and mode != READ:
                readers = history.readers
                self.demands.append((op, list(readers) if mode == FOLLOW else readers, state))
            if history.writers:
                self.demands.append((op, history.writers, state))
                break
        own = scopes[-1].own
        if mode == WRITE:
            own[state] = _History([op], [])
        elif mode == READ and state in own:
            own[state].readers.append(op)
        elif mode == READ:
            own[state] = _History([], [op])


class Paths:
    """The edges of a flat graph, whose nodes are listed after those that they wait for."""

    def __init__(self, graph: Block) -> None:
        self._nodes = graph.ops
        self._position = {op: index for index, op in enumerate(self._nodes)}
        self._inputs: dict[Operation, set[Operation | None]] = {}

    def not_awaited(self, ops: list[Operation]) -> Operation | None:
        """One of the ops from which no path leads to the fetch."""
        needed: set[Operation | None] = {self._nodes[-1]}
        for index in range(len(self._nodes) - 1, -1, -1):
            node = self._nodes[index]
            if node in needed:
                for control in node.controls:
                    needed.add(control)
                for value in node.operands:
                    needed.add(value.op)
        for op in ops:
            if op not in needed:
                return op
        return None

    def unmet(self, demands: list[Demand]) -> Demand | None:
        """A demand with the one source from which no path leads to its op."""
        indirect = [each for each in demands if not self._is_direct(each[0], each[1])]
        lists = {id(each[1]): each[1] for each in indirect}
        sources = sorted({self._position[op] for ops in lists.values() for op in ops})
        for start in range(0, len(sources), _BATCH):
            if found := self._sweep(sources[start : start + _BATCH], indirect):
                return found
        return None

    def _is_direct(self, op: Operation, sources: list[Operation]) -> bool:
        if len(sources) > _FEW:
            return False
        inputs = self._inputs.get(op)
        if inputs is None:
            inputs = self._inputs[op] = {value.op for value in op.operands}
            inputs.update(op.controls)
            inputs.add(op)
        return inputs.issuperset(sources)

    def _sweep(self, sources: list[int], demands: list[Demand]) -> Demand | None:
        bits = {self._nodes[position]: 1 << index for index, position in enumerate(sources)}
        reached: dict[Operation | None, int] = {}
        for node in self._nodes[sources[0] :]:
            mask = bits.get(node, 0)
            for control in node.controls:
                mask = _union(mask, reached.get(control, 0))
            for value in node.operands:
                mask = _union(mask, reached.get(value.op, 0))
            reached[node] = mask
        masks: dict[int, int] = {}
        for op, ops, state in demands:
            if id(ops) not in masks:
                masks[id(ops)] = sum([bits.get(each, 0) for each in set(ops)])
            if missing := masks[id(ops)] & ~reached.get(op, 0):
                return op, [self._nodes[sources[missing.bit_length() - 1]]], state
        return None


def _union(left: int, right: int) -> int:
    """Shares an operand where it can, since a mask is long."""
    return left | right if left and right and left != right else left or right
