"""Finds the branches and loops that replicas may take differently."""

from partitioner.analysis.aliases import ANY, Variable
from partitioner.analysis.effects import EffectAnalysis
from partitioner.dialects import device, tf
from partitioner.ir import Operation, Value
from partitioner.ops import calls, traits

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
        self._pending: list[Value] = list(replicate.body.args)
        self._differing: set[Value] = set()
        self._divergent: dict[Operation, None] = {}
        self._readers: dict[Variable, list[Operation]] = {}
        leaves = {op: effects.of(op) for op in replicate.body.walk() if not op.regions}
        for op, found in leaves.items():
            for variable in found.touches:
                self._readers.setdefault(variable, []).append(op)
        for op, found in leaves.items():
            if found.varies and not _sums_over_all(op):
                self._reach(op, is_choice=op.kind not in _BRANCHES)

    def run(self) -> list[Operation]:
        while self._pending:
            value = self._pending.pop()
            if value not in self._differing:
                self._differing.add(value)
                for user in value.users:
                    for index in [i for i, each in enumerate(user.operands) if each is value]:
                        self._follow(user, index)
        return list(self._divergent)

    def _follow(self, op: Operation, index: int) -> None:
        holder = op.parent
        if op.kind == tf.WHILE_REGION:
            self._carry(op, index)
        elif op.kind not in (tf.YIELD, device.RETURN) or holder is None:
            if not _sums_over_all(op):
                self._reach(op, is_choice=index == 0 or op.kind not in _BRANCHES)
        elif holder.kind == tf.WHILE_REGION:
            is_condition = op.block is holder.body
            if is_condition and index == 0:
                self._reach(holder, is_choice=True)
            else:
                self._carry(holder, index - is_condition)
        elif holder.kind == device.PARALLEL_EXECUTE:
            self._pending += holder.results
        elif holder.kind != device.REPLICATE:
            self._pending += holder.results[index : index + 1]

    def _carry(self, loop: Operation, index: int) -> None:
        self._pending += [loop.results[index], *[region.args[index] for region in loop.regions]]

    def _reach(self, op: Operation, is_choice: bool) -> None:
        """Something that the op takes differs, and so may all that it makes and writes."""
        self._pending += op.results
        if (is_choice and op.kind in CONTROL_FLOW) or self._calls_control_flow(op):
            self._divergent[op] = None
        writes = self._effects.of(op).writes
        for variable in list(self._readers) if ANY in writes else [ANY, *writes] if writes else ():
            for reader in self._readers.pop(variable, ()):
                self._pending += reader.results
                if reader.kind in traits.WHILE or self._calls_control_flow(reader):
                    self._divergent[reader] = None

    def _calls_control_flow(self, op: Operation) -> bool:
        if op.kind not in traits.CALLER:
            return False
        callees = [self._effects.aliases.functions.get(name) for name in calls.callees_of(op)]
        kinds = (*CONTROL_FLOW, *traits.CALL)
        return any(callee is not None and callee.body.find(*kinds) for callee in callees)


def _sums_over_all(op: Operation) -> bool:
    """Whether the op gives all replicas one value, as a sum over a single group does."""
    return op.kind == "tf.CrossReplicaSum" and (op.operands[1].type.shape or (0,))[0] == 1
