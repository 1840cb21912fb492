"""tf-resource-device-inference"""

from collections import deque
from dataclasses import dataclass

from partitioner.analysis.aliases import ANY, Aliases, Variable
from partitioner.analysis.call_graph import CallGraph
from partitioner.diagnostics import GraphError, quote
from partitioner.dialects import tf
from partitioner.dialects.device_names import ARGUMENT_DEVICE, canonical_device
from partitioner.ir import Function, Module, Operation, Value
from partitioner.ops import calls, traits
from partitioner.passes.base import Context, Pass


@dataclass(frozen=True)
class InferResourceDevices(Pass):
    """Passes the device of each variable on to the Identity ops and callees that get its handle.

    The device comes from a VarHandleOp's `device` or an argument's `tf.device`, and is written to
    the same attributes where they are empty. A variable with two devices is an error.
    """

    name = "tf-resource-device-inference"
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        _Inference(module).run()


class _Inference:
    def __init__(self, module: Module) -> None:
        self._aliases = Aliases(module)
        self._functions = module.functions
        self._devices: dict[tuple[Function, Variable], str] = {}

    def run(self) -> None:
        for function in self._functions:
            for arg in function.args:
                self._assign(function, arg, arg.attrs.string(ARGUMENT_DEVICE), function)
            for op in function.body.find(tf.VAR_HANDLE):
                self._assign(function, op.result, tf.device_of(op), op)
        pending, queued = deque(self._functions), set(self._functions)
        while pending:
            function = pending.popleft()
            queued.remove(function)
            for callee in self._pass_to_callees(function):
                if callee not in queued:
                    queued.add(callee)
                    pending.append(callee)
        for function in self._functions:
            for arg in function.args:
                name = self._device(function, arg)
                if name and not arg.attrs.string(ARGUMENT_DEVICE):
                    arg.attrs = arg.attrs.updated({ARGUMENT_DEVICE: name})
            for op in function.body.find(tf.IDENTITY):
                if not tf.device_of(op) and (name := self._device(function, op.result)):
                    op.attrs = op.attrs.updated({tf.DEVICE: name})

    def _pass_to_callees(self, function: Function) -> list[Function]:
        """Returns the callees that learnt a device."""
        changed = []
        for op in function.body.find(*traits.CALLER):
            for name in calls.callees_of(op):
                callee = self._aliases.functions.get(name)
                if callee is not None and not callee.is_declaration:
                    for arg, value in zip(callee.args, calls.call_arguments(op), strict=False):
                        if self._assign(callee, arg, self._device(function, value), op):
                            changed.append(callee)
        return changed

    def _device(self, function: Function, value: Value) -> str:
        """The device of a handle, if all the variables that it may stand for have the same."""
        roots = self._aliases.roots(value) if value.type.is_resource else ()
        names = sorted({self._devices.get((function, root), "") for root in roots})
        return names[0] if len({canonical_device(name) for name in names}) == 1 else ""

    def _assign(self, function: Function, value: Value, name: str, source: Operation) -> bool:
        """Returns whether the device is news."""
        known = len(self._devices)
        for root in self._aliases.roots(value) - {ANY} if name and value.type.is_resource else ():
            earlier = self._devices.setdefault((function, root), name)
            if canonical_device(earlier) != canonical_device(name):
                raise GraphError(
                    "device-conflict",
                    f"In {quote(function.name)}, the variable of {value.label} is on"
                    f" {quote(earlier)}, and {source.label} puts it on {quote(name)}.",
                    "Give the variable one device, or call a copy of the function for each device.",
                    source,
                )
        return len(self._devices) > known
