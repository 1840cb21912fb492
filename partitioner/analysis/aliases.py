"""Which variables a handle may stand for.

Two handles are one variable if one is forwarded from the other, or if both name the same
container and `shared_name` on the same device, or on none. On devices that cannot be one they are
two, and if that is left open they may be either. Distinct arguments of a function are distinct
variables, unless a global tensor, `tf._resource_arg_unique_id` or one of its callers joins them.
"""

from collections.abc import Iterable
from typing import Final

from partitioner.analysis.call_graph import callers_in
from partitioner.analysis.dataflow import reachable
from partitioner.analysis.named import Named, NamedResources, name_of
from partitioner.dialects import device, tf
from partitioner.dialects.saved_model import joined_arguments
from partitioner.ir import Argument, Function, Module, Operation, SymbolTable, Value
from partitioner.ops import Effect, calls, effect_of, flow, traits

Variable = Value | Named
"""A name, a function's argument, or the result of an op that makes a new resource."""

Variables = frozenset[Variable]
NONE: Final[Variables] = frozenset()

ANY: Final = Named(b"\0", b"any")
"""Stands for every variable, where a handle's source cannot be seen."""
REFERENCES: Final = Named(b"\0", b"references")
"""Stands for all of TF1's reference variables, which have no handles."""

_DEEPEST_CALL: Final = 40
"""Past this depth of calls the answer is `ANY`. That also ends recursion."""


def may_overlap(left: Variables, right: Variables) -> bool:
    return bool(left and right) and (ANY in left or ANY in right or not left.isdisjoint(right))


def is_composite(handle: Value) -> bool:
    """Whether the handle stands for one variable on each of several devices."""
    return isinstance(handle, Argument) and "tf._composite_device" in handle.attrs


