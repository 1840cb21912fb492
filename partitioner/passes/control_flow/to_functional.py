from collections.abc import Sequence
from dataclasses import dataclass

from partitioner.dialects import executor, tf
from partitioner.ir import Attr, Block, Function, Module, Operation, Value
from partitioner.ir.attributes import Symbol
from partitioner.ir.module import Names
from partitioner.ir.rewrite import captured_values, post_order
from partitioner.ir.types import types_agree
from partitioner.ir.verifier import invalid
from partitioner.ops import traits
from partitioner.passes.base import Context, Pass
from partitioner.rewrite import forms
from partitioner.rewrite.functions import FunctionEditor

_PROPAGATE = {"_xla_propagate_compile_time_consts": True}


@dataclass(frozen=True)
class ControlFlowToFunctional(Pass):
    """Turns IfRegion, CaseRegion, WhileRegion and GeneratorDatasetRegion into ops on functions.

    Each region becomes a private function. What the regions use from outside becomes more inputs
    of the op, and more variables of a loop; constants are copied instead. If the regions of an
    IfRegion or a WhileRegion only call functions with the same values, those functions are used.
    A ToBool in front of an If is dropped, since If takes any tensor.
    """

    name = "tf-region-control-flow-to-functional"
    anchors = tf.REGION_OPS

    def run(self, module: Module, context: Context) -> None:
        functions = [each for each in module.functions if each.body.find(*tf.REGION_OPS)]
        outliner = _Outliner(module, FunctionEditor(module, context.rewriter))
        for function in functions:
            for op in post_order(function.body):
                if op.kind in tf.REGION_OPS:
                    _CONVERTERS[op.kind](op, outliner)


class _Outliner:
    def __init__(self, module: Module, editor: FunctionEditor) -> None:
        self._module = module
        self._editor = editor
        self._stems = Names()

    def outline(
        self, op: Operation, suffixes: Sequence[str], wishes: Sequence[str] = ()
    ) -> tuple[list[Function], list[Value]]:
        """A function for each region, and the outer values that they take after its arguments."""
        captured = [each for each in captured_values(*op.regions) if not traits.is_constant(each)]
        stem = self._stems.claim(op.kind)
        made = []
        for index, region in enumerate(op.regions):
            name = (wishes[index] if wishes else "") or f"{stem}_{suffixes[index]}"
            made.append(self.add(region, name, captured))
        return made, captured

    def add(self, region: Block, name: str, captured: Sequence[Value]) -> Function:
        constants = [
            each.op for each in captured_values(region) if each.op and traits.is_constant(each)
        ]
        return self._editor.outline(region, name, captured, constants, self._module.body.first)


def _become(op: Operation, kind: str, operands: list[Value]) -> None:
    """Drops the regions. The op stays the same object, so that control edges stay."""
    block, anchor = op.block, op.next
    for region in op.regions:
        for each in region.ops:
            each.erase()
    op.detach()
    op.regions = ()
    op.set_operands(operands)
    op.set_kind(kind)
    block.insert(op, anchor)


def _uncast(value: Value) -> Value:
    """The value before any Casts that change only what is known of its shape."""
    while True:
        cast = value.op
        if cast is None or cast.kind != "tf.Cast":
            return value
        source = cast.operands[0]
        if not types_agree(source.type, value.type) or source.type.is_ref:
            return value
        value = source


def _only_call(region: Block, is_condition: bool = False) -> Operation | None:
    """The call, if the region is Casts and then a call whose results it yields."""
    end = region.terminator
    last, yielded = end.prev, end.operands[:1] if is_condition else end.operands
    if is_condition and last and last.kind == forms.TO_BOOL and last.results == end.operands:
        yielded = last.operands
        last = last.prev
    if last is None or last.kind != forms.CALL or last.results != yielded:
        return None
    before = region.ops[: region.ops.index(last)]
    is_bare = all(op.kind == "tf.Cast" and _uncast(op.result) is not op.result for op in before)
    # A device or a tag on the call would be lost with it.
    return last if is_bare and not any(forms.placement_of(last).values()) else None


