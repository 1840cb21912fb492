"""Trip counts of loops that compare a counter with a constant, and the values that a loop keeps."""

from collections.abc import Mapping
from typing import Final

from partitioner.dialects import tf
from partitioner.inference.transfer import evaluate
from partitioner.ir import Block, Function, Operation, Value
from partitioner.ops import calls, traits
from partitioner.ops.shaping import Elements, Site, size_of

_MOST_STEPS: Final = 24
"""How far back a value is followed."""
_MOST_TERMS: Final = 16
_COMPARISONS: Final = {
    "tf.Less": (1, 0),
    "tf.LessEqual": (1, 1),
    "tf.Greater": (-1, 0),
    "tf.GreaterEqual": (-1, 1),
}
"""The direction in which the left side ends the loop, and whether the limit itself gets a trip."""
_SIGNS: Final = {"tf.Add": 1, "tf.AddV2": 1, "tf.Sub": -1}


class Loop:
    """A WhileRegion or a While."""

    def __init__(self, op: Operation, condition: Block, body: Block) -> None:
        self.op = op
        self.condition = condition
        self.body = body
        self.trips = -1
        """The most that it can make, or -1 if nothing is known."""
        self.is_exact = False

    def next_value(self, index: int) -> Value | None:
        yielded = self.body.terminator.operands
        return tf.strip_identities(yielded[index]) if index < len(yielded) else None

    def keeps(self, index: int) -> bool:
        """Whether the loop only passes this variable on."""
        return index < len(self.body.args) and self.next_value(index) is self.body.args[index]


class Loops:
    def __init__(self, functions: Mapping[str, Function]) -> None:
        self._functions = functions
        self._loops: dict[Operation, Loop | None] = {}
        self._owners: dict[Block, Loop] = {}
        """A function that several loops share stands for the last that was asked about."""
        self._known: dict[Value, Elements | None] = {}
        self._depth = 0

    def of(self, op: Operation) -> Loop | None:
        """None for any other op, and for a loop whose functions are missing."""
        if op.kind != tf.WHILE_REGION and op.kind not in traits.WHILE:
            return None
        if op not in self._loops:
            blocks = list(op.regions)
            if not blocks:
                names = calls.callees_of(op)
                blocks = [self._functions[name].body for name in names if name in self._functions]
            is_whole = len(blocks) == 2 and all(block.last is not None for block in blocks)
            loop = self._loops[op] = Loop(op, blocks[0], blocks[1]) if is_whole else None
            if loop is not None:
                if loop.condition in self._owners or loop.body in self._owners:
                    self._known.clear()
                self._owners[loop.condition] = self._owners[loop.body] = loop
                self._count(loop)
        return self._loops[op]

    def _count(self, loop: Loop) -> None:
        terms, is_exact = loop.condition.terminator.operands[:1], True
        for _ in range(_MOST_TERMS):
            if not terms:
                break
            term = tf.strip_identities(terms.pop())
            op = term.op
            if op is not None and op.kind in ("tf.ToBool", "tf.LogicalAnd"):
                terms += op.operands
                continue
            if op is not None and op.kind == tf.IF_REGION:  # As AutoGraph writes `and`.
                then, otherwise = [each.terminator.operands[term.index] for each in op.regions]
                if self.integer(otherwise) == 0:
                    terms += [op.operands[0], then]
                    continue
            trips = -1 if op is None else self._trips_allowed(loop, op)
            if trips < 0:
                is_exact = is_exact and self.integer(term) == 1
            elif loop.trips < 0 or trips < loop.trips:
                loop.trips = trips
        loop.is_exact = is_exact and not terms and loop.trips >= 0

    def _trips_allowed(self, loop: Loop, comparison: Operation) -> int:
        if comparison.kind not in _COMPARISONS or len(comparison.operands) != 2:
            return -1
        direction, inclusive = _COMPARISONS[comparison.kind]
        for side in (0, 1):
            counter = tf.strip_identities(comparison.operands[side])
            if counter.op is None and counter.block is loop.condition:
                step = self._step(loop, counter.index) * direction
                if step > 0:
                    start = self.integer(loop.op.operands[counter.index])
                    limit = self.integer(comparison.operands[1 - side])
                    if start is not None and limit is not None:
                        return max(-(-((limit - start) * direction + inclusive) // step), 0)
            direction = -direction
        return -1

    def _step(self, loop: Loop, index: int) -> int:
        """What each trip adds to a loop variable, or 0 if it is no counter."""
        value = loop.next_value(index)
        op = None if value is None else value.op
        if op is None or op.kind not in _SIGNS or len(op.operands) != 2:
            return 0
        if index >= min(len(loop.body.args), len(loop.op.operands)):
            return 0
        sign = _SIGNS[op.kind]
        for side in (0, 1) if sign > 0 else (0,):
            if tf.strip_identities(op.operands[side]) is loop.body.args[index]:
                return sign * (self.integer(op.operands[1 - side]) or 0)
        return 0

    def integer(self, value: Value) -> int | None:
        """A scalar's value, if constants, shapes and the counts of earlier loops determine it."""
        elements = self._elements(value)
        return elements[0] if elements is not None and len(elements) == 1 else None

    def _elements(self, value: Value) -> Elements | None:
        type = value.type
        is_integer = type.is_integer or type.dtype == "i1"
        if not is_integer or size_of(type.shape) > _MOST_TERMS or self._depth > _MOST_STEPS:
            return None
        if value not in self._known:
            self._depth += 1
            self._known[value] = self._evaluate(value)
            self._depth -= 1
        return self._known[value]

    def _evaluate(self, value: Value) -> Elements | None:
        op, index = value.op, value.index
        loop = self._owners.get(value.block) if op is None else self.of(op)
        if loop is not None and index < len(loop.op.operands):
            if loop.keeps(index):
                return self._elements(loop.op.operands[index])
            step = self._step(loop, index) if op is not None and loop.is_exact else 0
            start = self.integer(loop.op.operands[index]) if step else None
            return None if start is None else (start + step * loop.trips,)
        if op is None or op.regions or len(op.operands) > _MOST_TERMS:
            return None
        types, known = [each.type for each in op.operands], [self._elements(v) for v in op.operands]
        site = Site(op.kind, op.attrs, types, known, [each.type for each in op.results])
        return evaluate(site).facts[index][1]
