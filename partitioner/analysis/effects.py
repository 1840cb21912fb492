"""What running an op does, with all that its regions and callees do.

Passes that move ops ask `of`, for which all state without a handle is one world. Control edges
come from `accesses`, which splits the world into channels as TensorFlow's executor does.
"""

from collections.abc import Iterable
from typing import Final

from partitioner.analysis.aliases import (
    ANY,
    NONE,
    REFERENCES,
    Aliases,
    Variable,
    Variables,
    may_overlap,
)
from partitioner.analysis.named import Named
from partitioner.dialects import tf
from partitioner.ir import Argument, Module, Operation, Value
from partitioner.ir.attributes import as_integer
from partitioner.ops import Effect, Ordering, calls, effect_of, record_of, traits
from partitioner.ops.channels import Channel
from partitioner.ops.state import overwritten_tensors

State = Variable | Channel
Accesses = dict[State, bool]
"""For each piece of state, whether it is written. `ANY` stands for all that is not isolated."""

_WORLD: Final = Channel("world")
_VARYING: Final = Channel("varying")
"""These two become `Effects.world` and `Effects.varies`."""

_DEEPEST_CALL: Final = 60
"""Past this depth of regions and calls, a callee is taken to do anything."""


class Effects:
    """Callers share these, so do not change one."""

    __slots__ = ("reads", "varies", "world", "writes")

    def __init__(
        self,
        reads: Variables = NONE,
        writes: Variables = NONE,
        world: bool = False,
        varies: bool = False,
    ) -> None:
        self.reads = reads
        self.writes = writes
        """These may be read too."""
        self.world = world
        """Acts on state that has no handle, or is unknown. All such ops keep their order."""
        self.varies = varies
        """Equal operands may give another result on another run or replica."""

    @property
    def is_ordered(self) -> bool:
        """Whether the op can conflict with any other."""
        return bool(self.world or self.reads or self.writes)

    @property
    def touches(self) -> Variables:
        return self.reads | self.writes if self.reads else self.writes

    def conflicts_with(self, other: "Effects") -> bool:
        return (
            (self.world and other.world)
            or may_overlap(self.writes, other.touches)
            or may_overlap(self.reads, other.writes)
        )


PURE: Final = Effects()


def combined(parts: Iterable[Effects]) -> Effects:
    reads: set[Variable] = set()
    writes: set[Variable] = set()
    world = varies = False
    for part in parts:
        if part is not PURE:
            reads |= part.reads
            writes |= part.writes
            world, varies = world or part.world, varies or part.varies
    effects = Effects(frozenset(reads), frozenset(writes), world, varies)
    return effects if effects.is_ordered or varies else PURE


def _add(accesses: Accesses, state: State, writes: bool) -> None:
    if writes or state not in accesses:
        accesses[state] = writes


def _anything(finely: bool) -> Accesses:
    return {ANY: True} if finely else {ANY: True, _WORLD: True, _VARYING: True}


def _is_stateful_caller(op: Operation) -> bool:
    is_stateless = op.kind in traits.STATELESS_CALLER or op.attrs.flag("is_stateless")
    return op.kind in traits.CALLER and not is_stateless


