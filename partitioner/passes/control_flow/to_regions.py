from collections.abc import Sequence
from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.dialects import tf
from partitioner.ir import Builder, Function, Module, Operation, Value
from partitioner.ir.attributes import Symbol
from partitioner.ops import calls, traits
from partitioner.passes.base import Context, Pass
from partitioner.passes.control_flow import forms


@dataclass(frozen=True)
class ControlFlowToRegions(Pass):
    """Turns If, Case and While into IfRegion, CaseRegion and WhileRegion.

    Each region calls the function that the op named, with a Cast where a type differs, and a
    ToBool where a condition is not a scalar boolean. The op keeps its device and the attributes
    that start with `_`.

    With `allow-passthrough-args`, a loop's condition also yields its arguments, and a
    GeneratorDataset becomes a GeneratorDatasetRegion.
    """

    name = "tf-functional-control-flow-to-regions"
    anchors = forms.FUNCTIONAL | {forms.GENERATOR}

    allow_passthrough_args: bool = False

    def run(self, module: Module, context: Context) -> None:
        generators = [forms.GENERATOR] if self.allow_passthrough_args else []
        ops = [op for f in module.functions for op in f.body.find(*forms.FUNCTIONAL, *generators)]
        graph = context.analysis(CallGraph, module)
        for op in ops:
            if op.kind == forms.GENERATOR:
                names = [op.attrs.symbol(key) for key in forms.GENERATOR_FUNCTIONS]
                _generator_to_regions(op, [graph.callee(op, name) for name in names])
                continue
            functions = [graph.callee(op, name) for name in calls.callees_of(op)]
            to_regions(op, functions, casts=True)
            if self.allow_passthrough_args and op.kind == tf.WHILE_REGION:
                for arg in op.body.args:
                    op.body.terminator.add_operand(arg)


def to_regions(op: Operation, functions: Sequence[Function], casts: bool) -> list[Operation]:
    """Changes the op in place, so that control edges stay, and returns the call of each region.

    Without `casts` the calls may not have their callees' types, and must be inlined.
    """
    forms.check_fit(op, functions)
    if op.kind in traits.WHILE:
        made = [_call_in_region(op, function, None, casts) for function in functions]
        end = op.body.terminator
        if end.operands[0].type is not forms.PREDICATE:
            test = Builder.before(end, op).value(forms.TO_BOOL, end.operands, forms.PREDICATE)
            end.set_operands([test])
        op.attrs = forms.converted_attrs(op, {})
        op.set_kind(tf.WHILE_REGION)
        return made
    selector, *given = op.operands
    made = [_call_in_region(op, function, given, casts) for function in functions]
    is_if = op.kind in traits.IF
    if is_if and selector.type is not forms.PREDICATE:
        placement = forms.placement_of(op)
        selector = Builder.before(op).value(forms.TO_BOOL, [selector], forms.PREDICATE, placement)
    names = zip(forms.BRANCH_NAMES, [each.name for each in functions], strict=False)
    op.attrs = forms.converted_attrs(op, dict(names) if is_if else {})
    op.set_operands([selector])
    op.set_kind(tf.IF_REGION if is_if else tf.CASE_REGION)
    return made


def _generator_to_regions(op: Operation, functions: Sequence[Function]) -> None:
    for function in functions:
        _call_in_region(op, function, None, casts=False)
    op.attrs = op.attrs.without(*forms.GENERATOR_FUNCTIONS)
    op.set_kind(forms.GENERATOR_REGION)


def _call_in_region(
    op: Operation, function: Function, given: Sequence[Value] | None, casts: bool
) -> Operation:
    """Adds a region that passes `given` to the function, or else arguments of its own."""
    region = op.add_region()
    builder = Builder.at_end(region, op)
    if given is None:
        given = [region.add_argument(arg.type) for arg in function.args]
    elif casts:
        given = [
            value if value.type is arg.type else tf.cast(builder, value, arg.type)
            for value, arg in zip(given, function.args, strict=True)
        ]
    attrs = {"callee": Symbol(function.name)}
    call = builder.create(forms.CALL, given, function.result_types, attrs)
    builder.terminator(tf.YIELD, call.results)
    return call
