"""What the checks of a cluster give, and how they spell the nodes behind it."""

from collections.abc import Sequence
from typing import NamedTuple

from partitioner.diagnostics import Finding
from partitioner.ir import Operation, Value

_LONGEST_CHAIN = 8


class Fault(NamedTuple):
    """A finding that holds if XLA gets to compile the op, and the value if there is one."""

    op: Operation
    finding: Finding
    value: Value | None = None


def ops_of(values: Sequence[Value]) -> list[Operation]:
    """The ops that make the values, and the loops that carry them."""
    holders = [each.op or each.block.parent for each in values]
    return [op for op in holders if op is not None and op.kind.startswith("tf.")]


def spell_chain(values: Sequence[Value], last: Operation) -> str:
    """`a` → `b` → `last`, where the values lead backwards from `last`. A long chain is cut."""
    labels = [op.label for op in ops_of(values)[::-1]]
    if values and not ops_of(values[-1:]):
        labels.insert(0, values[-1].label)
    labels = list(dict.fromkeys([*labels, last.label]))
    if len(labels) > _LONGEST_CHAIN:
        labels[1 : -_LONGEST_CHAIN // 2] = ["…"]
    return " → ".join(labels)
