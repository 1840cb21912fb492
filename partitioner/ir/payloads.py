"""The large attributes of ops, such as weights. The IR shares them, and a writer repeats them."""

from collections import Counter
from collections.abc import Iterable

from partitioner.ir.attributes import Attr, Attrs, Dense, Opaque
from partitioner.ir.core import Block

LARGE = 4096
"""In characters of text. A constant's bytes take two each."""


def size_of(value: "Attr | None") -> int:
    """Of a constant or a string. Any other attribute counts for nothing."""
    if isinstance(value, str | bytes):
        return len(value)
    if isinstance(value, Dense):
        return len(value.literal)
    return len(value.text) if isinstance(value, Opaque) else 0


def count_large(bodies: Iterable[Block]) -> Counter[Attr]:
    """How many times the ops, at any depth, have each large attribute. The order is fixed."""
    uses: Counter[Attrs] = Counter()
    for body in bodies:
        for block in body.blocks():
            uses.update([op.attrs for op in block.ops])
    large: Counter[Attr] = Counter()
    for attrs, count in uses.items():
        for value in attrs.values():
            if size_of(value) >= LARGE:
                large[value] += count
    return large
