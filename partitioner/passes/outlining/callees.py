"""What the passes over outlined clusters share."""

import functools
from collections import Counter

from partitioner.analysis.call_graph import CallGraph
from partitioner.diagnostics import quote
from partitioner.dialects import device, tf
from partitioner.ir import Function, Module, Operation, SymbolTable, Value
from partitioner.ir.attributes import Symbol
from partitioner.ir.rewrite import clone_function
from partitioner.ir.verifier import invalid


class Callees:
    """The functions of a module's `tf_device.cluster_func` ops."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self.functions = SymbolTable(module)

    @functools.cached_property
    def _references(self) -> Counter[str]:
        callers = CallGraph(self._module).callers
        return Counter({name: len(ops) for name, ops in callers.items()})

    def own(self, call: Operation) -> Function:
        """The function, to be changed: a copy if others use it, since a fact holds for one call.

        As in TensorFlow, nothing has checked that its signature fits the call.
        """
        name = call.attrs.symbol("func")
        function = self.functions.get(name)
        if function is None:
            problem = f"calls {quote(name)}, which is not defined"
            raise invalid(call, problem, "Add it, or correct the name.", "missing-callee")
        if self._references[function.name] > 1:
            self._references[function.name] -= 1
            function = self.functions.add(clone_function(function, function.name))
            call.attrs = call.attrs.updated({"func": Symbol(function.name)})
        return function


def outer_results(call: Operation) -> list[Value]:
    """The call's results; for those that a parallel_execute only returns, its results."""
    holder = call.parent
    if holder is None or holder.kind != device.PARALLEL_EXECUTE:
        return call.results
    returned = [each for region in holder.regions for each in region.terminator.operands]
    outer, times = dict(zip(returned, holder.results, strict=True)), Counter(returned)
    return [outer[v] if times[v] == len(v.users) == 1 else v for v in call.results]


def sole_user(value: Value) -> Operation | None:
    return next(iter(value.users)) if len(value.users) == 1 else None


def sole_write(value: Value) -> Operation | None:
    """The AssignVariableOp that stores the value, if nothing else uses it."""
    user = sole_user(value)
    is_write = user is not None and user.kind == tf.ASSIGN and user.operands[0] is not value
    return user if is_write else None


def made_by(value: Value, kind: str) -> Operation | None:
    return value.op if value.op is not None and value.op.kind == kind else None
