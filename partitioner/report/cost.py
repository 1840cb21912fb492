"""What one run of a cluster costs. docs/cost.md explains each figure."""

import heapq
from collections import Counter
from collections.abc import Container, Mapping
from typing import Literal

import msgspec

from partitioner.analysis.transfers import tensor_name
from partitioner.cost.boundary import Boundary, Input, is_for_tpu
from partitioner.cost.shards import find_splits
from partitioner.cost.walk import MOST, Summary, Walk
from partitioner.ir import Function, Type, Value
from partitioner.ops.costs import Sizes, width_of
from partitioner.report.variable_names import VariableNames
from partitioner.topology.placement import Placement
from partitioner.topology.slices import SLICES

_MOST_TENSORS = 5
_TILE = (8, 128)


class Tensor(msgspec.Struct):
    """The first tensor of its type."""

    name: str
    type: str
    """Of one core's shard."""
    bytes: int
    padded_bytes: int
    """In the layout that needs the least padding."""


class Memory(msgspec.Struct):
    lower_bound: int
    """Certain: no compiler can do with less on the fullest core."""
    peak: int
    """An estimate from liveness, without padding."""
    largest: list[Tensor]
    worst_padding: list[Tensor]


class OnSlice(msgspec.Struct):
    name: str
    core_memory: int
    lower_bound_share: float
    peak_share: float
    min_seconds: float
    """The roofline bound on one run."""
    limited_by: Literal["compute", "memory"]


class OpenLoop(msgspec.Struct):
    name: str
    most_trips: int | None
    """The loop is counted with these, or else with one."""


class Unknown(msgspec.Struct):
    """What the figures leave out."""

    loops: list[OpenLoop]
    unsized_ops: int
    """Each unknown dimension of their tensors counts as 1."""
    unsized_variables: int
    opaque_ops: list[str]
    """The kinds of op whose work is not known."""


class DynamicInput(msgspec.Struct):
    name: str
    type: str


class Cost(msgspec.Struct):
    """For one run. All but `flops` is for one core, with shardings applied."""

    flops: int
    """For one replica. A multiply-add is two."""
    core_flops: int
    variable_bytes: int
    bytes_to_replicas: int
    bytes_to_host: int
    bytes_from_host: int
    memory: Memory
    slice: OnSlice | None
    """None unless the option `topology` names a slice."""
    dynamic_inputs: list[DynamicInput]
    """The step is compiled again for each new size of these."""
    unknown: Unknown

    @property
    def is_partial(self) -> bool:
        return any(msgspec.structs.astuple(self.unknown)) or bool(self.dynamic_inputs)


