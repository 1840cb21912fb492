"""The laws by which a term equals a simpler one. They are tried only where two terms differ."""

from collections.abc import Sequence
from typing import Final

from partitioner.check import terms as heads
from partitioner.check.coverage import SHARDS_ALIKE
from partitioner.check.expansions import Expansions
from partitioner.check.facts import SELECTS, Facts, is_exact
from partitioner.check.semantics import IS_INITIALIZED, TO_BOOL, TRUE, Label, SemanticsTable
from partitioner.check.terms import Key, inputs_in
from partitioner.dialects import tf
from partitioner.ir.attributes import Dense, Shape
from partitioner.ir.literals import booleans_of, integers_of
from partitioner.ir.types import DYNAMIC

_RESHAPE: Final = "tf.Reshape"
_COPIES: Final = tf.kinds("Snapshot StopGradient PreventGradient")
_KEEP_ORDER: Final = tf.kinds("Reshape Squeeze BroadcastTo Slice Pad PadV2 Tile")
"""With a result of the operand's shape, they can have moved nothing."""
_REDUCTIONS: Final = tf.kinds("Sum Prod Mean Min Max All Any")
_NEUTRAL: Final = {
    **dict.fromkeys(tf.kinds("Add AddV2 LogicalOr"), (0, 2)),
    **dict.fromkeys(tf.kinds("Mul LogicalAnd"), (1, 2)),
    "tf.Sub": (0, 1),
    "tf.FloorDiv": (1, 1),
}
"""The neutral integer, and on how many sides it is neutral, counted from the right."""
_MOST_STEPS: Final = 64

Rewrite = tuple[int, bool]
"""An equal term, and whether that is certain. If not, it just cannot be ruled out."""


