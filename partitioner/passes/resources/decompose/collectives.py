"""Drops the ordering tokens of collectives. Those without tokens keep their block's order."""

from collections.abc import Sequence

from partitioner.dialects import executor
from partitioner.ir import Operation, Value
from partitioner.ops import traits
from partitioner.passes.base import Context

_FIXED_OPERANDS = 4
"""The input, the group's size and key, and the instance key."""


def tokens_of(op: Operation) -> list[Value]:
    return op.operands[_FIXED_OPERANDS:]


def drop_tokens(ops: Sequence[Operation], context: Context, *, in_cluster: bool) -> None:
    ops = [op for op in ops if tokens_of(op)]
    # A compiled program runs its collectives in order. Elsewhere a token may be all that does.
    shared = set() if in_cluster else _shared_tokens(ops)
    for op in ops:
        tokens = tokens_of(op)
        if executor.is_graph(op.block) and any(each.op is not None for each in tokens):
            context.decide(op, "kept", "in a graph, its ordering token is an edge that orders it")
        elif not shared.isdisjoint(tokens):
            context.decide(op, "kept", "its token orders it with a collective that keeps its own")
        else:
            op.set_operands(op.operands[:_FIXED_OPERANDS])
            op.attrs = op.attrs.without("Nordering_token")
            context.decide(op, "rewritten", "it keeps its order without an ordering token")


def _shared_tokens(ops: Sequence[Operation]) -> set[Value]:
    """The tokens of `ops` that other collectives take too."""
    members = set(ops)
    return {
        token
        for token in {each for op in ops for each in tokens_of(op)}
        if any(
            user.kind in traits.TAKES_ORDERING_TOKENS and user not in members
            for user in token.users
        )
    }
