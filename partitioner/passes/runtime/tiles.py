"""Cuts a cluster's inputs into what each core takes, and joins what the cores give."""

import math
from collections.abc import Sequence

from partitioner.diagnostics import GraphError, count
from partitioner.dialects import sharding, tf
from partitioner.dialects.sharding import Kind, Sharding
from partitioner.ir import Attr, Builder, Operation, Type, Value
from partitioner.ir.attributes import Scalar
from partitioner.ir.literals import dense
from partitioner.ir.types import DYNAMIC, I32, I64, tensor_type
from partitioner.passes.runtime.shardings import serialized

_AXIS = tensor_type(I32, ())
SHAPE_TYPE = tensor_type(I64, (DYNAMIC,))
_WEIGHT_MARK = "_ici_weight_distribution_mlir_bridge_marker"
"""Marks the ops that send a weight from core to core. The ops that cut it inherit the mark."""


class Layout:
    """How one input or output of a cluster is spread over a replica's cores."""

    def __init__(self, cluster: Operation, value: Value, encoded: Attr, cores: int) -> None:
        found = sharding.decode(serialized(encoded))
        assert found is not None
        self.cluster, self.value, self.kind = cluster, value, found.kind
        self.cores = tuple(range(cores)) if found.kind is Kind.REPLICATED else found.devices
        """The cores that hold a tile or a copy, in the order of the tiles."""
        self._cuts = [(axis, pieces) for axis, pieces in enumerate(found.splits) if pieces > 1]
        self._rank = len(found.splits) if value.type.shape is None else len(value.type.shape)
        self._copies = (
            math.prod(found.tiles[len(found.splits) :]) if self._cuts else len(self.cores)
        )
        self._check(found, cores)

    def _check(self, found: Sharding, cores: int) -> None:
        shape = self.value.type.shape
        if found.kind is Kind.MAXIMAL:
            if len(found.devices) != 1 or not 0 <= found.devices[0] < cores:
                raise self._error(f"names a core that is not among a replica's {cores}")
        elif found.kind is Kind.TILED and set(found.subgroups) <= {Kind.REPLICATED}:
            is_whole = min(found.tiles, default=0) > 0 and math.prod(found.tiles) == cores
            if not is_whole or sorted(found.devices) != list(range(cores)):
                raise self._error(f"does not give one tile to each of {count(cores, 'core')}")
            if self._cuts and shape is not None and self._cuts[-1][0] >= len(shape):
                raise self._error(f"cuts a dimension that {self.value.type} does not have")
        elif found.kind is not Kind.REPLICATED:
            raise self._error("is not replicated, maximal or tiled")

    def _error(self, problem: str) -> GraphError:
        message = f"In {self.cluster.label}, the sharding of {self.value.label} {problem}."
        fix = f"Correct the sharding, or the cluster's `{sharding.CORES}`."
        return GraphError("bad-sharding", message, fix, self.cluster)

    def check_partition(self, op: Operation, parts: int) -> None:
        """Checks a TPUPartitionedInputV2 or TPUPartitionedOutputV2 that has so many parts."""
        if self.kind is Kind.MAXIMAL or parts != len(self.cores):
            held = count(len(self.cores), "core")
            raise self._error(f"puts it on {held}, and {op.label} has {count(parts, 'part')}")

    @property
    def cuts_unknown_size(self) -> bool:
        return any(_size(self.value.type, axis) == DYNAMIC for axis, _ in self._cuts)

    @property
    def tile_type(self) -> Type:
        """Tiles have one shape: the last ones are padded."""
        type = self.value.type
        for axis, pieces in self._cuts:
            size = _size(type, axis)
            type = _resized(type, axis, size if size == DYNAMIC else -(-size // pieces))
        return type

    @property
    def _given_parts(self) -> list[Value] | None:
        op = self.value.op
        if op is None or op.kind != tf.PARTITIONED_INPUT:
            return None
        is_packed = op.attrs.flag("is_packed") and len(op.operands) == 1 and not self._cuts
        parts = op.operands * len(self.cores) if is_packed else op.operands
        self.check_partition(op, len(parts))
        return parts

    def shape(self, builder: Builder) -> Value:
        """The shape of a whole input, even of one that exists only as parts."""
        parts = self._given_parts
        shape = builder.value(tf.SHAPE, [parts[0] if parts else self.value], SHAPE_TYPE)
        if not parts or not self._cuts:
            return shape
        assert self.value.op is not None
        factors = [1] * len(self.value.op.attrs.array("partition_dims"))
        if self._cuts[-1][0] >= len(factors):
            raise self._error("cuts a dimension that its `partition_dims` does not have")
        for axis, pieces in self._cuts:
            factors[axis] = pieces
        return builder.value("tf.Mul", [shape, _vector(builder, factors)], SHAPE_TYPE)

    def split(self, builder: Builder) -> list[Value]:
        """An input's value for each of `cores`."""
        if given := self._given_parts:
            return given
        source = self.value.op
        marks: dict[str, Attr] = {}
        if source is not None and source.attrs.flag(_WEIGHT_MARK):
            marks[_WEIGHT_MARK] = True
        tiles = [self._padded(builder, marks) if self.cuts_unknown_size else self.value]
        for axis, pieces in self._cuts:
            tiles = [each for tile in tiles for each in _split(builder, tile, axis, pieces, marks)]
        return [tile for tile in tiles for _ in range(self._copies)]

    def _padded(self, builder: Builder, marks: dict[str, Attr]) -> Value:
        """The input, with each unknown size rounded up to a multiple of its number of tiles."""
        value, multiples = self.value, [1] * self._rank
        for axis, pieces in self._cuts:
            if _size(value.type, axis) == DYNAMIC:
                multiples[axis] = pieces
        type = tensor_type(I64, (self._rank,))
        negated = builder.value("tf.Neg", [builder.value(tf.SHAPE, [value], type)], type)
        after = builder.value("tf.FloorMod", [negated, _vector(builder, multiples)], type)
        sides = [_vector(builder, [0] * self._rank), after]
        padding = builder.value("tf.Pack", sides, tensor_type(I64, (self._rank, 2)), {"axis": 1})
        return builder.value("tf.Pad", [value, padding], value.type, marks)

    def join(self, builder: Builder, parts: Sequence[Value], measured: Value | None) -> Value:
        """An output, from its value on each of `cores`, and its shape if the program returns it."""
        if not self._cuts:
            return parts[self.cores.index(min(self.cores))]
        tiles = list(parts[:: self._copies])
        for axis, pieces in self._cuts[::-1]:
            size = _size(tiles[0].type, axis)
            type = _resized(tiles[0].type, axis, size if size == DYNAMIC else size * pieces)
            rows = [tiles[start : start + pieces] for start in range(0, len(tiles), pieces)]
            tiles = [
                builder.value("tf.Concat", [builder.constant(axis, _AXIS), *row], type)
                for row in rows
            ]
        whole, shape = tiles[0], self.value.type.shape
        if measured is not None:
            bounds = [_vector(builder, [0] * self._rank), measured]
            return builder.value("tf.Slice", [whole, *bounds], self.value.type)
        if shape is None or whole.type.shape == shape:
            return whole
        # To Slice, as to a type, a size of -1 means all that there is.
        bounds = [_vector(builder, [0] * len(shape)), _vector(builder, shape)]
        return builder.value("tf.Slice", [whole, *bounds], self.value.type)


def _size(type: Type, axis: int) -> int:
    return DYNAMIC if type.shape is None else type.shape[axis]


def _resized(type: Type, axis: int, size: int) -> Type:
    if type.shape is None:
        return type
    return tensor_type(type.element, (*type.shape[:axis], size, *type.shape[axis + 1 :]))


def _vector(builder: Builder, numbers: Sequence[int]) -> Value:
    return builder.constant(list(numbers), tensor_type(I64, (len(numbers),)))


def _split(
    builder: Builder, value: Value, axis: int, pieces: int, marks: dict[str, Attr]
) -> list[Value]:
    size, rank = _size(value.type, axis), len(value.type.shape or ())
    if size != DYNAMIC and (missing := -size % pieces):
        size += missing
        amounts = [(0, missing if at == axis else 0) for at in range(rank)]
        padding = builder.constant(amounts, tensor_type(I64, (rank, 2)))
        value = builder.value("tf.Pad", [value, padding], _resized(value.type, axis, size), marks)
    type = _resized(value.type, axis, size if size == DYNAMIC else size // pieces)
    along = builder.value(tf.CONST, (), _AXIS, {"value": dense(axis, _AXIS), **marks})
    attrs = {"num_split": Scalar(str(pieces), I32), **marks}
    return builder.create("tf.Split", [along, value], [type] * pieces, attrs).results
