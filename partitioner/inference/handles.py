"""Where handles come from, and what the ops that use them tell of their variables."""

from typing import Final, NamedTuple

from partitioner.analysis.dataflow import reachable, solve
from partitioner.dialects import executor, tf
from partitioner.dialects.entry_points import is_visible
from partitioner.dialects.op_table import op_info
from partitioner.dialects.saved_model import BOUND_INPUT, UNIQUE_ID, global_tensors
from partitioner.inference.lattice import meet
from partitioner.ir import Argument, Function, Module, Operation, SymbolTable, Type, Value
from partitioner.ir.attributes import as_integer, symbols_in
from partitioner.ir.types import DYNAMIC, I64, handle_type, join, tensor_type
from partitioner.ops import Effect, calls, effect_of, flow, traits
from partitioner.ops.resources import resource_name

_ASSIGN: Final = "tf.AssignVariableOp"
_ASSIGN_TILES: Final = "tf.AssignVariableXlaConcatND"
_RUN_PROGRAMS: Final = ("tf.TPUExecuteAndUpdateVariables", "tf.XlaLaunch", "tf._XlaRun")


class _Evidence(NamedTuple):
    fixed: Type
    """The variable's type, if nothing assigns to it."""
    read: Type | None
    """What all its reads declare."""


def holding(handle: Type, held: Type) -> Type:
    return tensor_type(handle_type("resource", [held]), handle.shape)


def assigned_type(op: Operation) -> Type | None:
    """The type of what an op of `Handles.assignments` stores, or None if it may be anything."""
    if op.kind == _ASSIGN:
        return op.operands[1].type
    if op.kind != _ASSIGN_TILES:
        return None
    tile, counts = op.operands[1].type, _integers(op, "num_concats")
    paddings = _integers(op, "paddings") or [0] * len(counts)
    if tile.shape is None or not len(tile.shape) == len(counts) == len(paddings):
        return tensor_type(tile.element)
    rows = zip(tile.shape, counts, paddings, strict=True)
    return tensor_type(tile.element, [DYNAMIC if d < 0 else d * n - pad for d, n, pad in rows])


