"""Chooses the variables whose accesses may leave a cluster."""

from dataclasses import dataclass

from partitioner.analysis.aliases import ANY, Variable, Variables
from partitioner.analysis.effects import EffectAnalysis
from partitioner.dialects import executor, tf
from partitioner.ir import Operation, Type, Value
from partitioner.ir.types import common_type, tensor_type
from partitioner.passes.base import Context
from partitioner.passes.resources.lifting.usage import Summary, Usage, held_type


@dataclass(eq=False, slots=True)
class Candidate:
    """One variable, as one cluster uses it."""

    handle: Value
    """The handle that lifted accesses use: one from outside the cluster, if there is one."""
    usage: Usage
    is_local: bool
    """Whether all its handles are made inside the cluster."""

    @property
    def type(self) -> Type:
        """A type for every value that the variable has, which control flow can carry."""
        if not self.usage.written_types:
            return common_type(list(self.usage.read_types))
        return held_type(self.handle) or tensor_type(next(iter(self.usage.written_types)).element)


Lifted = dict[Value, Candidate]
"""For each handle whose accesses are lifted, its variable."""


def select(
    cluster: Operation, summary: Summary, effects: EffectAnalysis, context: Context
) -> Lifted:
    """Says why for each variable that is not chosen."""
    by_identity: dict[Variable, Candidate] = {}
    candidates: Lifted = {}
    for handle, usage in summary.handles.items():
        is_local = cluster.body.defines(handle)
        fresh = Candidate(handle, usage, is_local)
        known = candidates[handle] = by_identity.setdefault(effects.aliases.identity(handle), fresh)
        if known is not fresh:
            known.usage.absorb(usage)
            if known.is_local and not is_local:
                known.handle, known.is_local = handle, False

    touched = {each: effects.aliases.variables(each.handle) for each in by_identity.values()}
    rivals = _Rivals()
    for candidate, variables in touched.items():
        usage = candidate.usage
        rivals.add(candidate, variables, usage.first, usage.write or usage.obstacle)
    for op in summary.opaque_callers:
        found = effects.of(op)
        rivals.add(None, found.reads, op, None)
        rivals.add(None, found.writes, op, op)

    kept = set()
    for candidate, variables in touched.items():
        usage = candidate.usage
        reason = _obstacle(cluster, candidate)
        if not reason and (rival := rivals.find(candidate, variables)):
            reason = f"{rival.label} may use the same variable through another handle"
        if reason:
            kept.add(candidate)
            _explain(usage, reason, context)
    return {handle: each for handle, each in candidates.items() if each not in kept}


def _obstacle(cluster: Operation, candidate: Candidate) -> str:
    """Why the variable's own accesses must stay, or ""."""
    usage, held = candidate.usage, held_type(candidate.handle)
    if executor.is_graph(cluster.block):
        return "the cluster is still a node of a tf_executor.graph"
    if usage.obstacle:
        return f"{usage.obstacle.label} needs the variable's handle"
    if candidate.is_local and not _is_scratch(candidate):
        return f"its handle, {candidate.handle.label}, is made inside the cluster"
    if usage.query and usage.is_nested:
        return f"{usage.query.label} shows that the variable may have no value to pass in"
    if len({each.dtype for each in (*usage.read_types, *usage.written_types)}) > 1:
        return "the variable is accessed with several dtypes"
    if usage.checked_write and (usage.is_rewritten or usage.is_nested):
        is_fixed = held is not None and held.is_static and list(usage.written_types) == [held]
        if not is_fixed:
            return f"{usage.checked_write.label} checks a shape that may change inside the cluster"
    return ""


def _is_scratch(candidate: Candidate) -> bool:
    """Whether the variable is new on each run of the cluster, and starts with a plain write."""
    maker, first = candidate.handle.op, candidate.usage.first
    if maker is None or first.kind != tf.ASSIGN or first.block is not maker.block:
        return False
    is_anonymous = maker.attrs.string("shared_name") == tf.ANONYMOUS_NAME
    return maker.kind == tf.VAR_HANDLE and is_anonymous and not candidate.usage.is_nested


def _explain(usage: Usage, reason: str, context: Context) -> None:
    ops = [op for op in (usage.read, usage.write, usage.query) if op is not None]
    for op in ops:
        context.decide(op, "kept", reason)
    if ops:
        context.warn(
            "variable-not-lifted",
            f"The variable of {ops[0].label} is still accessed inside its cluster: {reason}.",
            "Give the cluster one handle for the variable, and only read and assign it there.",
            *ops,
        )


_Access = tuple[Candidate | None, Operation]


class _Rivals:
    """Finds an access through another handle that must keep its order with a variable's own."""

    def __init__(self) -> None:
        # Two accesses for each key are enough to find one that is another's. None is any key.
        self._users: dict[Variable | None, list[_Access]] = {}
        self._writers: dict[Variable | None, list[_Access]] = {}

    def add(
        self, owner: Candidate | None, variables: Variables, op: Operation, write: Operation | None
    ) -> None:
        for key in (*variables, None) if variables else ():
            for table, example in ((self._users, op), (self._writers, write)):
                if example is not None and len(table.setdefault(key, [])) < 2:
                    table[key].append((owner, example))

    def find(self, candidate: Candidate, variables: Variables) -> Operation | None:
        table = self._users if candidate.usage.write else self._writers
        keys = (None,) if ANY in variables else (ANY, *variables)
        found = [op for key in keys for owner, op in table.get(key, ()) if owner is not candidate]
        return min(found, key=lambda op: op.label, default=None)
