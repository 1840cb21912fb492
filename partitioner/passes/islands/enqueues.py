"""Tells embedding enqueues which core they feed, in whatever function they stand."""

import functools

from partitioner.analysis.call_graph import CallGraph
from partitioner.dialects import device
from partitioner.ir import Function, Module, Operation
from partitioner.ir.attributes import rename_symbols, symbols_in
from partitioner.ir.rewrite import clone_function

ORDINAL = "device_ordinal"


def is_open_enqueue(op: Operation) -> bool:
    """Whether the op is an embedding enqueue that names no core."""
    return op.kind.startswith("tf.EnqueueTPUEmbedding") and op.attrs.integer(ORDINAL, -1) == -1


class Enqueues:
    """The ordinal is an attribute, so a callee that enqueues is copied for each core it feeds."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._copies: dict[tuple[str, int], str] = {}

    @functools.cached_property
    def _calls(self) -> CallGraph:
        return CallGraph(self._module)

    @functools.cached_property
    def _feeders(self) -> dict[str, Function]:
        """The functions that reach an open enqueue and no cluster, each after its callees."""
        if not any(map(is_open_enqueue, self._module.body.walk())):
            return {}
        feeders: dict[str, Function] = {}
        launchers: set[str] = set()
        for function in self._calls.callees_first():
            callees = [name for _, name in self._calls.calls_in[function]]
            holds_cluster = function.body.find(device.CLUSTER_FUNC, device.REPLICATE)
            if holds_cluster or not launchers.isdisjoint(callees):
                launchers.add(function.name)
            elif any(name in feeders for name in callees) or any(
                map(is_open_enqueue, function.body.walk())
            ):
                feeders[function.name] = function
        return feeders

    def is_open(self, op: Operation) -> bool:
        """Whether the op is an open enqueue, or calls a function that reaches one."""
        return is_open_enqueue(op) or bool(self._feeders_of(op))

    def _feeders_of(self, op: Operation) -> list[Function]:
        names = symbols_in(op.attrs) if self._feeders else ()
        return [self._feeders[name] for name in names if name in self._feeders]

    def bind(self, op: Operation, ordinal: int) -> None:
        """Makes the open enqueues that the op is, or calls, feed this core of their host."""
        pending = [op]
        while pending:
            each = pending.pop()
            if is_open_enqueue(each):
                each.attrs = each.attrs.updated({ORDINAL: ordinal})
            names = {}
            for callee in self._feeders_of(each):
                if (callee.name, ordinal) not in self._copies:
                    copy = clone_function(callee, f"{callee.name}_core_{ordinal}")
                    self._copies[callee.name, ordinal] = self._calls.functions.add(copy).name
                    pending += copy.body.walk()
                names[callee.name] = self._copies[callee.name, ordinal]
            if names:
                each.attrs = rename_symbols(each.attrs, names)

    def erase_replaced(self) -> None:
        """Erases the private functions whose callers all call copies now."""
        if not self._copies:
            return
        copied = {name for name, _ in self._copies}
        calls = CallGraph(self._module)
        gone: set[Operation] = set()
        for name, function in reversed(self._feeders.items()):
            is_unused = gone.issuperset(calls.callers.get(name, ()))
            if name in copied and is_unused and not function.is_public:
                gone.update(function.walk())
                function.erase()
