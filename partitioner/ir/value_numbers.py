"""A map from values to numbers that needs no hashing."""

from partitioner.ir.core import Value


class ValueNumbers:
    """The map that set a value last keeps its number in the value, and the others in a dictionary.

    On a large graph, a dictionary for every value misses the cache at each step.
    """

    __slots__ = ("_displaced", "is_needed")

    def __init__(self) -> None:
        self._displaced: dict[Value, int] = {}
        self.is_needed = True
        """Set it to False when done, so that other maps need not save this one's numbers."""

    def get(self, value: Value) -> int:
        """0 if the value has no number."""
        return value.note if value.noted_by is self else self._displaced.get(value, 0)

    def set(self, value: Value, number: int) -> None:
        other = value.noted_by
        if isinstance(other, ValueNumbers) and other is not self and other.is_needed:
            other._displaced[value] = value.note
        value.note, value.noted_by = number, self
