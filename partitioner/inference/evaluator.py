"""Evaluates ops on what is known of their operands. Equal sites share one evaluation."""

from typing import TypeAlias

from partitioner.inference.lattice import meet
from partitioner.inference.padding import SET_SIZE, Padding
from partitioner.inference.result import Inference
from partitioner.inference.transfer import Outcome, evaluate
from partitioner.ir import Module, Operation, SymbolTable, Type, Value
from partitioner.ir.types import DYNAMIC, tensor_type
from partitioner.ops import traits
from partitioner.ops.shaping import Site

Outcomes: TypeAlias = dict[tuple[object, ...], Outcome]
"""By all that a rule may depend on, so they stay true however the module changes."""


class Evaluator:
    def __init__(
        self, module: Module, functions: SymbolTable, found: Inference, outcomes: Outcomes
    ) -> None:
        self._elements = found.elements
        self._outcomes = outcomes
        self._padding = Padding(module, functions)
        found.padded = self._padding.values
        assigns = module.body.find("tf.Assign")
        self._resizes_references = not all(op.attrs.flag("validate_shape", True) for op in assigns)

    def outcome(self, op: Operation, declared: list[Type]) -> Outcome:
        elements = self._elements
        key: list[object] = [op.kind, op.attrs, len(declared)]
        key.extend(declared)
        for operand in op.operands:
            key.append(self.type_of(operand))
            key.append(elements.get(operand))
        frozen = tuple(key)
        outcome = self._outcomes.get(frozen)
        if outcome is None:
            types = [self.type_of(operand) for operand in op.operands]
            known = [elements.get(operand) for operand in op.operands]
            outcome = evaluate(Site(op.kind, op.attrs, types, known, declared))
            self._outcomes[frozen] = outcome
        return self._unpadded(op, outcome, declared) if self._padding.values else outcome

    def type_of(self, operand: Value) -> Type:
        type = operand.type
        return tensor_type(type.element) if self._resizes_references and type.is_ref else type

    def _unpadded(self, op: Operation, outcome: Outcome, declared: list[Type]) -> Outcome:
        """Takes no bound for a size."""
        padding = self._padding
        if op.kind == SET_SIZE and len(op.operands) > 1 and declared:
            axis, shape = self._elements.get(op.operands[1]), op.operands[0].type.shape
            if axis != (0,) and declared[0].shape is not None:
                padding.hides_sizes = True
            if shape is None:
                return Outcome([(each, None) for each in declared])
            is_known = axis is not None and len(axis) == 1
            dims = [d if is_known and axis != (at,) else DYNAMIC for at, d in enumerate(shape)]
            type = meet(declared[0], tensor_type(declared[0].element, dims))
            return Outcome([(type or declared[0], None) for _ in declared])
        if op.kind in traits.READS_ONLY_SHAPES and op.kind != "tf.Rank":
            for each in op.operands:
                if each in padding.values and (padding.hides_sizes or each.type.is_static):
                    return Outcome([(fact[0], None) for fact in outcome.facts], outcome.mismatch)
        return outcome
