"""Marks what a function needs, from its results and effects backwards, and sweeps the rest."""

from partitioner.analysis.effects import EffectAnalysis
from partitioner.dialects import executor, tf
from partitioner.ir import Block, Function, Operation, Value
from partitioner.ops import Effect, effect_of, flow, traits
from partitioner.rewrite.regions import keep_results
from partitioner.rewrite.rewriter import Rewriter


class Liveness:
    """A value that only feeds itself around a loop is dead, since nothing marks it."""

    def __init__(
        self, function: Function, named: set[Operation], effects: EffectAnalysis, has_checks: bool
    ) -> None:
        self._effects = effects
        self._has_checks = has_checks
        self._roots: dict[str, bool] = {}
        self._ops: set[Operation] = {function}
        self._carried: set[Value] = set()
        """The live results and arguments of branches and loops."""
        self._pending: list[Operation] = list(named)
        for block in function.body.blocks():
            self._pending.extend([op for op in block.ops[:-1] if self._is_root(op)])
        self._pending.append(function.body.terminator)
        while self._pending:
            op = self._pending.pop()
            if op not in self._ops:
                self._mark(op)

    def _is_root(self, op: Operation) -> bool:
        is_root = self._roots.get(op.kind)
        if is_root is None:
            is_root = self._roots[op.kind] = _always_stays(op.kind)
        if is_root or op.kind in traits.TRANSPARENT:
            return is_root
        if op.kind in traits.CALLER and self._has_checks:
            return True
        if op.regions or (not op.results and effect_of(op.kind) is Effect.UNREGISTERED):
            return True
        return not self._effects.only_reads(op)

    def _mark(self, op: Operation) -> None:
        self._ops.add(op)
        self._pending.extend(op.controls)
        parent = op.block.parent
        if parent is not None and parent not in self._ops:
            self._pending.append(parent)
        if op.kind == tf.WHILE_REGION:
            self._need(op.body.terminator.operands[:1])
            return
        self._need(op.operands)
        if op.kind not in traits.CONTROL_REGIONS:
            self._pending.extend([each.last for each in op.regions if each.last is not None])

    def _need(self, values: list[Value]) -> None:
        pending = list(values)
        while pending:
            value = pending.pop()
            op = value.op or value.block.parent
            if op is None:
                continue
            if op not in self._ops:
                self._pending.append(op)
            if op.kind in traits.CONTROL_REGIONS:
                result = op.results[value.index]
                if result not in self._carried:
                    self._carried.add(result)
                    pending.extend(flow.incoming(result) or [])

    def sweep(self, block: Block, rewriter: Rewriter) -> None:
        for op in block.ops[-2::-1]:
            if op not in self._ops:
                rewriter.erase(op, "nothing uses its results, and it changes nothing", stand_ins=())
            elif op.regions:
                if op.kind in traits.CONTROL_REGIONS:
                    keep_results(op, [each.index for each in op.results if each in self._carried])
                for region in op.regions:
                    self.sweep(region, rewriter)


def _always_stays(kind: str) -> bool:
    if kind.startswith(executor.PREFIX):
        return kind not in traits.TRANSPARENT
    return kind in traits.MUST_RUN or kind in traits.GUIDES_PASSES or kind in traits.BOUNDARY_MARKER