def _forwarded_to(region: Block, is_condition: bool = False) -> Symbol | None:
    """The function to which the region only hands its own arguments."""
    call = _only_call(region, is_condition)
    if call is None or [_uncast(each) for each in call.operands] != region.args:
        return None
    return Symbol(call.attrs.symbol("callee"))


def _check_branches(op: Operation) -> None:
    if any(region.args for region in op.regions):
        raise invalid(op, "has a branch with arguments", "Use outer values directly in it.")


def _convert_if(op: Operation, outliner: _Outliner) -> None:
    _check_branches(op)
    direct = [call for region in op.regions if (call := _only_call(region))]
    given = [[_uncast(each) for each in call.operands] for call in direct]
    if len(direct) == 2 and given[0] == given[1]:
        names, captured = [call.attrs.symbol("callee") for call in direct], given[0]
    else:
        wishes = [op.attrs.string(key) for key in forms.BRANCH_NAMES]
        functions, captured = outliner.outline(op, ("then", "else"), wishes)
        names = [each.name for each in functions]
    branches = {"then_branch": Symbol(names[0]), "else_branch": Symbol(names[1])}
    op.attrs = forms.converted_attrs(op, {**_PROPAGATE, **branches})
    test = op.operands[0].op
    # A reference could change between the ToBool and the If, and a graph's node have followers.
    if (
        test is not None
        and test.kind == forms.TO_BOOL
        and not test.operands[0].type.is_ref
        and not executor.is_graph(test.block)
    ):
        _become(op, "tf.If", [test.operands[0], *captured])
        if not test.is_used:
            test.erase()
    else:
        _become(op, "tf.If", [op.operands[0], *captured])


def _convert_case(op: Operation, outliner: _Outliner) -> None:
    _check_branches(op)
    functions, captured = outliner.outline(op, [f"branch{n}" for n in range(len(op.regions))])
    branches = tuple(Symbol(each.name) for each in functions)
    op.attrs = forms.converted_attrs(op, {**_PROPAGATE, "branches": branches})
    _become(op, "tf.Case", [*op.operands, *captured])


def _convert_while(op: Operation, outliner: _Outliner) -> None:
    end = op.body.terminator
    if end.operands[1:] not in ([], op.body.args):
        problem = "has a condition that changes the loop's variables, which While cannot do"
        raise invalid(op, problem, "Yield the condition's own arguments, or only its result.")
    cond, body = _forwarded_to(op.regions[0], is_condition=True), _forwarded_to(op.regions[1])
    end.set_operands(end.operands[:1])
    captured: list[Value] = []
    if cond is None or body is None:
        (test, step), captured = outliner.outline(op, ("cond", "body"))
        step.set_returned([*step.body.terminator.operands, *step.args[len(op.operands) :]])
        cond, body = Symbol(test.name), Symbol(step.name)
    for each in captured:
        op.add_result(each.type)
    op.attrs = forms.converted_attrs(op, {**_PROPAGATE, "cond": cond, "body": body})
    _become(op, "tf.While", [*op.operands, *captured])


def _convert_generator(op: Operation, outliner: _Outliner) -> None:
    ends = [region.last.kind for region in op.regions if region.last]
    if len(op.regions) != 3 or ends != [tf.YIELD] * 3:
        raise invalid(op, "needs three regions that end in tf.Yield", "Give it all three.")
    if not all(traits.is_constant(each) for each in captured_values(*op.regions)):
        problem = "uses an outer value in a region, which GeneratorDataset cannot do"
        raise invalid(op, problem, "Pass the value as an input.")
    named: dict[str, Attr] = {}
    for key, region in zip(forms.GENERATOR_FUNCTIONS, op.regions, strict=True):
        name = f"{op.kind}_{key.removesuffix('_func')}"
        named[key] = _forwarded_to(region) or Symbol(outliner.add(region, name, ()).name)
    op.attrs = op.attrs.updated({"metadata": op.attrs.get("metadata", ""), **named})
    _become(op, forms.GENERATOR, op.operands)


_CONVERTERS = {
    tf.IF_REGION: _convert_if,
    tf.CASE_REGION: _convert_case,
    tf.WHILE_REGION: _convert_while,
    forms.GENERATOR_REGION: _convert_generator,
}
