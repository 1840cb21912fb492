"""One walk from a cluster's last op to its first, which adds up work and finds the peak of memory.

Going backwards, a value is live from the first use that is met, and an op is dead if none is.
"""

import math
from collections.abc import Mapping
from typing import Final

from partitioner.cost.loops import Loop, Loops
from partitioner.cost.shards import Splits, shard_type
from partitioner.dialects import sharding
from partitioner.ir import Block, Function, Operation, Type, Value
from partitioner.ops import Effect, calls, costs, effect_of, record_of, traits

MOST: Final = (1 << 62) - 1
"""Figures stop here, so that they stay machine integers however loops nest."""
_DEEPEST: Final = 100


class Kind:
    """What the walk asks of an op's record."""

    def __init__(self, kind: str) -> None:
        record = record_of(kind)
        self.rule: costs.CostRule = record.flops
        self.is_pure: bool = effect_of(kind) in (Effect.PURE, Effect.NONDETERMINISTIC, Effect.READ)
        self.is_free: bool = self.rule is costs.free or self.rule is costs.copies
        self.reads_no_data: bool = kind in traits.READS_ONLY_SHAPES or kind in traits.FILLS_LIKE
        self.is_view: bool = kind in traits.VIEW or kind == sharding.SHARDING_OP
        self.is_view = self.is_view and not self.reads_no_data
        self.is_constant: bool = kind in traits.CONSTANT
        self.is_caller: bool = kind in traits.CALLER
        self.is_collective: bool = kind in traits.COLLECTIVE
        self.meets_host: bool = kind in traits.CALLS_HOST or kind in traits.FEEDS
        self.is_in_place: bool = kind in traits.ELEMENTWISE or kind in traits.ALONG_AXIS
        self.fuses_operands: bool = self.is_in_place or kind in traits.REDUCTION
        self.is_fusible: bool = self.is_in_place or kind in traits.DATA_MOVEMENT
        self.is_opaque: bool = kind in traits.OPAQUE or record.effect is Effect.UNREGISTERED


class Summary:
    """Of one run of a block."""

    def __init__(self) -> None:
        self.flops = 0
        self.core_flops = 0
        self.to_replicas = 0
        self.to_host = 0
        self.from_host = 0
        self.peak = 0
        """Without the values that it is given."""
        self.has_effects = False
        self.needs: dict[Value, int] = {}
        """The arguments and the outer values whose elements it reads."""

    def add(self, other: "Summary", times: int) -> None:
        self.flops = min(self.flops + other.flops * times, MOST)
        self.core_flops = min(self.core_flops + other.core_flops * times, MOST)
        self.to_replicas = min(self.to_replicas + other.to_replicas * times, MOST)
        self.to_host = min(self.to_host + other.to_host * times, MOST)
        self.from_host = min(self.from_host + other.from_host * times, MOST)


