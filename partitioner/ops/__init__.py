"""What is known of each op: its record, and the interfaces that passes ask in place of names."""

from partitioner.ops import calls, families, flow, traits
from partitioner.ops.record import Effect, OpRecord, Ordering, effect_of, record_of

__all__ = [
    "Effect",
    "OpRecord",
    "Ordering",
    "calls",
    "effect_of",
    "families",
    "flow",
    "record_of",
    "traits",
]
