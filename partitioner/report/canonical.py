"""Writes a block as numbers that do not depend on names or on the order of its listing.

Ops are numbered as a search from the block's outputs meets them. Equal numbers therefore mean
equal graphs. Hashes only choose where the search starts, so a poor choice can tell two equal
blocks apart, and never makes two different blocks equal.
"""

from collections import Counter
from collections.abc import Callable, Sequence

from partitioner.ir import Operation, Value

Record = tuple[int, Sequence[Value], Sequence[Operation]]
"""What an op is, the values that it takes in order, and the ops that it follows in any order."""
Root = tuple[Record, Operation | None]
"""An output, or an op that nothing uses."""

_MOST_REFINED = 100_000
"""How many visits of ops may go into telling apart outputs that look alike."""


class Numbering:
    def __init__(
        self,
        records: dict[Operation, Record],
        label_of: Callable[[Value], int],
        indices: dict[Value, int],
        args: list[Value],
    ) -> None:
        """`records` is in the block's order. `args` are the inputs whose order has a meaning.

        `indices` stands in for the positions of results whose own order has none.
        """
        self.order: list[int] = []
        """The positions of the roots, in the order in which they were taken."""
        self._indices = indices
        self.numbers: list[int] = []
        self.inputs: dict[Value, int] = {arg: index for index, arg in enumerate(args)}
        self._records, self._label_of = records, label_of
        self._ids: dict[Operation, int] = {}
        self._hashes: dict[Operation | None, int] = {}

    def run(self, first: list[Record], roots: list[Root]) -> None:
        """Numbers from `first` in its order, and then from `roots` in an order of its own."""
        pending, budget = self._records, _MOST_REFINED
        self._hash(pending, {})
        self._search([(record, None) for record in first])
        weights: dict[Value, int] = {}
        positions = list(range(len(roots)))
        while roots:
            keys = [self._hash_of(record, weights) for record, _ in roots]
            times = Counter(keys)
            order = sorted(range(len(roots)), key=keys.__getitem__)
            chosen = [each for each in order if times[keys[each]] == 1]
            if budget < 0:
                chosen = order
            elif not chosen and pending is not self._records:
                chosen = order[:1]
            self._search([roots[each] for each in chosen])
            self.order += [positions[each] for each in chosen]
            done = set(chosen)
            left = [each for each in range(len(roots)) if each not in done]
            roots, positions = [roots[each] for each in left], [positions[each] for each in left]
            if roots:
                # What has a number by now, and who else uses an input, tells the rest apart.
                pending = {op: each for op, each in pending.items() if op not in self._ids}
                budget -= len(pending) + len(roots)
                weights = {}
                for label, operands, _ in [*pending.values(), *[each for each, _ in roots]]:
                    for index, value in enumerate(operands):
                        weights[value] = weights.get(value, 0) + hash((label, index))
                self._hash(pending, weights)
        self.numbers += [self._label_of(value) for value in self.inputs]

    def _hash(self, records: dict[Operation, Record], weights: dict[Value, int]) -> None:
        hashes = self._hashes
        for op, record in records.items():
            hashes[op] = self._hash_of(record, weights)

    def _hash_of(self, record: Record, weights: dict[Value, int]) -> int:
        """Only of integers, whose hashes are the same in every process."""
        found, operands, earlier = record
        hashes, indices = self._hashes, self._indices
        for value in operands:
            source = hashes.get(value.op)
            if source is None:
                found = hash((found, self._label_of(value), self.inputs.get(value, -2)))
            else:
                found = hash((found, source, indices.get(value, value.index)))
            if weights:
                number = -2 if value.op is None else self._ids.get(value.op, -2)
                found = hash((found, weights[value], number))
        return hash((found, sum([hashes[each] for each in earlier]))) if earlier else found

    def _search(self, roots: list[Root]) -> None:
        ids, records, inputs, write = self._ids, self._records, self.inputs, self.numbers.append
        indices = self._indices
        queue: list[Record] = []
        for record, op in roots:
            if op is None or op not in ids:
                queue.append(record)
                write(-1 if op is None else ids.setdefault(op, len(ids)))
        for label, operands, earlier in queue:  # The list grows as it is read.
            write(label)
            write(len(earlier) << 32 | len(operands))
            for value in operands:
                source = value.op
                if source is not None and source in records:
                    number = ids.get(source)
                    if number is None:
                        number = ids[source] = len(ids)
                        queue.append(records[source])
                    write(number << 32 | indices.get(value, value.index))
                else:
                    write(~inputs.setdefault(value, len(inputs)))
            if earlier:
                for op in sorted(earlier, key=lambda op: (ids.get(op, -1), self._hashes[op])):
                    if op not in ids:
                        ids[op] = len(ids)
                        queue.append(records[op])
                    write(ids[op])
