"""Follows a value on the host back to the one constant that it always is."""

from typing import Final

from partitioner.analysis.cache import Analyses
from partitioner.analysis.call_graph import CallGraph
from partitioner.analysis.dataflow import reachable
from partitioner.dialects.entry_points import is_visible
from partitioner.inference.solver import infer_shapes
from partitioner.ir import Function, Module, Operation, Value
from partitioner.ir.attributes import Dense
from partitioner.ir.types import types_agree
from partitioner.ops import Effect, calls, effect_of, flow, record_of, traits
from partitioner.passes.simplify.constants import Folder, constant_of, from_elements, is_small
from partitioner.passes.simplify.padding import padded_values

_DEEPEST: Final = 50
"""Of arithmetic on floats. Inference has followed that on integers to any depth."""


class ConstantTracer:
    def __init__(self, module: Module, analyses: Analyses) -> None:
        self._module = module
        self._analyses = analyses
        self._folder = Folder()
        self._traced: dict[Value, Dense | None] = {}
        self._padded = padded_values(module)

    def _call_graph(self) -> CallGraph:
        return self._analyses.get(CallGraph, self._module)

    def trace(self, value: Value, depth: int = 0) -> Dense | None:
        if value.type.is_static and not is_small(value.type):
            return None
        if value not in self._traced and depth < _DEEPEST:
            self._traced[value] = None  # What a loop computes from itself is no constant.
            found = self._inferred(value) or self._common(value, depth)
            if found is not None and is_small(found.type) and types_agree(found.type, value.type):
                self._traced[value] = found
        return self._traced.get(value)

    def _inferred(self, value: Value) -> Dense | None:
        if value in self._padded:
            return None
        elements = self._analyses.get(infer_shapes, self._module).elements
        return from_elements(elements.get(value), value.type)

    def _common(self, value: Value, depth: int) -> Dense | None:
        """The constant that reaches the value on every path."""
        reached = reachable([value], lambda each: self._sources(each) or [])
        found = {
            self._computed(each, depth) if each is value else self.trace(each, depth + 1)
            for each in reached
            if self._sources(each) is None
        }
        return found.pop() if len(found) == 1 else None

    def _computed(self, value: Value, depth: int) -> Dense | None:
        op = value.op
        if op is None or not op.operands:
            return constant_of(value)
        if record_of(op.kind).fold is None or effect_of(op.kind) is not Effect.PURE:
            return None
        operands = []
        for operand in op.operands:
            if (constant := self.trace(operand, depth + 1)) is None:
                return None
            operands.append(constant)
        folded = self._folder.fold(op, operands)
        return folded[value.index] if folded else None

    def _sources(self, value: Value) -> list[Value] | None:
        """All that the value can be a copy of, or None if it is computed or unknown."""
        op, index = value.op, value.index
        if op is None and isinstance(function := value.block.parent, Function):
            return self._arguments(function, index)
        if op is not None and op.kind in traits.IDENTITY:
            return op.operands[index : index + 1] or None
        if op is not None and op.kind in traits.CALLER:
            return self._results(op, index)
        return flow.incoming(value)

    def _arguments(self, function: Function, index: int) -> list[Value] | None:
        if is_visible(function):
            return None
        found: list[Value] = []
        for op in self._call_graph().callers.get(function.name, []):
            given = calls.call_arguments(op)
            if op.kind not in traits.CALLER or len(given) != len(function.args):
                return None
            sources = self._results(op, index) if op.kind in traits.WHILE else [given[index]]
            if sources is None:
                return None
            found += sources
        return found or None

    def _results(self, op: Operation, index: int) -> list[Value] | None:
        is_loop = op.kind in traits.WHILE
        found = op.operands[index : index + 1] if is_loop else []
        for name in calls.callees_of(op)[is_loop:]:
            callee = self._call_graph().functions.get(name)
            end = callee.body.last if callee is not None else None
            if end is None or index >= len(end.operands):
                return None
            found.append(end.operands[index])
        return found or None
