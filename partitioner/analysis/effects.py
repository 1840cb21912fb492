"""What running an op does, with all that its regions and callees do."""

import functools
from collections.abc import Iterable
from typing import NamedTuple

from partitioner.analysis.aliases import (
    ANY,
    REFERENCES,
    Aliases,
    Variable,
    Variables,
    may_overlap,
)
from partitioner.analysis.named import Named
from partitioner.dialects import tf
from partitioner.ir import Argument, Module, Operation
from partitioner.ir.attributes import symbols_in
from partitioner.ops import Effect, calls, effect_of, traits

_NONE: Variables = frozenset()
_DEEPEST_CALL = 60
"""Past this depth of regions and calls, a callee is taken to do anything."""


class Effects(NamedTuple):
    reads: Variables = _NONE
    writes: Variables = _NONE
    world: bool = False
    """Acts on state that has no handle, or is unknown. All such ops keep their order."""
    varies: bool = False
    """Equal operands may give another result on another run or replica."""

    @property
    def is_ordered(self) -> bool:
        """Whether the op can conflict with any other."""
        return bool(self.world or self.reads or self.writes)

    @property
    def touches(self) -> Variables:
        return self.reads | self.writes

    def conflicts_with(self, other: "Effects") -> bool:
        return (
            (self.world and other.world)
            or may_overlap(self.writes, other.touches)
            or may_overlap(self.reads, other.writes)
        )


PURE = Effects()
_VARIES = Effects(varies=True)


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
    return PURE if effects == PURE else effects


class EffectAnalysis:
    """`of(op) is PURE` holds for exactly the ops that have no effect and do not vary."""

    def __init__(self, module: Module, unknown_ops_are_pure: bool = False) -> None:
        self.aliases = Aliases(module)
        self._unknown_ops_are_pure = unknown_ops_are_pure
        self._holders: dict[Operation, Effects] = {}
        self._symbols_in = functools.cache(symbols_in)
        self._depth = 0

    def of(self, op: Operation) -> Effects:
        effects = self._local(op)
        if not (effects.reads or effects.writes):
            return effects
        widen = self.aliases.widen
        return Effects(widen(effects.reads), widen(effects.writes), effects.world, effects.varies)

    def _local(self, op: Operation) -> Effects:
        """In terms of the arguments of the op's own function."""
        symbols = self._symbols_in(op.attrs)
        if op.kind in traits.CALLER and not all(calls.callees_of(op)):
            symbols = [*symbols, ""]  # A callee that is not named may do what a missing one may.
        if not op.regions and not symbols:
            return self._own(op)
        if op not in self._holders:
            self._depth += 1
            inside = [self._local(each) for region in op.regions for each in region.ops]
            called = [self._called(op, name) for name in symbols]
            self._holders[op] = combined([self._own(op), *inside, *called])
            self._depth -= 1
        return self._holders[op]

    def _own(self, op: Operation) -> Effects:
        effect = effect_of(op.kind)
        if effect is Effect.PURE:
            for operand in op.operands:
                if operand.type.is_ref:
                    return Effects(reads=frozenset({REFERENCES}))
            return PURE
        if effect is Effect.READ:
            return Effects(reads=self._handles(op))
        if effect is Effect.WRITE:
            # Given no handle, it is ill-typed, and must not pass for pure.
            handles = self._handles(op)
            return Effects(writes=handles) if handles else _VARIES
        if effect is Effect.ALLOCATE:
            roots = self.aliases.roots(op.results[0]) if op.results else _NONE
            return PURE if all(isinstance(root, Named) for root in roots) else _VARIES
        if effect is Effect.UNREGISTERED and self._unknown_ops_are_pure:
            return PURE
        if effect is Effect.UNREGISTERED and op.attrs.flag("is_stateless"):
            return combined([Effects(writes=self._handles(op))])
        if op.kind in traits.UPDATES_REFERENCE and REFERENCES in self._handles(op):
            return Effects(writes=self._handles(op), varies=True)
        if effect in (Effect.UNREGISTERED, Effect.SIDE_EFFECT):
            return Effects(writes=self._handles(op), world=True, varies=True)
        has_references = any(operand.type.is_ref for operand in op.operands)
        return Effects(frozenset({REFERENCES}), varies=True) if has_references else _VARIES

    def _handles(self, op: Operation) -> Variables:
        found = _NONE
        for operand in op.operands:
            if operand.type.is_resource:
                roots = self.aliases.roots(operand)
                found = found | roots if found else roots
            elif operand.type.is_ref:
                found |= {REFERENCES}
        return found

    def _called(self, op: Operation, name: str) -> Effects:
        callee = self.aliases.functions.get(name)
        if callee is None and op.kind == tf.TPU_PARTITIONED_CALL:
            # The callee is set aside while the passes run, and may find any variable by name.
            return Effects(writes=frozenset({ANY}), world=True, varies=True)
        if callee is None or callee.is_declaration:
            world = not op.attrs.flag("is_stateless")
            return Effects(writes=self._handles(op), world=world, varies=world)
        if callee not in self._holders:
            anything = Effects(writes=frozenset({ANY}), world=True, varies=True)
            if self._depth > _DEEPEST_CALL:
                return anything
            self._holders[callee] = anything  # What a recursive call sees.
            self._holders[callee] = combined([self._local(each) for each in callee.body.ops])
        inner = self._holders[callee]
        given = calls.passed_values(op) if op.kind in traits.CALLER else []

        def outside(variables: Variables) -> Variables:
            found: set[Variable] = set()
            for each in variables:
                if not isinstance(each, Argument):
                    found.add(each)
                elif each.index < len(given):
                    found |= self.aliases.roots(given[each.index])
                else:
                    found |= self._handles(op)
            return frozenset(found)

        return Effects(outside(inner.reads), outside(inner.writes), inner.world, inner.varies)
