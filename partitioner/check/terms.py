"""Value numbers: two values with one number are computed in the same way from the same things.

A negative number stands for a value that depends on the replica, which stays a symbol.
"""

from collections.abc import Sequence
from itertools import islice
from typing import Final, NamedTuple, cast

from partitioner.check.coverage import ONE_SHAPE

Key = tuple[object, ...]
"""What is computed, one more detail such as a dtype or an index, and the inputs' numbers."""

Layout = tuple[tuple[tuple[int, int], ...], object]
"""Each axis that is cut, with its number of tiles, and the sharding."""

# The heads that are looked at again. Compare them with `is`.
ARGUMENT: Final = "an argument"
BRANCH: Final = "a branch"
BRANCH_CHOICE: Final = "a choice of branch"
CONDITION: Final = "a condition"
EACH_ITERATION: Final = "each iteration"
FIRST_VALUE: Final = "a variable's first value"
JOIN: Final = "a partitioned input"
LOOP: Final = "a loop"
LOOP_RESULT: Final = "a loop's result"
LOOP_VARIABLE: Final = "a loop variable"
MAPPED: Final = "a core's part of a host result"
ON_REPLICA: Final = "the output of a replica"
OUTPUT: Final = "an output"
REPLICATED: Final = "a replicated input"
OVERLAP: Final = "a variable with several handles"
WRITE: Final = "a write"
ALL_WRITES: Final = "the writes of all replicas"
EARLIER_WRITE: Final = "an earlier write"
RUN: Final = "a run"
SHARD: Final = "a shard"
UPDATED: Final = "an updated value"


def inputs_in(key: Key) -> tuple[int, ...]:
    return cast(tuple[int, ...], key[2:])


class LoopVariable(NamedTuple):
    loop: int
    depth: int
    entry: int
    step: int
    """Its next value, as a term of the loop's variables."""


class Compound(NamedTuple):
    """An op on state. Its term's inputs are its operands, and then what the state held."""

    location: int
    operands: int
    held: int


class Join(NamedTuple):
    layout: Layout
    shards: Sequence[int]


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
        self.loop_variables: dict[int, LoopVariable] = {}
        self.compounds: dict[int, Compound] = {}
        self.joins: dict[int, Join] = {}
        self.outputs: dict[int, list[int]] = {}
        """For an op with several results, their numbers."""
        self.assumed: dict[str, None] = {}
        """What the numbers rest on, since it was last cleared."""
        self._keys: list[Key] = []

    def key_of(self, number: int) -> Key:
        keys, index = self._keys, (number if number > 0 else -number) - 1
        if index >= len(keys):
            keys += list(islice(reversed(self.table), len(self.table) - len(keys)))[::-1]
        return keys[index]

    def fresh(self) -> int:
        return self.of("nothing else", len(self.table))

    def held_before(self, updated: int) -> int:
        """What an update has replaced, or 0."""
        _, index, update = self.key_of(updated)
        assert isinstance(index, int) and isinstance(update, int)
        compound = self.compounds.get(update)
        return inputs_in(self.key_of(update))[compound.operands + index] if compound else 0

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
        number = self.varying(REPLICATED, form, options)
        self.choices[number] = Choice(form, options)
        return number

    def on_replica(self, value: int, replica: int) -> int:
        if value > 0:
            return value
        choice = self.choices.get(value)
        if choice is not None and choice.form != PACKED and replica < len(choice.options):
            return self.on_replica(choice.options[replica], replica)
        number = self.invariant(ON_REPLICA, replica, [value])
        self.copies[number] = value, replica
        return number

    def with_same_shape(self, value: int) -> int:
        """Replica 0's input in place of a replicated one, since they have one shape."""
        choice = self.choices.get(self.shaped_like.get(value, value))
        if choice is None or choice.form == RAGGED or min(choice.options) < 0:
            return value
        self.assumed[ONE_SHAPE] = None
        return choice.options[0]

    def branch_choice(self, selector: int, options: Sequence[int]) -> int:
        if len(set(options)) == 1:
            return options[0]
        return self.of(BRANCH_CHOICE, 0, [selector, *options])

    def given(self, value: int, taken: dict[int, int]) -> int:
        """The value where each of these selectors has taken that branch."""
        while True:
            key = self.key_of(value)
            inputs = inputs_in(key)
            if key[0] is not BRANCH_CHOICE or inputs[0] not in taken:
                return value
            value = inputs[1 + taken[inputs[0]]]

    def join(self, layout: Layout, shards: Sequence[int]) -> int:
        if not layout[0] and len(set(shards)) == 1:
            return shards[0]
        whole = self._whole_of(shards[0])
        if whole and all(self.shard(layout, whole, at) == each for at, each in enumerate(shards)):
            return whole
        number = self.of(JOIN, layout, shards)
        self.joins[number] = Join(layout, shards)
        return number

    def _whole_of(self, shard: int) -> int:
        if shard in self.copies:
            value, replica = self.copies[shard]
            whole = self._whole_of(value)
            return whole and self.on_replica(whole, replica)
        key = self.key_of(shard)
        return inputs_in(key)[0] if key[0] is SHARD else 0

    def shard(self, layout: Layout, value: int, index: int) -> int:
        """Where no axis is cut, each core has all of the value."""
        join, choice = self.joins.get(value), self.choices.get(value)
        if join is not None and join.layout == layout and index < len(join.shards):
            return join.shards[index]
        if not layout[0]:
            return value
        if value in self.copies:
            whole, replica = self.copies[value]
            return self.on_replica(self.shard(layout, whole, index), replica)
        if choice is not None and len(choice.options) > 1:
            return self.choice(choice.form, [self.shard(layout, e, index) for e in choice.options])
        return self.of(SHARD, (layout, index), [value])