class Costs:
    """Costs the clusters of one module. Lists are cut at `most` items, unless that is None."""

    def __init__(
        self, functions: Mapping[str, Function], names: VariableNames, slice: str, most: int | None
    ) -> None:
        self._names = names
        self._functions, self._slice, self._most = functions, slice, most
        self._sizes = Sizes(guesses=False)

    def of(self, boundary: Boundary, written: Container[Value]) -> Cost:
        """`written` are the handles of the variables that the cluster updates."""
        inputs = list({each.source: each for each in boundary.inputs}.values())
        in_place = _updates(boundary, [each for each in inputs if each.source in written])
        walk = Walk(self._functions, self._sizes, find_splits(boundary), in_place)
        summary = walk.summarize(boundary.body)
        given: dict[Type, Input] = {}
        fed = variables = 0
        for each in inputs:
            type = each.type if each.inner.type.is_resource else walk.local_type(each.inner)
            given.setdefault(type, each)
            if each.is_variable:
                variables += walk.bytes_of(type)
            else:
                fed += walk.bytes_of(type)
        bound = boundary.lower_bound(boundary.resident(self._sizes, summary.needs))
        peak = max(fed + variables + summary.peak, bound)
        memory = Memory(min(bound, MOST), min(peak, MOST), *self._tensors(walk, given, boundary))
        unsized = [each for each in inputs if not each.type.is_static]
        loops = [
            OpenLoop(each.op.origin or each.op.kind, None if each.trips < 0 else each.trips)
            for each in reversed(walk.open_loops)
        ]
        has_peers = Placement(boundary.cluster).replicas > 1
        return Cost(
            flops=min(summary.flops, MOST),
            core_flops=min(summary.core_flops, MOST),
            variable_bytes=min(variables, MOST),
            bytes_to_replicas=min(summary.to_replicas, MOST) if has_peers else 0,
            bytes_to_host=min(summary.to_host, MOST),
            bytes_from_host=min(summary.from_host, MOST),
            memory=memory,
            slice=self._on_slice(summary, memory) if is_for_tpu(boundary.cluster) else None,
            dynamic_inputs=[
                DynamicInput(tensor_name(each.source), each.type.text)
                for each in [each for each in unsized if not each.is_variable][: self._most]
            ],
            unknown=Unknown(
                loops[: self._most],
                walk.unsized_ops,
                sum(each.is_variable for each in unsized),
                sorted(walk.opaque)[: self._most],
            ),
        )

    def _tensors(
        self, walk: Walk, given: dict[Type, Input], boundary: Boundary
    ) -> tuple[list[Tensor], list[Tensor]]:
        """The largest, and those that lose the most bytes to padding."""
        types = {**given, **walk.tensors}
        sizes = {type: size for type in types if type.is_static and (size := walk.bytes_of(type))}
        waste = {type: _padded_bytes(type, size) - size for type, size in sizes.items()}

        def top(figures: dict[Type, int]) -> list[Tensor]:
            return [
                Tensor(
                    self._name(given[type], boundary)
                    if type in given
                    else tensor_name(walk.tensors[type]),
                    type.text,
                    min(sizes[type], MOST),
                    min(sizes[type] + waste[type], MOST),
                )
                for type in heapq.nlargest(_MOST_TENSORS, figures, key=figures.__getitem__)
                if figures[type]
            ]

        return top(sizes), top(waste)

    def _name(self, given: Input, boundary: Boundary) -> str:
        source = given.source
        return (
            self._names.of(source, boundary.cluster) if given.is_variable else tensor_name(source)
        )

    def _on_slice(self, summary: Summary, memory: Memory) -> OnSlice | None:
        if not self._slice:
            return None
        core = SLICES[self._slice].core
        computing = min(summary.core_flops, MOST) / core.flops
        moving = memory.lower_bound / core.bandwidth if core.bandwidth else 0
        return OnSlice(
            self._slice,
            core.memory,
            _rounded(memory.lower_bound / core.memory),
            _rounded(memory.peak / core.memory),
            _rounded(max(computing, moving)),
            "compute" if computing >= moving else "memory",
        )


def _rounded(number: float) -> float:
    return float(f"{number:.3g}")


def _updates(boundary: Boundary, variables: list[Input]) -> list[Value]:
    """An output for each variable that is read and written. Any of its type stands for its own."""
    left = Counter([each.inner.type for each in variables])
    found = []
    for value in reversed(boundary.outputs):  # Lifting adds its outputs last.
        if left.get(value.type):
            left[value.type] -= 1
            found.append(value)
    return found


def _padded_bytes(type: Type, size: int) -> int:
    """XLA chooses which two dimensions are minor, and pads those. A vector is one row of tiles."""
    shape, (rows, lanes) = type.shape or (), _TILE
    if len(shape) < 2:
        return _rounded_up(shape[0], lanes) * width_of(type.element) if shape else size
    dims = [each for each, times in Counter(shape).items() for _ in range(min(times, 2))]
    return min(
        size * _rounded_up(row, rows) * _rounded_up(lane, lanes) // (row * lane)
        for at, lane in enumerate(dims[:8])
        for other, row in enumerate(dims[:8])
        if at != other
    )


def _rounded_up(size: int, step: int) -> int:
    return -(-size // step) * step
