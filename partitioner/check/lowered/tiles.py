"""What a sharding means: the host ops that give each core its tile, and that join the tiles."""

import math

from partitioner.check.lowered.run import Run
from partitioner.check.terms import Unmodelled
from partitioner.dialects.sharding import Kind, Sharding
from partitioner.ir import NO_ATTRS, Attrs, Operation, Type, attrs_of
from partitioner.ir.types import DYNAMIC


class Tiling:
    """How a tensor of one type lies on the cores of a replica. Tiles are padded to one shape."""

    def __init__(self, run: Run, sharding: Sharding, type: Type, cores: int) -> None:
        self._run = run
        self._dtype = type.dtype
        self.cores = list(range(cores) if sharding.kind is Kind.REPLICATED else sharding.devices)
        """In row-major order of the tiles, with the copies of a tile side by side."""
        self._pieces = list(sharding.splits)
        self._sizes = list([DYNAMIC] * len(self._pieces) if type.shape is None else type.shape)
        self._axes = [axis for axis, pieces in enumerate(self._pieces) if pieces > 1]
        if not self.cores or max(self.cores) >= cores or max([-1, *self._axes]) >= len(self._sizes):
            raise Unmodelled("a sharding does not fit its tensor or its cores")
        self._copies = len(self.cores) // math.prod([self._pieces[axis] for axis in self._axes])
        self._open = [axis for axis in self._axes if self._sizes[axis] == DYNAMIC]

    def _op(self, kind: str, dtype: str, inputs: list[int], attrs: Attrs = NO_ATTRS) -> int:
        ledger = self._run.ledger
        label = ledger.rules.of(Operation(kind, [], (), attrs)).label
        return ledger.of(label, (dtype, self._run.device), tuple(inputs))

    def _vector(self, values: list[int]) -> int:
        return self._run.ledger.integers("i64", (len(values),), values)

    def _axis(self, axis: int) -> int:
        return self._run.ledger.integers("i32", (), [axis])

    def whole_shape(self, part: int, rank: int) -> int:
        """The shape of a tensor that exists only as its parts."""
        shape = self._run.ledger.shape(part, "i64")
        factors = (self._pieces + [1] * rank)[:rank]
        return self._op("tf.Mul", "i64", [shape, self._vector(factors)]) if self._axes else shape

    def split(self, whole: int) -> list[int]:
        """The value of each of `cores`."""
        tiles = [self._padded_to_multiples(whole) if self._open else whole]
        for axis in self._axes:
            tiles = [piece for tile in tiles for piece in self._cut(tile, axis)]
        return [tile for tile in tiles for _ in range(self._copies)]

    def _padded_to_multiples(self, whole: int) -> int:
        rank = len(self._sizes)
        multiples = [self._pieces[axis] if axis in self._open else 1 for axis in range(rank)]
        negated = self._op("tf.Neg", "i64", [self._run.ledger.shape(whole, "i64")])
        missing = self._op("tf.FloorMod", "i64", [negated, self._vector(multiples)])
        sides = [self._vector([0] * rank), missing]
        amounts = self._op("tf.Pack", "i64", sides, attrs_of({"axis": 1}))
        return self._op("tf.Pad", self._dtype, [whole, amounts])

    def _missing(self, axis: int) -> int:
        return 0 if axis in self._open else -self._sizes[axis] % self._pieces[axis]

    def _cut(self, tile: int, axis: int) -> list[int]:
        ledger, pieces, dtype = self._run.ledger, self._pieces[axis], self._dtype
        if self._missing(axis):
            amounts = [0, 0] * len(self._sizes)
            amounts[2 * axis + 1] = self._missing(axis)
            padding = ledger.integers("i64", (len(self._sizes), 2), amounts)
            tile = self._op("tf.Pad", dtype, [tile, padding])
        split = self._op("tf.Split", str(pieces), [self._axis(axis), tile])
        return [ledger.of("an output", (index, dtype), (split,)) for index in range(pieces)]

    def join(self, parts: list[int], measured: int) -> int:
        """The whole, from the value on each of `cores` and the shape that the program reports."""
        if not self._axes:
            return parts[self.cores.index(min(self.cores))]
        tiles = parts[:: self._copies]
        for axis in reversed(self._axes):
            pieces = self._pieces[axis]
            rows = [tiles[start : start + pieces] for start in range(0, len(tiles), pieces)]
            tiles = [self._op("tf.Concat", self._dtype, [self._axis(axis), *row]) for row in rows]
        if not self._open and not any(self._missing(axis) for axis in self._axes):
            return tiles[0]
        size = measured if self._open else self._vector(self._sizes)
        start = self._vector([0] * len(self._sizes))
        return self._op("tf.Slice", self._dtype, [tiles[0], start, size])