class Aliases:
    """Answers on demand, so it costs only as much as the handles that are asked about."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self._roots: dict[Value, Variables] = {}
        self._variables: dict[Value, Variables] = {}
        self._passed: dict[Variable, Variables] = {}
        self._joined_arguments: dict[Operation, dict[Argument, Argument]] = {}
        self._depth = 0
        self._functions: SymbolTable | None = None
        self._callers: dict[str, list[Operation]] | None = None
        self._named: NamedResources | None = None

    @property
    def functions(self) -> SymbolTable:
        if self._functions is None:
            self._functions = SymbolTable(self.module)
        return self._functions

    def _callers_of(self, function: Operation | None) -> list[Operation]:
        if self._callers is None:
            self._callers = callers_in(self.module) if len(self.functions) > 1 else {}
        return self._callers.get(function.name, []) if function else []

    def variables(self, handle: Value) -> Variables:
        """Everything that the handle may stand for. Compare with `may_overlap`."""
        found = self._variables.get(handle)
        if found is None:
            found = self.widen(self.roots(handle))
            if not self._depth:  # Inside a recursion the answer is provisional.
                self._variables[handle] = found
        return found

    def is_shared(self, handle: Value) -> bool:
        """Whether two replicas may have one variable for a handle that they use."""
        handle = tf.strip_identities(handle)
        if handle.op is not None and handle.op.kind == tf.PARTITIONED_INPUT:
            return any(map(self.is_shared, handle.op.operands))
        replicate = device.replicate_of(handle)
        if replicate is None:
            return True
        given = replicate.operands_for(handle)
        if len(given) == 1:  # Packed: one variable, unless it stands for one on each device.
            is_mirrored = handle.index in replicate.op.attrs.array("_mirrored_variable_indices")
            return not (is_mirrored or is_composite(given[0]))
        found = [variable for each in given for variable in self.variables(each)]
        return ANY in found or len(set(found)) < len(found)

    def identity(self, handle: Value) -> Variable:
        """Two handles with the same identity are certainly one variable."""
        roots = self.roots(handle)
        if len(roots) == 1:
            (root,) = roots
            if isinstance(root, Argument) or (isinstance(root, Named) and root != ANY):
                return root
        return tf.strip_identities(handle)

    def widen(self, roots: Variables) -> Variables:
        """Adds what callers pass for each argument, and what each name may share with others."""
        more: list[Variable] = []
        for root in roots:
            if isinstance(root, Argument):
                more.extend(self._passed_as(root))
            elif not isinstance(root, Value):
                if self._named is None:
                    self._named = NamedResources(self.module)
                more.extend(self._named.overlaps(root))
        return roots.union(more) if more else roots

    def _passed_as(self, arg: Argument) -> Variables:
        if arg not in self._passed:
            callers = self._callers_of(arg.owner.parent)
            if not callers:
                return NONE
            if self._depth > _DEEPEST_CALL:
                return frozenset({ANY})
            self._depth += 1
            self._passed[arg] = frozenset({ANY})
            passed: set[Variable] = set()
            for op in callers:
                given = calls.passed_values(op) if op.kind in traits.CALLER else []
                if arg.index < len(given):
                    passed |= self.variables(given[arg.index])
            self._passed[arg] = frozenset(passed)
            self._depth -= 1
        return self._passed[arg]

    def roots(self, handle: Value) -> Variables:
        """What the handle may stand for, in terms of its own function's arguments."""
        known = self._roots
        roots = known.get(handle)
        if roots is not None:
            return roots
        chain: list[Value] = []
        while handle not in known and handle.op and handle.op.kind in traits.IDENTITY:
            chain.append(handle)
            handle = handle.op.operands[handle.index]
        if handle not in known:
            known[handle] = self._find_roots(handle)
        roots = known[handle]
        for each in chain:
            known[each] = roots
        return roots

    def _find_roots(self, handle: Value) -> Variables:
        found: set[Variable] = set()

        def sources_of(value: Value) -> list[Value]:
            if value in self._roots:
                found.update(self._roots[value])
                return []
            sources, variables = self._sources(value)
            found.update(variables)
            return sources

        reachable([handle], sources_of)
        return frozenset(found or {ANY})

    def _sources(self, value: Value) -> tuple[list[Value], Iterable[Variable]]:
        """The handles that `value` is forwarded from, and the variables that it starts."""
        op, index = value.op, value.index
        if (incoming := flow.incoming(value)) is not None:
            return incoming, ()
        if op is None:
            assert isinstance(value, Argument)
            parent = value.owner.parent
            return [], (self._joined(parent, value) if isinstance(parent, Function) else ANY,)
        if op.kind in traits.IDENTITY:
            return [op.operands[index]], ()
        if op.kind in traits.DERIVES_HANDLE:  # It is ordered with its source, as if they were one.
            return op.operands[:1], ()
        if op.kind in traits.FORWARDS_HANDLES:
            return [each for each in op.operands if each.type.is_resource], ()
        if op.kind in traits.CALLER:
            return self._call_sources(op, index)
        if effect_of(op.kind) is not Effect.ALLOCATE:
            return [], (ANY,)
        return [], (name_of(op) or value,)

    def _joined(self, function: Function, arg: Argument) -> Argument:
        if function not in self._joined_arguments:
            self._joined_arguments[function] = joined_arguments(function)
        return self._joined_arguments[function].get(arg, arg)

    def _call_sources(self, op: Operation, index: int) -> tuple[list[Value], Iterable[Variable]]:
        is_loop = op.kind in traits.WHILE
        sources = op.operands[index : index + 1] if is_loop else []
        variables: list[Variable] = []
        given = calls.passed_values(op)
        for name in calls.callees_of(op)[is_loop:]:
            callee = self.functions.get(name)
            returned = callee.body.last.operands if callee and callee.body.last else []
            if index >= len(returned) or self._depth > _DEEPEST_CALL:
                return [], (ANY,)
            self._depth += 1
            roots = self.roots(returned[index])
            self._depth -= 1
            for root in roots:
                if not isinstance(root, Argument):
                    variables.append(root)
                elif root.index < len(given):
                    sources.append(given[root.index])
                else:
                    variables.append(ANY)
        return sources, variables