class Laws:
    def __init__(self, table: SemanticsTable, facts: Facts) -> None:
        self._table = table
        self._terms = table.terms
        self._expansions: Expansions = table.expansions
        self.facts = facts
        self._rewrites: dict[int, list[Rewrite]] = {}
        self._depth = 0

    def rewrites(self, number: int) -> list[Rewrite]:
        found = self._rewrites.get(number)
        if found is None and self._depth < _MOST_STEPS:
            self._rewrites[number] = []  # A loop's step leads back to its variable.
            self._depth += 1
            found = self._rewrites[number] = self._find(number, self._terms.key_of(number))
            self._depth -= 1
        return found or []

    def simplest(self, number: int) -> int:
        for _ in range(_MOST_STEPS):
            found = self.rewrites(number)
            if not found or not found[0][1]:
                break
            number = found[0][0]
        return number

    def _find(self, number: int, key: Key) -> list[Rewrite]:
        terms, head, inputs = self._terms, key[0], inputs_in(key)
        if spelled := self._expansions.spell(number):
            return spelled
        if isinstance(head, Label) and key[1] == "run":
            # The last three inputs say which run it is.
            modes = self._table.modes.get(head, ())
            return [(terms.of(head, "run", [*inputs[:-4], e, *inputs[-3:]]), True) for e in modes]
        if isinstance(head, Label):
            return self._of_op(number, head, inputs) if isinstance(key[1], str) and inputs else []
        if head == heads.UPDATED and self._kind(inputs[0]) == "tf.Assert":
            holds = self.scalar(inputs_in(terms.key_of(inputs[0]))[0])
            return _if(terms.held_before(number), None if holds is None else holds == 1)
        if head == heads.BRANCH_CHOICE:
            return self._of_branch(inputs[0], inputs[1:])
        if head == heads.BRANCH:
            return _if(inputs[0], self.taken(inputs[1], key[1]))
        if head == heads.LOOP_VARIABLE:
            variable = terms.loop_variables[number]
            return [(variable.entry, True)] if self.simplest(variable.step) == number else []
        if head == heads.LOOP_RESULT and inputs[1] in terms.loop_variables:
            return self.rewrites(inputs[1])
        if head == heads.ON_REPLICA and (inner := self.simplest(inputs[0])) != inputs[0]:
            return [(terms.on_replica(inner, terms.copies[number][1]), True)]
        if head == heads.JOIN and not terms.joins[number].layout[0]:
            terms.assumed[SHARDS_ALIKE] = None
            return [(inputs[0], True)]
        return []

    def taken(self, selector: int, branch: object) -> bool | None:
        """Whether a branch, given as its index and their number, runs. None if unknown."""
        assert isinstance(branch, tuple)
        index = self._branch_of(selector, branch[1])
        return None if index < 0 else bool(index == branch[0])

    def _branch_of(self, selector: int, count: int) -> int:
        key = self._terms.key_of(selector)
        is_if = key[0] == heads.CONDITION
        value = self.scalar(inputs_in(key)[0] if is_if else selector)
        if value is None:
            return -1
        return int(value == 0) if is_if else value if 0 <= value < count else count - 1

    def scalar(self, number: int) -> int | None:
        elements = self._elements(number)
        return elements[0] if elements and self.facts.shape(number) == () else None

    def _elements(self, number: int) -> Sequence[int | None] | None:
        found = self.facts.integers(number)
        if found is not None or not is_exact(self.facts.of(number)[0]):
            return found
        constant = self.constant(number)
        return None if constant is None else integers_of(constant) or booleans_of(constant)

    def _of_branch(self, selector: int, options: Sequence[int]) -> list[Rewrite]:
        index = self._branch_of(selector, len(options))
        if index >= 0:
            return [(options[index], True)]
        # A FakeParam stands for a value that nothing uses where this branch is taken.
        real = [each for each in options if self._kind(each) != "tf.FakeParam"]
        if len(real) == 1:
            return [(real[0], True)]
        if len(alike := {self.simplest(each) for each in options}) == 1:
            return [(alike.pop(), True)]
        key = self._terms.key_of(selector)
        if key[0] == heads.CONDITION and self._flags(inputs_in(key)[0], options[0], options[1]):
            return [(options[0], True)]
        return [(each, False) for each in options]

    def _kind(self, number: int) -> str:
        head = self._terms.key_of(number)[0]
        return head.kind if isinstance(head, Label) else ""

    def _flags(self, flag: int, value: int, old: int) -> bool:
        """Whether the value is `old` wherever the flag is false, by induction over loops."""
        terms, always = self._terms, self._table.constant(TRUE)
        pending, seen = [(flag, value)], set()
        while pending:
            flag, value = pair = pending.pop()
            if flag == always or value == old or pair in seen:
                continue
            seen.add(pair)
            one, other = terms.key_of(flag), terms.key_of(value)
            if one[0] == other[0] == heads.LOOP_VARIABLE:
                left, right = terms.loop_variables[flag], terms.loop_variables[value]
                if left.loop != right.loop:
                    return False
                pending += [(left.entry, right.entry), (left.step, right.step)]
            elif one[0] in (heads.BRANCH_CHOICE, heads.LOOP_RESULT) and one[:3] == other[:3]:
                pending += zip(inputs_in(one)[1:], inputs_in(other)[1:], strict=False)
            else:
                return False
        return True

    def _of_op(self, number: int, label: Label, inputs: Sequence[int]) -> list[Rewrite]:
        kind, first, facts = label.kind, inputs[0], self.facts
        if kind in _COPIES or (kind, len(inputs)) in (("tf.AddN", 1), ("tf.ConcatV2", 2)):
            return [(first, True)]
        if kind in _KEEP_ORDER:
            found = _if(first, self._has_shape_of(number, first))
            return found + self._skip_inner(number, label, inputs) if kind == _RESHAPE else found
        if kind == "tf.Transpose":
            order = self._elements(inputs[-1])
            return _if(first, None if order is None else list(order) == list(range(len(order))))
        if kind in _REDUCTIONS:
            axes = facts.shape(inputs[-1])
            return _if(first, None if axes in (None, (DYNAMIC,)) else axes == (0,))
        if kind == "tf.EnsureShape":
            return _if(first, _fits(facts.shape(first), label.attrs.get("shape")))
        if kind == TO_BOOL:
            type = facts.of(first)[0]
            return _if(first, type.dtype == "i1" and (type.shape == () or None))
        if kind in SELECTS and len(inputs) == 3:
            mask = self._elements(first)
            if mask is None:
                return [(inputs[1], False), (inputs[2], False)]
            chosen = inputs[1 if mask and mask[0] else 2]
            return _if(chosen, len(set(mask)) == 1 and self._has_shape_of(number, chosen))
        if kind in _NEUTRAL and len(inputs) == 2 and is_exact(facts.declared(number)):
            return self._without_neutral(number, kind, inputs)
        if kind == IS_INITIALIZED and self._terms.key_of(first)[0] == heads.UPDATED:
            return [(self._table.constant(TRUE), True)]  # Or the update has failed.
        if kind == "tf.XlaSpmdShardToFullShape":
            shard = self._terms.key_of(first)
            is_undone = shard[:2] == (heads.MAPPED, label.attrs.data("manual_sharding"))
            return [(inputs_in(shard)[0], True)] if is_undone else []
        return []

    def _has_shape_of(self, number: int, other: int) -> bool | None:
        one, two = self.facts.shape(number), self.facts.shape(other)
        if one is None or two is None:
            return None
        if len(one) != len(two):
            return False
        if any(a != b and DYNAMIC not in (a, b) for a, b in zip(one, two, strict=True)):
            return False
        return None if DYNAMIC in one + two else True

    def _skip_inner(self, number: int, label: Label, inputs: Sequence[int]) -> list[Rewrite]:
        """A Reshape needs only its operand's elements, in their order."""
        inner, dtype = inputs[0], self._terms.key_of(number)[1]
        if self._kind(inner) == _RESHAPE:
            sources = [(inputs_in(self._terms.key_of(inner))[0], True)]
        else:
            sources = self.rewrites(inner)
        return [(self._terms.of(label, dtype, [each, *inputs[1:]]), sure) for each, sure in sources]

    def _without_neutral(self, number: int, kind: str, inputs: Sequence[int]) -> list[Rewrite]:
        neutral, sides = _NEUTRAL[kind]
        found: list[Rewrite] = []
        for index in (1, 0)[:sides]:
            elements, other = self._elements(inputs[index]), inputs[1 - index]
            if elements is None:
                found.append((other, False))
            elif elements and all(each == neutral for each in elements):
                is_scalar = self.facts.shape(inputs[index]) == ()
                found = _if(other, is_scalar or self._has_shape_of(number, other)) + found
        return found

    def constant(self, number: int) -> Dense | None:
        return self.facts.constant(number, self.simplest)


def _if(number: int, holds: bool | None) -> list[Rewrite]:
    return [] if holds is False else [(number, holds is True)]


def _fits(shape: tuple[int, ...] | None, wanted: object) -> bool | None:
    if not isinstance(wanted, Shape) or wanted.dims is None:
        return True
    if shape is None or len(shape) != len(wanted.dims):
        return None
    return all(a in (DYNAMIC, b) for a, b in zip(wanted.dims, shape, strict=True)) or None
