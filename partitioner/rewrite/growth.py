"""Refuses copies of call trees and of constants that grow out of bounds, before they are made."""

from collections.abc import Iterable

from partitioner.diagnostics import GraphError, TooLargeError
from partitioner.ir import Block, Function, Operation
from partitioner.ir.attributes import Dense
from partitioner.ir.payloads import count_large, size_of

MOST_NEW_OPS = 500_000
"""How much a pass may copy, beyond one copy of each function."""
MOST_REPEATED_BYTES = 128 * 1024 * 1024
"""How much of an answer may be further copies of large constants and strings."""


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


def refuse_repeats(bodies: list[Block], input_size: int = 0, has_aliases: bool = False) -> None:
    """Call it before the bodies are written. With `has_aliases`, a constant is written once."""
    repeated = {
        value: (count - 1) * size_of(value)
        for value, count in count_large(bodies).items()
        if not (has_aliases and isinstance(value, Dense))
    }
    # The input may have had copies of its own, and in binary at half their size.
    total, most = sum(repeated.values()), MOST_REPEATED_BYTES + 2 * input_size
    if total > most:
        worst = max(repeated, key=repeated.__getitem__)
        first = next(op for body in bodies for op in body.walk() if worst in op.attrs.values())
        raise TooLargeError(
            "too-large",
            f"The answer would hold {total:,} bytes of repeated constants, and the limit is"
            f" {most:,}. Most are copies of the one in {first.label}.",
            "Make that constant a variable or an input, or call its function in one loop.",
            first,
        )