class Walk:
    """For one cluster. `in_place` are its outputs that overwrite a variable's buffer."""

    def __init__(
        self,
        functions: Mapping[str, Function],
        sizes: costs.Sizes,
        splits: Splits,
        in_place: list[Value],
    ) -> None:
        self._functions = functions
        self._sizes = sizes
        self._splits = splits
        self._loops = Loops(functions)
        self._kinds: dict[str, Kind] = {}
        self._flops: dict[tuple[object, ...], int] = {}
        self._bytes: dict[Type, int] = {}
        self._owners: dict[Value, Value] = {}
        self._callees: dict[Block, Summary] = {}
        self._depth = 0
        self._unsized: set[tuple[object, ...]] = set()
        self.tensors: dict[Type, Value] = {}
        """For the type of each buffer on a core, the first tensor that has it."""
        self.open_loops: dict[Loop, None] = {}
        self.opaque: dict[str, None] = {}
        """The kinds of op whose work is not known."""
        self.unsized_ops = 0
        self._in_place = {self._owner(value) for value in in_place}

    def local_type(self, value: Value) -> Type:
        cut = self._splits.get(value) if self._splits else None
        return value.type if cut is None else shard_type(value.type, cut)

    def bytes_of(self, type: Type) -> int:
        found = self._bytes.get(type)
        if found is None:
            found = self._bytes[type] = self._sizes[type][1] if costs.width_of(type.element) else 0
        return found

    def _total(self, values: list[Value]) -> int:
        return sum([self.bytes_of(self.local_type(value)) for value in values])

    def _kind(self, op: Operation) -> Kind:
        found = self._kinds.get(op.kind)
        if found is None:
            found = self._kinds[op.kind] = Kind(op.kind)
        return found

    def _viewed(self, value: Value) -> Value | None:
        """The value whose buffer this one shares. A list is updated in place."""
        op = value.op
        if op is None or value.index >= len(op.operands):
            return None
        operand, kind = op.operands[value.index], self._kind(op)
        if kind.is_view:
            return operand
        is_list = value.type.dtype == "variant"
        if op.regions or kind.is_caller:
            loop = self._loops.of(op)
            return operand if loop is not None and (is_list or loop.keeps(value.index)) else None
        return operand if is_list and op.kind not in traits.CREATES_LIST else None

    def _owner(self, value: Value) -> Value:
        viewed = self._viewed(value)
        if viewed is None:
            return value
        views = [value]
        while viewed is not None:
            value = self._owners.get(viewed, viewed)
            views.append(viewed)
            viewed = self._viewed(value)
        for view in views:
            self._owners[view] = value
        return value

    def _buffer(self, value: Value, op: Operation) -> int:
        """The bytes that a result holds on a core while it is live."""
        kind = self._kind(op)
        if kind.is_constant or value in self._in_place:
            return 0
        if op.kind in traits.CREATES_LIST and value.type.subtypes and len(op.operands) > 1:
            length = self._loops.integer(op.operands[1])
            if length is None or length < 0:
                self.unsized_ops += 1
            return max(length or 1, 1) * self.bytes_of(value.type.subtypes[0])
        type = self.local_type(value)
        size = self.bytes_of(type)
        if kind.is_fusible and op.operands and op.operands[0].type is not value.type:
            # A broadcast that is fused into its users keeps only its operands alive.
            held = self._total(op.operands)
            if held < size and all(self._kind(user).fuses_operands for user in value.users):
                return held
        self.tensors[type] = value
        return size

    def _use(self, value: Value, block: Block, live: dict[Value, int]) -> int:
        """The bytes that become live."""
        if value in live:
            return 0
        owner = self._owner(value)
        if owner is not value:
            live[value] = 0
            if owner in live:
                return 0
        op = owner.op
        size = live[owner] = self._buffer(owner, op) if op is not None and op.block is block else 0
        return size

    def summarize(self, block: Block, loop: Loop | None = None) -> Summary:
        """`loop` is the one whose body the block is."""
        summary, end = Summary(), block.last
        if end is None:
            return summary
        live, held = summary.needs, 0
        for index, value in enumerate(end.operands):
            if loop is None or not loop.keeps(index):
                held += self._use(value, block, live)
        peak = held
        op = end.prev
        while op is not None:
            kind = self._kind(op)
            made, is_needed = 0, not kind.is_pure
            for value in op.results:
                if value in live:
                    made += live.pop(value)
                    is_needed = True
            if op.regions or kind.is_caller:
                inner, used = self._nested(op, summary, is_needed)
                for value in used:
                    held += self._use(value, block, live)
                peak = max(peak, held + max(inner - made, 0))
                held -= made
            elif is_needed and not kind.is_constant:
                if not kind.reads_no_data:
                    for value in op.operands:
                        held += self._use(value, block, live)
                peak = max(peak, held - made if kind.is_in_place else held)
                held -= made
                self._count(op, kind, summary)
            op = op.prev
        summary.peak = min(peak, MOST)
        return summary

    def _count(self, op: Operation, kind: Kind, summary: Summary) -> None:
        if not kind.is_pure:
            summary.has_effects = True
            if kind.is_collective:
                summary.to_replicas += self._total(op.operands[:1])
            elif kind.meets_host:
                summary.to_host += self._total(op.operands)
                summary.from_host += self._total(op.results)
        if kind.is_opaque:
            self.opaque[op.kind] = None
        if kind.is_free:
            return
        parts: list[object] = [op.kind, op.attrs]
        for value in op.operands:
            parts.append(value.type)
        for value in op.results:
            parts.append(value.type)
        key = tuple(parts)
        flops = self._flops.get(key)
        if flops is None:
            flops = int(min(kind.rule(op, self._sizes), MOST))
            # Later operands and results can be a kernel's scratch space, which has no size.
            if not all(each.type.is_static for each in op.operands[:2] + op.results[:1]):
                self._unsized.add(key)
            self._flops[key] = flops
        if self._unsized and key in self._unsized:
            self.unsized_ops += 1
        summary.flops += flops
        if self._splits:
            cuts = [self._splits.get(value, ()) for value in op.operands + op.results]
            flops //= max([math.prod(cut) for cut in cuts], default=1)
        summary.core_flops += flops

    def _inner(self, op: Operation, block: Block, loop: Loop | None) -> Summary:
        """A function is walked once. One that is recursive, or called too deep, is opaque."""
        found = self._callees.get(block)
        if found is None:
            found = self._callees[block] = Summary()
            if self._depth < _DEEPEST:
                found.peak = -1
                self._depth += 1
                found = self._callees[block] = self.summarize(block, loop)
                self._depth -= 1
            else:
                self.opaque[op.kind] = None
        elif found.peak < 0:
            self.opaque[op.kind] = None
        return found

    def _nested(self, op: Operation, summary: Summary, is_needed: bool) -> tuple[int, list[Value]]:
        """Adds the work of regions or callees. Gives their peak, and the values that they read."""
        loop, blocks = self._loops.of(op), list(op.regions)
        if not blocks:
            names = calls.callees_of(op)
            blocks = [self._functions[name].body for name in names if name in self._functions]
        if not blocks or any(block.last is None for block in blocks):
            self.opaque[op.kind] = None
        inner = [
            self._inner(op, block, loop if loop is not None and block is loop.body else None)
            for block in blocks
        ]
        has_effects = any(each.has_effects for each in inner)
        if not inner or not (is_needed or has_effects):
            return 0, []
        summary.has_effects = summary.has_effects or has_effects
        passed = op.operands if op.regions else calls.call_arguments(op)
        used = op.operands[: len(op.operands) - len(passed)]
        if op.regions and not blocks[0].args:
            used = list(op.operands)
        for block, each in zip(blocks, inner, strict=True):
            for value in each.needs:
                if value.block is not block:
                    used.append(value)
                elif value.op is None and value.index < len(passed):
                    used.append(passed[value.index])
        if loop is not None:
            trips = 1 if loop.trips < 0 else loop.trips
            if not loop.is_exact:
                self.open_loops[loop] = None
            summary.add(inner[0], trips + 1)
            summary.add(inner[1], trips)
        elif op.kind in traits.CONTROL_REGIONS or not op.regions:
            dearest = inner[0]
            for each in inner:
                dearest = each if each.flops > dearest.flops else dearest
            summary.add(dearest, 1)
        else:
            for each in inner:
                summary.add(each, 1)
        return max([each.peak for each in inner]), used
