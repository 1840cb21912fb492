"""Keeps the order of effects between a cluster and its host, which run side by side."""

from collections.abc import Callable

from partitioner.analysis.aliases import may_overlap
from partitioner.analysis.effects import EffectAnalysis, combined
from partitioner.diagnostics import GraphError
from partitioner.dialects import tf
from partitioner.ir import Operation
from partitioner.ops import Effect, effect_of, traits
from partitioner.passes.base import Context
from partitioner.passes.host.tags import is_marked, mark, on_host

_ACCESSES = (Effect.READ, Effect.WRITE)


def _device_leaves(cluster: Operation) -> list[Operation]:
    return [op for op in cluster.body.walk() if not op.regions and not on_host(op)]


def share_no_variable(cluster: Operation, analysis: EffectAnalysis, context: Context) -> None:
    """Marks the TPU's accesses to a variable for the host if they conflict with a host op's.

    A compiled program reads its variables when it starts and writes them when it ends, so no
    transfer could put them in order.
    """
    host = combined(analysis.of(op) for op in cluster.body.walk() if is_marked(op))
    if not host.touches:
        return
    staying = {op: analysis.of(op) for op in _device_leaves(cluster)}
    while moving := [
        op
        for op, effects in staying.items()
        if may_overlap(effects.writes, host.touches) or may_overlap(effects.reads, host.writes)
    ]:
        for op in moving:
            if effect_of(op.kind) not in _ACCESSES:
                raise GraphError(
                    "variable-on-both-sides",
                    f"On the TPU, {op.label} uses a variable that a host op of its cluster uses"
                    " too, and one of them may write it.",
                    f"Give it `{tf.OUTSIDE_TAG}` too, or pass values instead of the handle.",
                    op,
                )
            mark(op)
            context.decide(op, "moved", "a host op uses its variable, so it runs on the host too")
        host = combined([host, *[staying.pop(op) for op in moving]])


def fence_test(
    cluster: Operation, analysis: EffectAnalysis, with_unknown: bool
) -> Callable[[Operation], bool]:
    """Tells whether a host op acts on the world while some op on the TPU does too."""

    def acts(op: Operation) -> bool:
        if op.regions or op.kind in traits.EMBEDDING_STEP:
            return False
        is_unknown = effect_of(op.kind) is Effect.UNREGISTERED
        return (with_unknown or not is_unknown) and analysis.of(op).world

    # The compiler drops an Assert.
    if not any(acts(op) for op in _device_leaves(cluster) if op.kind != "tf.Assert"):
        return lambda op: False
    return {
        op for op in cluster.body.walk() if is_marked(op) and any(map(acts, op.walk()))
    }.__contains__
