"""Finds the branches and loops that replicas may take differently."""

from collections.abc import Iterator

from partitioner.analysis.aliases import ANY, Variable
from partitioner.analysis.dataflow import reachable
from partitioner.analysis.effects import EffectAnalysis
from partitioner.dialects import tf
from partitioner.ir import Operation, Value
from partitioner.ops import calls, flow, traits

_BRANCHES = traits.IF | traits.CASE | {tf.IF_REGION, tf.CASE_REGION}
CONTROL_FLOW = _BRANCHES | traits.WHILE | {tf.WHILE_REGION}


def divergent_ops(replicate: Operation, effects: EffectAnalysis) -> list[Operation]:
    """The ops in a replicate whose choice of what to run may depend on the replica.

    It follows what differs between replicas forwards, and errs towards yes for functions.
    """
    if not replicate.body.find(*CONTROL_FLOW, *traits.CALL):
        return []
    return _Spread(replicate, effects).run()


class _Spread:
    def __init__(self, replicate: Operation, effects: EffectAnalysis) -> None:
        self._effects = effects
        self._replicate = replicate
        self._divergent: dict[Operation, None] = {}
        self._readers: dict[Variable, list[Operation]] = {}
        leaves = {op: effects.of(op) for op in replicate.body.walk() if not op.regions}
        for op, found in leaves.items():
            for variable in found.touches:
                self._readers.setdefault(variable, []).append(op)
        self._varying = [op for op, found in leaves.items() if found.varies]

    def run(self) -> list[Operation]:
        seeds: list[Value] = list(self._replicate.body.args)
        for op in self._varying:
            seeds += self._reach(op, is_choice=op.kind not in _BRANCHES)
        reachable(seeds, self._successors)
        return list(self._divergent)

    def _successors(self, value: Value) -> Iterator[Value]:
        for user in value.users:
            for index, operand in enumerate(user.operands):
                if operand is value:
                    yield from self._follow(user, index)

    def _follow(self, op: Operation, index: int) -> list[Value]:
        if op is self._replicate.body.terminator:
            return []
        if (forwarded := flow.outgoing(op, index)) is not None:
            return forwarded
        if op.kind in traits.TERMINATOR and op.parent is not None:
            return self._reach(op.parent, is_choice=True)  # Such as a loop's condition.
        return self._reach(op, is_choice=index == 0 or op.kind not in _BRANCHES)

    def _reach(self, op: Operation, is_choice: bool) -> list[Value]:
        """Something that the op takes differs, and so may all that it makes and writes."""
        if _sums_over_all(op):
            return []
        differing = list(op.results)
        if (is_choice and op.kind in CONTROL_FLOW) or self._calls_control_flow(op):
            self._divergent[op] = None
        writes = self._effects.of(op).writes
        for variable in list(self._readers) if ANY in writes else [ANY, *writes] if writes else ():
            for reader in self._readers.pop(variable, ()):
                differing += reader.results
                if reader.kind in traits.WHILE or self._calls_control_flow(reader):
                    self._divergent[reader] = None
        return differing

    def _calls_control_flow(self, op: Operation) -> bool:
        if op.kind not in traits.CALLER:
            return False
        callees = [self._effects.aliases.functions.get(name) for name in calls.callees_of(op)]
        kinds = (*CONTROL_FLOW, *traits.CALL)
        return any(callee is not None and callee.body.find(*kinds) for callee in callees)


def _sums_over_all(op: Operation) -> bool:
    """Whether the op gives all replicas one value, as a sum over a single group does."""
    return op.kind == "tf.CrossReplicaSum" and (op.operands[1].type.shape or (0,))[0] == 1
