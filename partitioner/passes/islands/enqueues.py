"""Tells embedding enqueues which core they feed, in whatever function they stand."""

from partitioner.analysis.call_graph import CallGraph
from partitioner.dialects import device
from partitioner.ir import Function, Module, Operation
from partitioner.ir.attributes import symbols_in
from partitioner.ops import traits
from partitioner.rewrite.functions import FunctionEditor
from partitioner.rewrite.rewriter import Rewriter

ORDINAL = "device_ordinal"


def is_open_enqueue(op: Operation) -> bool:
    """Whether the op is an embedding enqueue that names no core."""
    return op.kind in traits.FEEDS_ONE_CORE and op.attrs.integer(ORDINAL, -1) == -1


class Enqueues:
    """The ordinal is an attribute, so a callee that enqueues is copied for each core it feeds."""

    def __init__(self, module: Module, rewriter: Rewriter) -> None:
        self.editor = FunctionEditor(module, rewriter)
        self._copies: dict[tuple[str, int], str] = {}
        self._feeders: dict[str, Function] = {}
        """The functions that reach an open enqueue and no cluster."""
        if module.body.may_hold(traits.FEEDS_ONE_CORE):
            graph = rewriter.analyses.get(CallGraph, module)
            launchers = graph.reaching(
                each
                for each in module.functions
                if each.body.find(device.CLUSTER_FUNC, device.REPLICATE)
            )
            feeders = graph.reaching(
                each
                for each in module.functions
                if any(map(is_open_enqueue, each.body.find(*traits.FEEDS_ONE_CORE)))
            )
            self._feeders = {each.name: each for each in feeders - launchers}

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
                    copy = self.editor.copy(callee, f"_core_{ordinal}")
                    self._copies[callee.name, ordinal] = copy.name
                    pending += copy.body.walk()
                names[callee.name] = self._copies[callee.name, ordinal]
            if names:
                self.editor.redirect([each], names)

    def erase_replaced(self) -> None:
        """Erases the private functions whose callers all call copies now."""
        self.editor.remove_dead(self._feeders[name] for name, _ in self._copies)
