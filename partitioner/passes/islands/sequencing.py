"""Turns the listing order of ops into control edges."""

from collections.abc import Sequence

from partitioner.analysis.dependences import Branches, ControlEdges
from partitioner.analysis.effects import EffectAnalysis
from partitioner.ir import Operation
from partitioner.rewrite.graphs import new_no_op


class Sequencer:
    """Collects `nodes`: the ops that it is given, and any NoOps that bundle their edges."""

    def __init__(self, analysis: EffectAnalysis, source: Operation) -> None:
        self.nodes: list[Operation] = []
        self._analysis = analysis
        self._source = source
        self._edges = ControlEdges(self.join)
        self._branches: Branches | None = None
        self._position: dict[Operation, int] = {}

    def enter(self, branches: Branches) -> None:
        if branches is not self._branches:
            self._branches = branches
            self._edges.enter(branches)

    def add(self, op: Operation) -> None:
        """Gives the op, as its only control inputs, those that its effects need."""
        accesses = self._analysis.accesses(op)
        op.controls = self._sorted(self._edges.add(op, accesses)) if accesses else ()
        self._append(op)

    def join(self, ops: Sequence[Operation]) -> Operation:
        return self._append(new_no_op(self._sorted(ops), self._source))

    def last_effects(self, end: Operation) -> list[Operation]:
        return self._sorted(self._edges.finish(end))

    def _append(self, op: Operation) -> Operation:
        self._position[op] = len(self.nodes)
        self.nodes.append(op)
        return op

    def _sorted(self, ops: Sequence[Operation]) -> list[Operation]:
        return sorted(set(ops), key=self._position.__getitem__)
