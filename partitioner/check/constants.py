"""One spelling for each constant, since two writers may spell the same numbers differently."""

from partitioner.ir import Attr
from partitioner.ir.attributes import Dense
from partitioner.ir.literals import value_key
from partitioner.ir.packing import pack_float


def respelled(value: Attr) -> Attr:
    """Equal for equal numbers. It is a key, and need not be a valid attribute."""
    if isinstance(value, float):
        return pack_float(value, "f32").hex()
    if isinstance(value, Dense) and (key := value_key(value)) is not None:
        return Dense(key.hex(), value.type)
    return value
