"""Copies a function whose callers pass different constants for a size that its cluster needs."""

from partitioner.analysis.call_graph import CallGraph
from partitioner.analysis.dataflow import reachable
from partitioner.ir import Function, Operation, Value
from partitioner.ir.attributes import Dense
from partitioner.ops import calls, flow, traits
from partitioner.passes.simplify.tracing import ConstantTracer
from partitioner.rewrite.functions import FunctionEditor

Groups = dict[Function, list[list[Operation]]]


def differing_calls(needed: list[Value], graph: CallGraph, tracer: ConstantTracer) -> Groups:
    """For the functions that these values come through, their calls by the constants they pass."""

    def calls_of(value: Value) -> list[Operation]:
        function = value.block.parent if value.op is None else None
        found = graph.callers.get(function.name, []) if isinstance(function, Function) else []
        return [op for op in found if value.index < len(calls.call_arguments(op))]

    def sources(value: Value) -> list[Value]:
        if value.op is not None and not value.op.regions:
            return [each for each in value.op.operands if not each.type.is_resource]
        return flow.incoming(value) or [
            calls.call_arguments(op)[value.index] for op in calls_of(value)
        ]

    passed: dict[Function, dict[Operation, list[Dense | None]]] = {}
    for value in reachable(needed, sources):
        function, sites = value.block.parent, calls_of(value)
        if len(sites) > 1 and isinstance(function, Function):
            for op in (each for each in sites if each.kind in traits.CALL):
                constant = tracer.trace(op.operands[value.index])
                passed.setdefault(function, {}).setdefault(op, []).append(constant)
    groups: Groups = {}
    for function, by_call in passed.items():
        alike: dict[tuple[Dense | None, ...], list[Operation]] = {}
        for op, constants in by_call.items():
            alike.setdefault(tuple(constants), []).append(op)
        if len(alike) > 1:
            groups[function] = list(alike.values())
    return groups


def specialize(groups: Groups, editor: FunctionEditor) -> None:
    """The first group keeps the function."""
    for function, alike in groups.items():
        for sites in alike[1:]:
            copy = editor.copy(function)
            for op in sites:
                editor.set_callees(op, [copy])
