"""Chooses the variables whose accesses may leave a cluster."""

from dataclasses import dataclass
from functools import reduce

from partitioner.analysis.access_index import AccessIndex
from partitioner.analysis.aliases import ANY, Variable
from partitioner.analysis.divergence import divergent_ops
from partitioner.analysis.effects import EffectAnalysis
from partitioner.dialects import device, executor, tf
from partitioner.ir import Operation, Type, Value
from partitioner.ir.types import DYNAMIC, common_type, shapes_agree, tensor_type, types_agree
from partitioner.passes.base import Context
from partitioner.passes.resources.lifting.usage import Summary, Usage, held_type


@dataclass(eq=False, slots=True)
class Carried:
    """A variable whose accesses are lifted."""

    handle: Value
    """The handle that lifted accesses use: one from outside the cluster, if there is one."""
    type: Type
    """A type for every value that the variable has, which control flow can pass along."""
    keeps_shape: bool = False
    """Whether every write has `validate_shape`, so that the one that remains may have it."""
    destroy: Operation | None = None
    """The op that ends a variable which lives only inside the cluster."""


Lifted = dict[Value, Carried]
"""For each handle whose accesses are lifted, its variable."""


@dataclass(eq=False, slots=True)
class _Candidate:
    """One variable, as one cluster uses it through all handles that are certainly its own."""

    handle: Value
    usage: Usage
    is_local: bool
    """Whether all those handles are made inside the cluster."""


def select(
    cluster: Operation, summary: Summary, effects: EffectAnalysis, context: Context
) -> Lifted:
    """Says why for each variable that is not chosen."""
    by_identity: dict[Variable, _Candidate] = {}
    candidates: dict[Value, _Candidate] = {}
    for handle, usage in summary.handles.items():
        is_local = cluster.body.defines(handle)
        fresh = _Candidate(handle, usage, is_local)
        known = candidates[handle] = by_identity.setdefault(effects.aliases.identity(handle), fresh)
        if known is not fresh:
            known.usage.absorb(usage)
            if known.is_local and not is_local:
                known.handle, known.is_local = handle, False

    touched = {each: effects.aliases.variables(each.handle) for each in by_identity.values()}
    accesses = AccessIndex()
    for candidate, variables in touched.items():
        accesses.record(candidate.usage.first, variables, False, owner=candidate)
        if write := candidate.usage.write or candidate.usage.obstacle:
            accesses.record(write, variables, True, owner=candidate)
    for op in summary.opaque_callers:
        found = effects.of(op)
        accesses.record(op, found.reads, False, owner=op)
        accesses.record(op, found.writes, True, owner=op)

    skippable = _skippable_writes(cluster, effects)
    chosen: dict[_Candidate, Carried] = {}
    for candidate, variables in touched.items():
        usage = candidate.usage
        reason = _obstacle(cluster, candidate)
        rival = accesses.first(variables, only_writes=not usage.write, other_than=[candidate])
        if not reason and rival:
            reason = f"{rival.label} may use the same variable through another handle"
        may_skip = usage.write and skippable and not candidate.is_local
        if not reason and may_skip and effects.aliases.is_shared(candidate.handle):
            # Lifted, a replica that skips the write would store the old value over another's.
            keys = skippable if ANY in variables else (ANY, *variables)
            if choices := [skippable[key] for key in keys if key in skippable]:
                choice = min(op.label for op in choices)
                reason = f"replicas share it, and {choice} may write it on only some of them"
        if reason:
            _explain(usage, reason, context)
        else:
            keeps_shape = not usage.has_unchecked_write
            chosen[candidate] = Carried(
                candidate.handle, _carried_type(candidate), keeps_shape, usage.destroy
            )
    return {handle: chosen[each] for handle, each in candidates.items() if each in chosen}


def _skippable_writes(cluster: Operation, effects: EffectAnalysis) -> dict[Variable, Operation]:
    """The variables that are written in control flow which replicas may take differently."""
    replicate = cluster.enclosing(device.REPLICATE)
    ops = divergent_ops(replicate, effects) if replicate else []
    inside = [op for op in ops if cluster.body.ancestor_of(op)]
    return {variable: op for op in inside for variable in effects.of(op).writes}


def _carried_type(candidate: _Candidate) -> Type:
    usage, held = candidate.usage, held_type(candidate.handle)
    types = [*usage.read_types, *usage.written_types]
    if not types:
        return held or candidate.handle.type
    if usage.first.kind != tf.ASSIGN and (usage.first.kind == tf.READ or not usage.shape_query):
        type = refined(common_type(types), held)
    else:  # A written value says nothing of the shape that the variable had before.
        type = held or tensor_type(types[0].element)
    # A write may resize the variable, whatever its handle declares.
    resized = [each for each in usage.written_types if not shapes_agree(each.shape, type.shape)]
    return common_type([type, *resized])


def refined(type: Type, other: Type | None) -> Type:
    """The type of a value that has both types."""
    if other is None or other is type or other.shape is None or not types_agree(type, other):
        return type
    known = type.shape or (DYNAMIC,) * len(other.shape)
    return tensor_type(type.element, [max(pair) for pair in zip(known, other.shape, strict=True)])


def _obstacle(cluster: Operation, candidate: _Candidate) -> str:
    """Why the variable's own accesses must stay, or ""."""
    usage = candidate.usage
    if executor.is_graph(cluster.block):
        return "the cluster is still a node of a tf_executor.graph"
    if usage.obstacle:
        return f"{usage.obstacle.label} needs the variable's handle"
    if usage.destroy and not candidate.is_local:
        return f"{usage.destroy.label} needs the variable's handle"
    if usage.own_handle_call:
        return f"a function that {usage.own_handle_call.label} runs makes a handle of its own"
    if candidate.is_local and not _is_scratch(cluster, candidate):
        return f"its handle, {candidate.handle.label}, is made inside the cluster"
    if usage.query and usage.is_nested:
        return f"{usage.query.label} shows that the variable may have no value to pass in"
    if usage.shape_query and usage.is_nested and not (usage.read_types or usage.written_types):
        return f"nothing says what dtype {usage.shape_query.label} would read"
    if len({each.dtype for each in (*usage.read_types, *usage.written_types)}) > 1:
        return "the variable is accessed with several dtypes"
    if usage.checked_write:
        exact = reduce(refined, usage.written_types)
        if not all(types_agree(each, exact) for each in usage.written_types):
            return f"{usage.checked_write.label} checks a shape that changes inside the cluster"
    return ""


def _is_scratch(cluster: Operation, candidate: _Candidate) -> bool:
    """Whether the variable is new on each run of the cluster, and starts with a plain write."""
    maker, first = candidate.handle.op, candidate.usage.first
    if maker is None or first.kind != tf.ASSIGN or first.block is not cluster.body:
        return False
    is_anonymous = maker.attrs.string("shared_name") == tf.ANONYMOUS_NAME
    return maker.kind == tf.VAR_HANDLE and is_anonymous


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