class EffectAnalysis:
    """`of(op) is PURE` holds for exactly the ops that have no effect and do not vary."""

    def __init__(self, module: Module, unknown_ops_are_pure: bool = False) -> None:
        self.aliases = Aliases(module)
        self._unknown_ops_are_pure = unknown_ops_are_pure
        self._summaries: dict[bool, dict[Operation, Accesses]] = {False: {}, True: {}}
        """Of functions, and of ops with regions or callees, for each value of `finely`."""
        self._module = module
        self._effects: dict[str, Effect] = {}
        self._overwritten = overwritten_tensors(module)
        self._depth = 0

    def of(self, op: Operation) -> Effects:
        effect = self._leaf_effect(op)
        if effect is Effect.PURE and not _takes_reference(op):
            return PURE
        if (effect is Effect.READ or effect is Effect.WRITE) and (handle := _sole_handle(op)):
            variables = self.aliases.variables(handle)
            return Effects(variables) if effect is Effect.READ else Effects(NONE, variables)
        found = self._summary(op, False)
        if not found:
            return PURE
        reads: list[Variable] = []
        writes: list[Variable] = []
        for state, is_written in found.items():
            if isinstance(state, Value) or not isinstance(state, Channel):
                (writes if is_written else reads).append(state)
        return Effects(
            self.aliases.widen(frozenset(reads)) if reads else NONE,
            self.aliases.widen(frozenset(writes)) if writes else NONE,
            _WORLD in found,
            _VARYING in found,
        )

    def only_reads(self, op: Operation) -> bool:
        """Whether the op has no effect but reads, and does not vary. It is cheaper than `of`."""
        effect = self._leaf_effect(op)
        if effect is Effect.PURE or effect is Effect.READ:
            return True
        return effect is not Effect.WRITE and not any(self._summary(op, False).values())

    def accesses(self, op: Operation) -> Accesses:
        """The state by which the executor must order the op against others."""
        local = self._summary(op, True)
        found = dict(local)
        for state, writes in local.items():
            if not isinstance(state, Channel):
                for each in self.aliases.widen(frozenset({state})):
                    _add(found, each, writes)
        return found

    def _leaf_effect(self, op: Operation) -> Effect | None:
        """The effect of the op's kind, if that is all. Most ops are such, and need no summary."""
        if op.regions or self._overwritten or self._module.symbols_in(op.attrs):
            return None
        effect = self._effects.get(op.kind)
        if effect is None and op.kind not in traits.CALLER:
            effect = self._effects[op.kind] = effect_of(op.kind)
        return effect

    def _summary(self, op: Operation, finely: bool) -> Accesses:
        """In terms of the arguments of the op's own function. `finely` tells channels apart."""
        symbols = self._module.symbols_in(op.attrs)
        if op.kind in traits.CALLER and not all(calls.callees_of(op)):
            symbols = [*symbols, ""]  # A callee that is not named may do what a missing one may.
        if not op.regions and not symbols:
            return self._own_ordering(op) if finely else self._own_effect(op)
        summaries = self._summaries[finely]
        if op not in summaries:
            self._depth += 1
            found = self._own_ordering(op) if finely else self._own_effect(op)
            self._add_regions(found, op, finely)
            for name in symbols:
                self._add_callee(found, op, name, finely)
            if finely and _is_stateful_caller(op):
                self._add_handles(found, [*op.operands, *op.results], True, finely)
                found = found or _anything(finely)
            summaries[op] = found
            self._depth -= 1
        return summaries[op]

    def _add_regions(self, found: Accesses, parent: Operation, finely: bool) -> None:
        for region in parent.regions:
            for op in region.ops:
                if finely or self._leaf_effect(op) is not Effect.PURE or _takes_reference(op):
                    for state, writes in self._summary(op, finely).items():
                        _add(found, state, writes)

    def _add_callee(self, found: Accesses, op: Operation, name: str, finely: bool) -> None:
        callee, summaries = self.aliases.functions.get(name), self._summaries[finely]
        if callee is None or callee.is_declaration:
            if finely:
                found.update({ANY: True} if _is_stateful_caller(op) else {})
            elif callee is None and op.kind == tf.TPU_PARTITIONED_CALL:
                # The callee is set aside while the passes run, and may find any variable by name.
                found.update(_anything(finely))
            elif not op.attrs.flag("is_stateless"):
                found[_WORLD] = found[_VARYING] = True
            self._add_handles(found, op.operands, True, finely)
            return
        if callee not in summaries:
            if self._depth > _DEEPEST_CALL:
                found.update(_anything(finely))
                return
            summaries[callee] = _anything(finely)  # What a recursive call sees.
            inside: Accesses = {}
            self._add_regions(inside, callee, finely)
            summaries[callee] = inside
        given = calls.passed_values(op) if op.kind in traits.CALLER else []
        for state, writes in summaries[callee].items():
            if not isinstance(state, Argument):
                _add(found, state, writes)
            elif state.index < len(given):
                self._add_roots(found, given[state.index], writes, finely)
            else:
                self._add_handles(found, op.operands, writes, finely)

    def _add_handles(
        self, found: Accesses, values: list[Value], writes: bool, finely: bool = False
    ) -> None:
        for value in values:
            if value.type.is_resource:
                self._add_roots(found, value, writes, finely)
            elif value.type.is_ref:
                _add(found, REFERENCES, writes)

    def _add_roots(self, found: Accesses, handle: Value, writes: bool, finely: bool) -> None:
        for root in self.aliases.roots(handle):
            defining_op = root.op if finely and isinstance(root, Value) else None
            is_looked_up = defining_op is not None and defining_op.kind in traits.LOOKS_UP_HANDLE
            _add(found, ANY if is_looked_up else root, writes)

    def _own_effect(self, op: Operation) -> Accesses:
        """What the op's `Effect` comes to, apart from its regions and callees."""
        effect = effect_of(op.kind)
        if self._overwritten and not self._overwritten.isdisjoint(op.operands):
            effect = Effect.SIDE_EFFECT
        if effect is Effect.PURE:
            return _read_references(op)
        if effect is Effect.ALLOCATE:
            roots = self.aliases.roots(op.results[0]) if op.results else NONE
            return {} if all(isinstance(root, Named) for root in roots) else {_VARYING: True}
        if effect is Effect.PER_REPLICA or effect is Effect.NONDETERMINISTIC:
            return {**_read_references(op), _VARYING: True}
        found: Accesses = {}
        if effect is Effect.UNREGISTERED and self._unknown_ops_are_pure:
            return found
        self._add_handles(found, op.operands, effect is not Effect.READ)
        if effect is Effect.WRITE:
            # Given no handle, it is ill-typed, and must not pass for pure.
            return found or {_VARYING: True}
        if effect is Effect.READ or (
            effect is Effect.UNREGISTERED and op.attrs.flag("is_stateless")
        ):
            return found
        if op.kind not in traits.UPDATES_REFERENCE or REFERENCES not in found:
            found[_WORLD] = True
        found[_VARYING] = True
        return found

    def _own_ordering(self, op: Operation) -> Accesses:
        """What the op's `Ordering` and channels come to, apart from its regions and callees."""
        if op.kind in traits.TRANSPARENT:
            return {}
        record = record_of(op.kind)
        if record.ordering is Ordering.FREE:
            return _read_references(op)
        found: Accesses = {}
        if op.kind == "tf.TPUExecuteAndUpdateVariables":
            self._add_executed_variables(found, op)
        if not found:
            writes = record.effect is not Effect.READ and op.kind not in traits.INSPECTS_HANDLE
            self._add_handles(found, op.operands, writes, True)
        if op.attrs.flag("is_stateless"):
            return found
        if record.ordering is Ordering.BARRIER:
            return {ANY: True}
        if record.channels is not None:
            for channel, is_written in record.channels(op).items():
                found[channel] = is_written
        elif not (found or record.effect is Effect.ALLOCATE or op.kind in traits.MUST_RUN):
            found[Channel(op.kind)] = True
        return found

    def _add_executed_variables(self, found: Accesses, op: Operation) -> None:
        """A variable whose update index is negative is only read."""
        handles = [operand for operand in op.operands if operand.type.is_resource]
        updates = op.attrs.array("device_var_updates_indices")
        if len(updates) == len(handles):
            for handle, update in zip(handles, updates, strict=True):
                self._add_roots(found, handle, (as_integer(update) or 0) >= 0, True)


def _takes_reference(op: Operation) -> bool:
    return any(operand.type.is_ref for operand in op.operands)


def _read_references(op: Operation) -> Accesses:
    return {REFERENCES: False} if _takes_reference(op) else {}


def _sole_handle(op: Operation) -> Value | None:
    """The operand through which the op reaches state, if there is just one."""
    handle: Value | None = None
    for operand in op.operands:
        if operand.type.is_ref or (operand.type.is_resource and handle is not None):
            return None
        if operand.type.is_resource:
            handle = operand
    return handle
