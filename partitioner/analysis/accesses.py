"""The state that each op reads and writes, as finely as TensorFlow's executor tells it apart.

`EffectAnalysis` orders all ops that act on the world, which is safe for deciding what may move.
As control edges that would be too many: a send would wait for a receive that needs it, and never
run. So here the world is split into channels, and only what is left conflicts with everything.
"""

import functools
import re
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from partitioner.analysis.aliases import ANY, REFERENCES, Aliases, Variable, passed_values
from partitioner.dialects import calls, device, executor, tf
from partitioner.dialects.behaviour import Behaviour, behaviour_of, must_run
from partitioner.dialects.device_names import canonical_device
from partitioner.dialects.op_table import op_info
from partitioner.ir import Argument, Module, Operation, Value
from partitioner.ir.attributes import as_integer, symbols_in


class Channel(NamedTuple):
    """State without a handle, such as the order of collectives or one rendezvous key."""

    family: str
    instance: Hashable = ""
    is_isolated: bool = False
    """Whether even an unknown op leaves it alone."""


State = Variable | Channel
Accesses = dict[State, bool]
"""For each piece of state, whether it is written. `ANY` stands for all that is not isolated."""

_DEEPEST_CALL = 60
_HOLDERS = device.REGION_OPS | {executor.GRAPH, executor.ISLAND}
_HOLDERS |= {tf.IF_REGION, tf.CASE_REGION, tf.WHILE_REGION}
_STATELESS_CALLS = tf.kinds("PartitionedCall LegacyCall StatelessIf StatelessCase StatelessWhile")
_READ_HANDLES = tf.kinds(
    "IteratorToStringHandle MultiDeviceIteratorToStringHandle SerializeIterator"
)
_FIND_HANDLES = tf.kinds(
    "IteratorFromStringHandle IteratorFromStringHandleV2 MultiDeviceIteratorFromStringHandle"
    " TensorArrayGradV3"
)
"""Their handle looks new, and may stand for a resource that exists."""

_FAMILIES = {
    "collective": r"Collective(AllToAll|Gather|Reduce|ReduceScatter)V2",
    "nccl": r"NcclAllReduce",
    "enqueue": r"EnqueueTPUEmbedding\w+",
    "writes embedding": r"DynamicEnqueueTPUEmbeddingArbitraryTensorBatch",
    "reads embedding": r"(Load|Retrieve|(Xla)?(Recv|Send))TPUEmbedding\w+",
    "send": r"_?Send|_HostSend|XlaSend(ToHost)?|_XlaSendFromHost(V2)?",
    "receive": r"_?Recv|_HostRecv|XlaRecv(FromHost)?|_XlaRecvAtHost(V2)?",
    "host compute": r"XlaHostCompute|_XlaHostComputeMlir",
    "own generator": r"RandomUniform",
    "random": r"Random\w+",
    "execute": r"TPUExecute(AndUpdateVariables)?",
    "generator": r"GeneratorDataset(Region)?",
    "launch": r"XlaLaunch",
    "run": r"_XlaRun",
    "counter": r"GlobalIterId",
}
_RENDEZVOUS = ("key", "send_device", "recv_device", "tensor_name")


@functools.lru_cache(maxsize=4096)
def _family(kind: str) -> str:
    """`pure`, `unknown`, `handles`, or a key of `_FAMILIES`."""
    info, behaviour = op_info(kind), behaviour_of(kind)
    if behaviour is Behaviour.PURE:
        return "pure"
    if info is None:
        return "unknown"
    if info.dialect is None or info.dialect.pure or not info.dialect.has_effect_list:
        is_pure = not info.stateful or (info.dialect is not None and info.dialect.pure)
        is_plain = behaviour in (Behaviour.PER_REPLICA, Behaviour.RANDOM)
        return "pure" if is_pure and is_plain else "unknown"
    name = kind.removeprefix("tf.")
    found = (family for family, names in _FAMILIES.items() if re.fullmatch(names, name))
    return next(found, "handles")


def _channels(op: Operation, family: str) -> Accesses:
    attrs = op.attrs
    match family:
        case "handles" | "counter":
            return {}
        case "collective":  # One that has ordering tokens is ordered by those alone.
            return {} if _has_handles(op) else {Channel(family): True}
        case "nccl" | "launch":
            return {Channel(family, canonical_device(tf.device_of(op))): True}
        case "enqueue":
            core = attrs.integer("device_ordinal", -1), canonical_device(tf.device_of(op))
            return {Channel("embedding", core): True}
        case "writes embedding" | "reads embedding":
            return {Channel("embedding"): family == "writes embedding"}
        case "send" | "receive":
            has_key = op.kind.startswith("tf._")
            key = tuple([attrs.data(name) for name in _RENDEZVOUS]) if has_key else ""
            return {Channel(family, key, True): True}
        case "host compute":
            ends = [Channel("send", "", True), Channel("receive", "", True), Channel(family)]
            return dict.fromkeys(ends, True)
        case "own generator":
            return {Channel(family, op): True}
    return {Channel(family): True}


def _has_handles(op: Operation) -> bool:
    return any(operand.type.is_resource for operand in op.operands)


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
        if op.kind in _HOLDERS:
            return self._contents(op)
        found = self._own(op)
        if op.regions:
            _add(found, self._contents(op).items())
        for name in self._symbols_in(op.attrs):
            self._add_callee(found, op, name)
        if op.kind in calls.CALLERS and not _is_stateless(op):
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
        family = _family(op.kind)
        found: Accesses = {}
        if family == "pure":
            for operand in op.operands:
                if operand.type.is_ref:
                    found[REFERENCES] = False
            return found
        behaviour = behaviour_of(op.kind)
        writes = behaviour is not Behaviour.READS_HANDLES and op.kind not in _READ_HANDLES
        self._add_handles(found, op.operands, writes)
        if op.kind == "tf.TPUExecuteAndUpdateVariables":
            found = self._executed_variables(op) or found
        if op.attrs.flag("is_stateless"):
            return found
        if family == "unknown":
            return {ANY: True}
        if family == "handles" and not found:
            is_inert = behaviour is Behaviour.MAKES_HANDLE or must_run(op.kind)
            return {} if is_inert else {Channel(op.kind): True}
        return found | _channels(op, family)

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
                    is_found = isinstance(root, Value) and root.op and root.op.kind in _FIND_HANDLES
                    _add(found, [(ANY if is_found else root, writes)])

    def _add_callee(self, found: Accesses, op: Operation, name: str) -> None:
        callee = self._aliases.functions.get(name)
        if callee is None or callee.is_declaration:
            if op.kind in calls.CALLERS and not _is_stateless(op):
                found[ANY] = True
            self._add_handles(found, op.operands, True)
            return
        if self._depth > _DEEPEST_CALL:
            found[ANY] = True
            return
        given = passed_values(op) if op.kind in calls.CALLERS else []
        for state, writes in self._contents(callee).items():
            if not isinstance(state, Argument):
                _add(found, [(state, writes)])
            else:
                self._add_handles(
                    found, given[state.index : state.index + 1] or op.operands, writes
                )


def _is_stateless(call: Operation) -> bool:
    return call.kind in _STATELESS_CALLS or call.attrs.flag("is_stateless")
