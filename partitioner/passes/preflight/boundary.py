"""Finds values that cannot get to a TPU or back: placeholders, strings, variants and handles."""

from collections.abc import Iterator

from partitioner.analysis.effects import EffectAnalysis
from partitioner.diagnostics import Finding, count, quote
from partitioner.dialects import device, tf
from partitioner.ir import Operation, SymbolTable, Value
from partitioner.ir.module import RETURN
from partitioner.ops import calls, traits
from partitioner.passes.preflight.survey import Cluster, Survey

CANNOT_CROSS = "cannot-cross"

_FORWARDERS = (tf.IDENTITY, tf.IDENTITY_N, tf.REPLICATED_INPUT)
_ENDS = (RETURN, tf.YIELD, device.RETURN)
_FIXES = {
    "string": "Tag the ops that make and use it with `_xla_outside_compilation`, or untag them.",
    "variant": "Pass a dense tensor instead: stack a TensorList, and unstack it on the other side.",
    "handle": "Make it and use it on one side, and pass its contents as a dense tensor.",
}


def live_placeholders(survey: Survey, analysis: EffectAnalysis) -> Iterator[Finding]:
    found: dict[Cluster, list[Operation]] = {}
    dead: set[Operation] = set()
    for op in survey.function.body.find(*traits.PLACEHOLDER):
        cluster = survey.cluster_of(op)
        if cluster is not None and (cluster in found or _is_live(op, analysis, dead)):
            found.setdefault(cluster, []).extend([op] if op.is_used else [])
    for cluster, ops in found.items():
        yield Finding(
            "placeholder-in-cluster",
            f"The cluster {quote(cluster.name)} holds {count(len(ops), 'placeholder')}, starting"
            f" with {ops[0].label}. Nothing can be fed inside a TPU computation.",
            "Make it outside the cluster, and pass it in as an input.",
            ops,
        )


def _is_live(start: Operation, analysis: EffectAnalysis, dead: set[Operation]) -> bool:
    """Whether a result or an effect needs the op. Not every block has been pruned."""
    pending, seen = [start], {start}
    while pending:
        for user in [user for result in pending.pop().results for user in result.users]:
            if user not in seen and user not in dead:
                if user.kind in _ENDS or analysis.of(user).is_ordered:
                    return True
                seen.add(user)
                pending.append(user)
    dead.update(seen)
    return False


def crossings(survey: Survey, symbols: SymbolTable) -> Iterator[Finding]:
    """One error for each cluster, direction and sort of value."""
    found: dict[tuple[Cluster, str, str], dict[Operation, Value]] = {}
    for cluster, value, user in _entering(survey, symbols):
        found.setdefault((cluster, _sort_of(value), "enters"), {}).setdefault(user, value)
    for cluster in survey.clusters:
        for value, users in cluster.exits.items():
            source = _made_on_tpu(value, cluster, survey)
            is_read = any(user.is_used or user.kind != tf.REPLICATED_OUTPUT for user in users)
            if source is not None and source.op is not None and is_read:
                found.setdefault((cluster, _sort_of(source), "leaves"), {})[source.op] = source
    for (cluster, sort, direction), ops in found.items():
        # Soft placement moves the ops that handle strings to the host.
        if sort != "string" or not cluster.metadata.attrs.flag("allow_soft_placement"):
            op, value = next(iter(ops.items()))
            purpose = f" for {op.label}" if direction == "enters" else ""
            others = f" The same goes for {count(len(ops) - 1, 'more op')}." if len(ops) > 1 else ""
            yield Finding(
                CANNOT_CROSS,
                f"A {sort}, {value.label}, {direction} the cluster {quote(cluster.name)}{purpose},"
                f" and cannot be sent between host and TPU.{others}",
                _FIXES[sort],
                [*ops],
            )


def _sort_of(value: Value) -> str:
    """A key of `_FIXES`, or "" for a value that can cross."""
    if value.type.is_resource:
        return "handle" if value.op is not None and value.op.kind in traits.LOCAL_STORAGE else ""
    return value.type.dtype if value.type.dtype in _FIXES else ""


def _is_host_op(op: Operation | None) -> bool:
    while op is not None and tf.OUTSIDE_TAG not in op.attrs:
        op = op.parent
    return op is not None


def _entering(survey: Survey, symbols: SymbolTable) -> Iterator[tuple[Cluster, Value, Operation]]:
    """Such values of the host, each with an op that needs it on the TPU.

    Constants are not among them: those are copied into the cluster.
    """
    values: list[Value] = [*survey.function.args]
    for op in survey.outsiders:
        if op.kind not in (tf.CONST, *_FORWARDERS):
            values += op.results
        for region in op.regions:
            values += region.args
    seen: set[tuple[Value, Cluster | None]] = set()
    for start in filter(_sort_of, values):
        pending: list[tuple[Value, Cluster | None]] = [(start, None)]
        while pending:
            value, caller = each = pending.pop()
            if each in seen:
                continue
            seen.add(each)
            for user in value.users:
                cluster = caller or survey.cluster_of(user)
                if user.kind in _FORWARDERS:
                    index = user.operands.index(value) if user.kind == tf.IDENTITY_N else 0
                    pending.append((user.results[index], caller))
                elif cluster is None or user.kind in _ENDS or user.regions or _is_host_op(user):
                    continue
                elif user.kind in traits.CALLER:
                    pending += [(arg, cluster) for arg in _parameters(user, value, symbols)]
                else:
                    yield cluster, start, user


def _parameters(call: Operation, value: Value, symbols: SymbolTable) -> Iterator[Value]:
    for callee in (symbols[name] for name in calls.callees_of(call) if name in symbols):
        pairs = zip(calls.call_arguments(call), callee.args, strict=False)
        yield from (arg for operand, arg in pairs if operand is value)


def _made_on_tpu(value: Value, cluster: Cluster, survey: Survey) -> Value | None:
    """Where such a value comes from, unless the cluster only passes on what the host made."""
    if not (value.type.is_resource or _sort_of(value)):
        return None
    source = tf.strip_identities(value)
    op = source.op
    if op is None or not _sort_of(source) or survey.cluster_of(op) is not cluster:
        return None
    if op.regions or op.kind in traits.CALLER:
        # Control flow may hold the host op that makes a string, or pass on the host's own value.
        given = [tf.strip_identities(v).op for v in op.operands if _sort_of(v) == _sort_of(source)]
        from_host = any(each is None or survey.cluster_of(each) is None for each in given)
        if from_host or source.type.dtype == "string":
            return None
    return None if _is_host_op(op) else source
