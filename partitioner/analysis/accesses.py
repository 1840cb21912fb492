"""The state that each op reads and writes, as finely as TensorFlow's executor tells it apart.

`EffectAnalysis` orders all ops that act on the world, which is safe for deciding what may move.
As control edges that would be too many: a send would wait for a receive that needs it, and never
run. So here the world is split into channels, and only what is left conflicts with everything.
"""

import functools
from collections.abc import Iterable

from partitioner.analysis.aliases import ANY, REFERENCES, Aliases, Variable
from partitioner.ir import Argument, Module, Operation, Value
from partitioner.ir.attributes import as_integer, symbols_in
from partitioner.ops import Effect, Ordering, calls, record_of, traits
from partitioner.ops.channels import Channel

State = Variable | Channel
Accesses = dict[State, bool]
"""For each piece of state, whether it is written. `ANY` stands for all that is not isolated."""

_DEEPEST_CALL = 60


def _add(accesses: Accesses, more: Iterable[tuple[State, bool]]) -> None:
    for state, writes in more:
        accesses[state] = writes or accesses.get(state, False)


class AccessAnalysis:
    """`of(op)` includes all that the op's regions and callees do. Do not change what it returns."""

    def __init__(self, module: Module) -> None:
        self._aliases = Aliases(module)
        self._inside: dict[Operation, Accesses] = {}
        self._symbols_in = functools.cache(symbols_in)
        self._depth = 0

    def of(self, op: Operation) -> Accesses:
        local = self._local(op)
        if not local:
            return local
        found = dict(local)
        for state, writes in local.items():
            if not isinstance(state, Channel):
                _add(found, [(each, writes) for each in self._aliases.widen(frozenset({state}))])
        return found

    def _local(self, op: Operation) -> Accesses:
        """In terms of the arguments of the op's own function."""
        if op.kind in traits.TRANSPARENT:
            return self._contents(op)
        found = self._own(op)
        if op.regions:
            _add(found, self._contents(op).items())
        for name in self._symbols_in(op.attrs):
            self._add_callee(found, op, name)
        if op.kind in traits.CALLER and not _is_stateless(op):
            self._add_handles(found, [*op.operands, *op.results], True)
            return found or {ANY: True}
        return found

    def _contents(self, holder: Operation) -> Accesses:
        if holder not in self._inside:
            self._inside[holder] = {ANY: True}  # What a recursive call sees.
            self._depth += 1
            found: Accesses = {}
            for region in holder.regions:
                for op in region.ops:
                    _add(found, self._local(op).items())
            self._depth -= 1
            self._inside[holder] = found
        return self._inside[holder]

    def _own(self, op: Operation) -> Accesses:
        record = record_of(op.kind)
        found: Accesses = {}
        if record.ordering is Ordering.FREE:
            for operand in op.operands:
                if operand.type.is_ref:
                    found[REFERENCES] = False
            return found
        writes = record.effect is not Effect.READ and op.kind not in traits.INSPECTS_HANDLE
        self._add_handles(found, op.operands, writes)
        if op.kind == "tf.TPUExecuteAndUpdateVariables":
            found = self._executed_variables(op) or found
        if op.attrs.flag("is_stateless"):
            return found
        if record.ordering is Ordering.BARRIER:
            return {ANY: True}
        if record.channels is not None:
            _add(found, record.channels(op).items())
        elif not (found or record.effect is Effect.ALLOCATE or op.kind in traits.MUST_RUN):
            found[Channel(op.kind)] = True
        return found

    def _executed_variables(self, op: Operation) -> Accesses:
        """A variable whose update index is negative is only read."""
        handles = [operand for operand in op.operands if operand.type.is_resource]
        updates = op.attrs.array("device_var_updates_indices")
        found: Accesses = {}
        if len(updates) == len(handles):
            for handle, update in zip(handles, updates, strict=True):
                self._add_handles(found, [handle], (as_integer(update) or 0) >= 0)
        return found

    def _add_handles(self, found: Accesses, values: Iterable[Value], writes: bool) -> None:
        for value in values:
            if value.type.is_ref:
                _add(found, [(REFERENCES, writes)])
            elif value.type.is_resource:
                for root in self._aliases.roots(value):
                    is_found = (
                        isinstance(root, Value)
                        and root.op
                        and root.op.kind in traits.LOOKS_UP_HANDLE
                    )
                    _add(found, [(ANY if is_found else root, writes)])

    def _add_callee(self, found: Accesses, op: Operation, name: str) -> None:
        callee = self._aliases.functions.get(name)
        if callee is None or callee.is_declaration:
            if op.kind in traits.CALLER and not _is_stateless(op):
                found[ANY] = True
            self._add_handles(found, op.operands, True)
            return
        if self._depth > _DEEPEST_CALL:
            found[ANY] = True
            return
        given = calls.passed_values(op) if op.kind in traits.CALLER else []
        for state, writes in self._contents(callee).items():
            if not isinstance(state, Argument):
                _add(found, [(state, writes)])
            else:
                self._add_handles(
                    found, given[state.index : state.index + 1] or op.operands, writes
                )


def _is_stateless(call: Operation) -> bool:
    return call.kind in traits.STATELESS_CALLER or call.attrs.flag("is_stateless")
