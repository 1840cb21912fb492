"""The span in which graphs become lists of ops and nothing else happens, as `flatten` begins."""

from collections.abc import Sequence

from partitioner.check import coverage
from partitioner.check.compare import Comparison, Difference
from partitioner.check.graphs import broken_edge, control_edges
from partitioner.check.semantics import SemanticsTable
from partitioner.check.span import Span
from partitioner.dialects import executor, tf
from partitioner.ir import Attrs, Module, Operation, Value

_WRAPPERS = (executor.GRAPH, executor.ISLAND)
_STRUCTURE = frozenset({*_WRAPPERS, executor.FETCH, executor.YIELD})

Row = tuple[str, Attrs, list[Value], Operation | None]
"""An op's kind, attributes and operands, and the op that holds it."""


class DissolvingSpan(Span):
    """The same ops must take the same values, in an order that the edges allowed."""

    def __init__(
        self, module: Module, passes: Sequence[str], table: SemanticsTable, previous: Span | None
    ) -> None:
        super().__init__(module, passes, table, previous)
        self._rows = _rows(module)
        self._controls = control_edges(module)
        self._by_edges = {
            graph.parent
            for graph in module.body.find(executor.GRAPH)
            if len(graph.block.ops) == 2 and graph.body.may_hold([tf.METADATA])
            if all(len(op.body.ops) == 2 for op in graph.body.ops if op.kind == executor.ISLAND)
        }
        """The holders of the blocks whose whole order is in `_controls`."""

    @staticmethod
    def starts_at(passes: Sequence[str], module: Module) -> bool:
        return passes[0] == coverage.DISSOLVING and not module.body.may_hold(
            executor.V1_CONTROL_FLOW
        )

    def admits(self, name: str, module: Module) -> bool:
        return False

    def compare_with(self, module: Module) -> Comparison:
        old, new = self._rows, _rows(module)
        if old != new:
            op = next(op for op in (*old, *new) if old.get(op) != new.get(op))
            return _differs(f"{op.label} is not the op that it was.", [op])
        for controls in self._controls:
            if edge := broken_edge(controls):
                return _differs(f"{edge[1].label} no longer waits for {edge[0].label}.", [*edge])
        position = {op: index for index, op in enumerate(old)}
        last: dict[Operation | None, int] = {}
        for op, (_, _, _, holder) in new.items():
            if position[op] < last.get(holder, -1) and holder not in self._by_edges:
                return Comparison(reason=f"{op.label} has moved where edges are not all the order")
            last[holder] = position[op]
        return Comparison()


def _differs(message: str, ops: list[Operation]) -> Comparison:
    return Comparison([Difference("effect-differs", message, ops)])


def _rows(module: Module) -> dict[Operation, Row]:
    """In the order of the listing, with graphs and islands opened."""
    rows: dict[Operation, Row] = {}
    for op in module.body.walk():
        if op.kind not in _STRUCTURE:
            holder = op.parent
            while holder is not None and holder.kind in _WRAPPERS:
                holder = holder.parent
            rows[op] = op.kind, op.attrs, [_source(each) for each in op.operands], holder
    return rows


def _source(value: Value) -> Value:
    while value.op is not None and value.op.kind in _WRAPPERS:
        value = value.op.body.terminator.operands[value.index]
    return value
