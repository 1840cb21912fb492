"""Gives each replica its own copy of the functions that name a replicate's virtual devices."""

from partitioner.analysis.call_graph import CallGraph
from partitioner.dialects import device, tf
from partitioner.ir import Attrs, Function, Module, Operation
from partitioner.ops import calls, traits
from partitioner.rewrite.functions import FunctionEditor
from partitioner.rewrite.rewriter import Rewriter


class VirtualDevices:
    """A branch or a loop of a replicate is a function by the time that its replicas are copied."""

    def __init__(self, module: Module, rewriter: Rewriter, editor: FunctionEditor) -> None:
        self._module, self._rewriter, self._editor = module, rewriter, editor
        self._users: dict[Attrs, dict[str, Function]] = {}
        self._copies: dict[tuple[str, Attrs, int], str] = {}
        self._replaced: dict[Function, None] = {}

    def bind(self, op: Operation, devices: Attrs, replica: int) -> list[Operation]:
        """Makes the op call this replica's copies, and returns the ops of those that are new."""
        if not devices or op.kind not in traits.CALLER or op.kind == device.CLUSTER_FUNC:
            return []
        users, names, new = self._users_of(devices), {}, []
        for callee in [users[name] for name in calls.callees_of(op) if name in users]:
            key = callee.name, devices, replica
            if key not in self._copies:
                copy = self._editor.copy(callee, f"_replica_{replica}")
                self._copies[key], self._replaced[callee] = copy.name, None
                new += copy.body.walk()
            names[callee.name] = self._copies[key]
        if names:
            self._editor.redirect([op], names)
        return new

    def _users_of(self, devices: Attrs) -> dict[str, Function]:
        """The functions that reach an op on one of the devices, other than in a replicate."""
        if devices not in self._users:
            graph = self._rewriter.analyses.get(CallGraph, self._module)
            direct = [
                each
                for each in self._module.functions
                if graph.callers.get(each.name)
                if any(
                    tf.device_of(op) in devices and not op.enclosing(device.REPLICATE)
                    for op in each.body.walk()
                )
            ]
            self._users[devices] = {each.name: each for each in graph.reaching(direct)}
        return self._users[devices]

    def erase_replaced(self) -> None:
        """Erases the private functions whose callers all call copies now."""
        self._editor.remove_dead(self._replaced)