def part_of(handle: Value, held: Type) -> Type:
    """What the handle's sources hold if it holds `held`: a shard, for a partitioned input."""
    op = handle.op
    if op is None or not op.kind.startswith("tf.TPUPartitionedInput") or held.shape is None:
        return held
    counts = _integers(op, "partition_dims")
    if op.kind == "tf.TPUPartitionedInput":
        axis = op.attrs.integer("partition_dim")
        counts = [len(op.operands) if at == axis else 1 for at in range(len(held.shape))]
    if not counts:
        return held
    if len(counts) != len(held.shape) or min(counts) < 1:
        return tensor_type(held.element)
    pairs = zip(held.shape, counts, strict=True)
    return tensor_type(held.element, [DYNAMIC if d < 0 or d % n else d // n for d, n in pairs])


def _integers(op: Operation, name: str) -> list[int]:
    return [as_integer(each) or 0 for each in op.attrs.array(name)]


class Handles:
    """Follows handles backwards, from the ops that use them."""

    def __init__(self, module: Module, functions: SymbolTable) -> None:
        self._module = module
        self._functions = functions
        self._kinds = module.body.possible_kinds()
        self._sources: dict[Value, list[Value]] = {}
        self._callers: dict[str, list[Operation]] = {}
        self._twins: dict[Value, list[Value]] = {}
        self._roots: dict[Value, None] = {}
        self._hub: Value | None = None
        self.assignments: list[Operation] = []
        """The ops that may give a variable another shape."""
        opaque = [k for k in self._kinds if _may_assign_anything(k)]
        for op in module.body.find(_ASSIGN, _ASSIGN_TILES, *opaque):
            is_malformed = op.kind in (_ASSIGN, _ASSIGN_TILES) and len(op.operands) < 2
            if not (is_malformed or op.attrs.flag("validate_shape")):
                self.assignments.append(op)
        for op in module.body.find(*[k for k in self._kinds if _names_functions(k)]):
            for name in symbols_in(op.attrs):
                self._callers.setdefault(name, []).append(op)
        self._find_roots()

    def _find_roots(self) -> None:
        first: dict[object, Value] = {}
        keyed: list[tuple[object, Value]] = []
        for function in self._functions.values():
            is_root = is_visible(function) or function.name not in self._callers
            for arg in function.args:
                if arg.type.is_resource and is_root:
                    self._roots[arg] = None
                    if UNIQUE_ID in arg.attrs:
                        keyed.append(((function, arg.attrs.integer(UNIQUE_ID)), arg))
                    if BOUND_INPUT in arg.attrs:
                        keyed.append((arg.attrs.symbol(BOUND_INPUT), arg))
        for op in self._module.body.find(tf.VAR_HANDLE):
            for result in op.results:
                self._roots[result] = None
                if (name := resource_name(op)) is not None:
                    keyed.append(((op.attrs.data("container"), name), result))
        for key, handle in keyed:
            if (twin := first.setdefault(key, handle)) is not handle:
                self._twins.setdefault(twin, []).append(handle)
                self._twins.setdefault(handle, []).append(twin)

    def is_called(self, function: Function) -> bool:
        return function.name in self._callers

    def aliases(self, handle: Value) -> list[Value]:
        """The handles, one step back, whose variable a write to this one may change."""
        found = self._sources.get(handle)
        if found is None:
            found = self._sources[handle] = self._find_sources(handle)
        twins = self._twins.get(handle)
        return found if twins is None else found + twins

    def _find_sources(self, handle: Value) -> list[Value]:
        op, index = handle.op, handle.index
        incoming = flow.incoming(handle)
        if incoming is not None:
            return incoming
        if op is None:
            parent = handle.block.parent
            return (
                self._passed(parent, index) if isinstance(parent, Function) else self._any(handle)
            )
        if op.kind in traits.IDENTITY:
            return op.operands[index : index + 1]
        if op.kind in traits.FORWARDS_HANDLES:
            return [each for each in op.operands if each.type.is_resource]
        if op.kind in traits.CALLER:
            is_loop = op.kind in traits.WHILE
            found = op.operands[index : index + 1] if is_loop else []
            for name in calls.callees_of(op)[int(is_loop) :]:
                callee = self._functions.get(name)
                end = None if callee is None else callee.body.last
                found += self._any(handle) if end is None else end.operands[index : index + 1]
            return found
        return [] if effect_of(op.kind) is Effect.ALLOCATE else self._any(handle)

    def _passed(self, function: Function, index: int) -> list[Value]:
        found: list[Value] = []
        for op in self._callers.get(function.name, []):
            if op.kind in traits.CALLER:
                found += calls.call_arguments(op)[index : index + 1]
                found += op.results[index : index + 1] if op.kind in traits.WHILE else []
            else:  # Captured values are the last arguments.
                at = index - len(function.args) + len(op.operands)
                is_direct = op.kind == "tf.TPUPartitionedCall"
                handles = op.operands[index : index + 1] if is_direct else op.operands
                is_aligned = op.kind == "tf.BatchFunction" and at >= 0
                found += [op.operands[at]] if is_aligned else handles
        return [each for each in found if each.type.is_resource]

    def _any(self, handle: Value) -> list[Value]:
        """A handle from nowhere may be any. One of them leads to all, so the edges stay few."""
        if self._hub is None:
            self._hub = handle
        return list(self._roots) if self._hub is handle else [self._hub]

    def _certain_sources(self, handle: Value) -> list[Value]:
        """Those of which all holds that holds of the handle. A choice among several has none."""
        op = handle.op
        if op is not None:
            is_choice = op.kind == executor.MERGE
            if is_choice or not (op.kind in traits.IDENTITY or op.kind in traits.FORWARDS_HANDLES):
                return []
            return self.aliases(handle)
        parent = handle.block.parent
        if not isinstance(parent, Function):
            incoming = flow.incoming(handle) or []
            return incoming[:1] if parent and parent.kind == tf.WHILE_REGION else incoming
        found: list[Value] = []
        for caller in self._callers.get(parent.name, []):
            if caller.kind in traits.CALLER or caller.kind == "tf.TPUPartitionedCall":
                found += calls.call_arguments(caller)[handle.index : handle.index + 1]
        return found

    def types_from_uses(self) -> dict[Value, Type]:
        """For each root that does not say what it holds, what its global or its uses declare."""
        untyped = [each for each in self._roots if not each.type.subtypes]
        if not untyped:
            return {}
        kinds = [k for k in self._kinds if effect_of(k) in (Effect.READ, Effect.WRITE)]
        evidence = solve(
            [each for op in self._module.body.find(*kinds) for each in _evidence_of(op)],
            self._evidence_for_sources,
            _combine,
        )
        written = [v for op in self.assignments for v in op.operands if v.type.is_resource]
        assigned = reachable(written, self.aliases)
        found: dict[Value, Type] = {}
        tensors = global_tensors(self._module)
        for handle in untyped:
            told = evidence.get(handle)
            bound = handle.attrs.symbol(BOUND_INPUT) if isinstance(handle, Argument) else ""
            stated = (
                tensors[bound].attrs.with_properties().get("type") if bound in tensors else None
            )
            if isinstance(stated, Type) and stated.is_tensor:
                found[handle] = holding(handle.type, stated)
            elif told is not None and isinstance(handle, Argument):
                # Across an assignment, one use says nothing of the shape that another finds.
                held = told.read if handle in assigned else told.fixed
                found[handle] = holding(handle.type, held or tensor_type(told.fixed.element))
        return found

    def _evidence_for_sources(self, at: Value, told: _Evidence) -> list[tuple[Value, _Evidence]]:
        sources = self._certain_sources(at)
        if sources and at.op is not None:
            told = _Evidence(part_of(at, told.fixed), told.read and part_of(at, told.read))
        return [(each, told) for each in sources]


def _may_assign_anything(kind: str) -> bool:
    is_unknown = kind.startswith("tf.") and effect_of(kind) is Effect.UNREGISTERED
    return is_unknown or kind in _RUN_PROGRAMS


def _names_functions(kind: str) -> bool:
    info = op_info(kind)
    has_attribute = info is not None and any("func" in a.kind for a in info.attrs.values())
    return has_attribute or kind in traits.CALLER


def _combine(old: _Evidence, new: _Evidence) -> _Evidence:
    if old.fixed.dtype != new.fixed.dtype:
        return old
    read = join(old.read, new.read) if old.read and new.read else old.read or new.read
    return _Evidence(meet(old.fixed, new.fixed) or old.fixed, read)


def _evidence_of(op: Operation) -> list[tuple[Value, _Evidence]]:
    kind, operands = op.kind, op.operands
    handles = [each for each in operands if each.type.is_resource]
    values = [each.type for each in operands if not each.type.is_resource]
    held: Type | None = None
    if kind == "tf.ReadVariableOp" and op.results:
        held = op.results[0].type
    elif kind in traits.STORES and values:
        is_replaced = kind == _ASSIGN
        held = tensor_type(values[0].element) if is_replaced else values[0]
    elif kind.startswith("tf.ResourceApply") and values:
        held = _gradient(op) or tensor_type(values[0].element)
    elif kind.startswith(("tf.Rng", "tf.Stateful")):
        held = tensor_type(I64, (DYNAMIC,))  # Kernels take a state that is longer than they need.
    elif kind.startswith("tf.ResourceGather") and op.results:
        held = tensor_type(op.results[0].type.element)
    elif kind.startswith(("tf.ResourceScatter", "tf.ResourceStridedSlice")) and values:
        held = tensor_type(values[-1].element)
    if held is None or not held.is_tensor or held.is_ref:
        return []
    told = _Evidence(held, held if kind == "tf.ReadVariableOp" else None)
    return [(each, told) for each in handles]


def _gradient(update: Operation) -> Type | None:
    """A dense update's gradient has the shape of its variable, and of each slot."""
    info = op_info(update.kind)
    for arg, operand in zip(info.inputs if info else (), update.operands, strict=False):
        if arg.name in ("grad", "delta"):
            return operand.type
    return None
