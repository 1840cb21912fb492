"""The ops whose device is not ours to choose."""

from typing import NamedTuple

from partitioner.analysis.aliases import ANY, Aliases, Variable
from partitioner.diagnostics import quote
from partitioner.dialects import device, tf
from partitioner.dialects.device_names import ARGUMENT_DEVICE, canonical_device
from partitioner.ir import Argument, Module, Operation, Value
from partitioner.ops import traits
from partitioner.ops.resources import resource_name
from partitioner.ops.state import overwritten_tensors
from partitioner.placement.costs import is_small_constant

_HOLDS_OPS = traits.CALLER | tf.REGION_OPS


class Pin(NamedTuple):
    device: str
    """Empty for an op that goes into no launch."""
    reason: str


_ALREADY_PLACED = Pin("", "it already says where its ops run")
_CONTROL = Pin("", "it only runs other ops, which have devices of their own")
_REFERENCE = Pin("", "it must run beside a reference variable, wherever TensorFlow puts that")
_SHARED_STATE = Pin("", "a launch would work on a copy of a state that is overwritten in place")
_NO_HOME = Pin("", "its variables are not known to live on one device")


class Pins:
    """A variable lives where its handle says, or else where a pinned op uses it, or on the host."""

    def __init__(self, module: Module, aliases: Aliases, host: str) -> None:
        self._aliases, self._host = aliases, host
        self._homes: dict[Variable, str] = {}
        self._named: dict[str, Pin] = {}
        self._beside: dict[str, Pin] = {}
        self._homes_of: dict[Value, frozenset[str]] = {}
        state = overwritten_tensors(module)
        self._private_state = {each.op for each in state if each.op and _is_private(each)}
        """Constants that hold the state of one op, and go into its launch whatever their size."""
        shared = [each for each in state if each.op not in self._private_state]
        self._sharing = {op for each in shared for op in (each.op, *each.users) if op}
        uses: list[tuple[Value, str]] = []
        for function in module.functions:
            for arg in function.args:
                if arg.type.is_resource:
                    self._settle(arg, arg.attrs.string(ARGUMENT_DEVICE))
            for op in function.body.walk():
                if op.kind not in _HOLDS_OPS and (handles := _handles(op)):
                    name = device.placement_of(op)
                    if op.kind == tf.VAR_HANDLE or resource_name(op) is not None:
                        self._settle(handles[0], name)
                    elif name:
                        uses += [(each, name) for each in handles]
        for handle, name in uses:
            self._settle(handle, name)

    def _settle(self, handle: Value, name: str) -> None:
        for variable in self._aliases.variables(handle) if name else ():
            self._homes.setdefault(variable, canonical_device(name))

    def goes_with_users(self, op: Operation) -> bool:
        """Whether the op is a constant that is written into each launch that uses it."""
        return op in self._private_state or (is_small_constant(op) and op not in self._sharing)

    def of(self, op: Operation) -> Pin | None:
        if op.kind.startswith(("tf_device.", "tf_executor.")):
            return _ALREADY_PLACED
        if op in self._sharing:
            return _SHARED_STATE
        if name := tf.device_of(op):
            return self._pinned(op, canonical_device(name))
        if (op.regions and op.kind not in traits.RUNS_WHOLE) or op.kind in _HOLDS_OPS:
            return _CONTROL
        homes: set[str] = set()
        for value in (*op.operands, *op.results):
            if value.type.is_ref:
                return _REFERENCE
            if value.type.is_resource:
                homes |= self._homes_behind(value)
        if not homes:
            return None
        if len(homes) > 1 or "" in homes:
            return _NO_HOME
        (home,) = homes
        if home not in self._beside:
            self._beside[home] = Pin(home, f"its variable lives on {quote(home)}")
        return self._beside[home]

    def _pinned(self, op: Operation, name: str) -> Pin:
        if op.regions:
            inner = {canonical_device(tf.device_of(each)) for each in op.walk()}
            if not inner <= {"", name}:
                return _ALREADY_PLACED
        if name not in self._named:
            self._named[name] = Pin(name, f"it names the device {quote(name)}")
        return self._named[name]

    def _homes_behind(self, handle: Value) -> frozenset[str]:
        """The devices of all that the handle may stand for; the empty name for an unknown one."""
        if handle not in self._homes_of:
            variables = self._aliases.variables(handle)
            # A callee's argument has no home of its own: it stands for what the callers pass.
            homes = {
                "" if each == ANY else self._homes.get(each, self._host)
                for each in variables
                if each in self._homes or not self._is_passed(each)
            }
            self._homes_of[handle] = frozenset(homes or {self._host})
        return self._homes_of[handle]

    def _is_passed(self, variable: Variable) -> bool:
        return (
            isinstance(variable, Argument) and len(self._aliases.widen(frozenset({variable}))) > 1
        )


def _is_private(state: Value) -> bool:
    op = state.op
    if op is None or (op.kind != tf.CONST and op.kind not in traits.LITERAL) or tf.device_of(op):
        return False
    return [user.block for user in state.users] == [op.block]


def _handles(op: Operation) -> list[Value]:
    return [each for each in (*op.operands, *op.results) if each.type.is_resource]
