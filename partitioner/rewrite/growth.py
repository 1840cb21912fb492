"""Refuses to copy a call tree that grows out of bounds, before the copying starts."""

from collections.abc import Iterable

from partitioner.diagnostics import GraphError
from partitioner.ir import Function, Operation

MOST_NEW_OPS = 500_000
"""How much a pass may copy, beyond one copy of each function."""


def weight_of(function: Function) -> int:
    """What one copy costs, in ops. Ten inputs or outputs count as one more."""
    ops = function.walk()
    return len(ops) + sum(len(op.operands) + len(op.results) for op in ops) // 10


class Allowance:
    def __init__(self, weights: Iterable[int]) -> None:
        self._left = MOST_NEW_OPS + sum(weights)

    def spend(self, weight: int, call: Operation) -> None:
        self._left -= weight
        if self._left < 0:
            raise GraphError(
                "call-tree-too-large",
                f"A copy of each function for each call would add more than {MOST_NEW_OPS:,} ops."
                f" The limit is passed at {call.label}.",
                "Write repeated calls as a loop, or nest fewer functions that call others twice.",
                call,
            )
