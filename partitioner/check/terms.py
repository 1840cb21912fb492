"""Value numbers: two values with one number are computed in the same way from the same things.

A negative number stands for a value that depends on the replica, which stays a symbol.
"""

from collections.abc import Sequence
from typing import cast

Key = tuple[object, ...]
"""What is computed, one more detail such as a dtype or an index, and the inputs' numbers."""


class Unmodelled(Exception):
    """A construct that the check has no model of. The text could follow "because"."""


class Choice:
    """A value that is given for each replica, or packed into one."""

    __slots__ = ("form", "options")

    def __init__(self, form: str, options: Sequence[int]) -> None:
        self.form = form
        self.options = options


ALIKE = "alike"
RAGGED = "ragged"
"""The static types show that the replicas differ in shape."""
PACKED = "packed"
"""One handle that names another variable on each replica."""


class Terms:
    """One table serves all the graphs that are compared, so comparing is comparing numbers."""

    def __init__(self) -> None:
        self.table: dict[Key, int] = {}
        self.choices: dict[int, Choice] = {}
        self.copies: dict[int, tuple[int, int]] = {}
        """For one replica's copy of a value: the value and the replica."""
        self.shaped_like: dict[int, int] = {}
        """For a racing read of a mirrored variable, what that held before."""
        self.truth_of: dict[int, int] = {}
        """For a result of ToBool, its input: a condition may be either."""

    def of(self, head: object, detail: object = 0, inputs: Sequence[int] = ()) -> int:
        numbers, start = tuple(inputs), cast(Key, (head, detail))
        new = len(self.table) + 1
        return self.table.setdefault(start + numbers, -new if any(n < 0 for n in numbers) else new)

    def of_one(self, head: object, detail: object, input: int) -> int:
        """`of`, at half the cost, for the most common numbers of inputs."""
        new = len(self.table) + 1
        return self.table.setdefault((head, detail, input), -new if input < 0 else new)

    def of_two(self, head: object, detail: object, left: int, right: int) -> int:
        new = len(self.table) + 1
        key = (head, detail, left, right)
        return self.table.setdefault(key, -new if left < 0 or right < 0 else new)

    def invariant(self, head: str, detail: object, inputs: Sequence[int]) -> int:
        return self.table.setdefault((head, detail, *inputs), len(self.table) + 1)

    def varying(self, head: str, detail: object, inputs: Sequence[int] = ()) -> int:
        return self.table.setdefault((head, detail, *inputs), -len(self.table) - 1)

    def choice(self, form: str, options: Sequence[int]) -> int:
        if form != PACKED and options.count(options[0]) == len(options):
            return options[0]
        number = self.varying("a replicated input", form, options)
        self.choices[number] = Choice(form, options)
        return number

    def on_replica(self, value: int, replica: int) -> int:
        if value > 0:
            return value
        choice = self.choices.get(value)
        if choice is not None and choice.form != PACKED and replica < len(choice.options):
            return self.on_replica(choice.options[replica], replica)
        number = self.invariant("the output of a replica", replica, [value])
        self.copies[number] = value, replica
        return number

    def with_same_shape(self, value: int) -> int:
        """Replica 0's input in place of a replicated one, since they have one shape."""
        choice = self.choices.get(self.shaped_like.get(value, value))
        if choice is None or choice.form == RAGGED or min(choice.options) < 0:
            return value
        return choice.options[0]
