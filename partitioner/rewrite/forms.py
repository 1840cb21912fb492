"""The functional and the region form of a branch or a loop, and the way to the second."""

from collections.abc import Mapping, Sequence

from partitioner.diagnostics import count
from partitioner.dialects import tf
from partitioner.ir import Attr, Attrs, Builder, Function, Operation, Type, Value, attrs_of
from partitioner.ir.attributes import Symbol
from partitioner.ir.types import I1, tensor_type, types_agree
from partitioner.ir.verifier import invalid
from partitioner.ops import calls, traits

CALL = "func.call"
TO_BOOL = "tf.ToBool"
GENERATOR = "tf.GeneratorDataset"
GENERATOR_REGION = "tf.GeneratorDatasetRegion"
GENERATOR_FUNCTIONS = ("init_func", "next_func", "finalize_func")
BRANCH_NAMES = ("_then_func_name", "_else_func_name")
FUNCTIONAL = traits.IF | traits.CASE | traits.WHILE
PREDICATE = tensor_type(I1, ())


def placement_of(op: Operation) -> dict[str, Attr]:
    """The op's device, and the attributes that TensorFlow's runtime puts on any node."""
    return {key: value for key, value in op.attrs.items() if key[:1] == "_" or key == tf.DEVICE}


def converted_attrs(op: Operation, more: Mapping[str, Attr]) -> Attrs:
    """The attributes that a branch or a loop has in either form, and `more`."""
    attrs = placement_of(op)
    attrs["is_stateless"] = op.attrs.flag("is_stateless", op.kind.startswith("tf.Stateless"))
    if op.kind in traits.WHILE or op.kind == tf.WHILE_REGION:
        attrs["parallel_iterations"] = op.attrs.get("parallel_iterations", 10)
        if op.attrs.get("shape_invariant", False) is not False:
            attrs["shape_invariant"] = op.attrs["shape_invariant"]
    return attrs_of({**attrs, **more})


def check_fit(op: Operation, functions: Sequence[Function]) -> None:
    """Refuses a call, a branch or a loop whose functions cannot take or give its values."""
    if op.kind in FUNCTIONAL - traits.WHILE and not (op.operands and functions):
        raise invalid(op, "has no selector or no branch", "Give it both.")
    given = [each.type for each in calls.call_arguments(op)]
    results = [each.type for each in op.results]
    is_loop = op.kind in traits.WHILE
    if is_loop and len(given) != len(results):
        problem = f"has {count(len(given), 'input')} and {count(len(results), 'output')}"
        raise invalid(op, problem, "List every loop variable in both.", "type-mismatch")
    for index, function in enumerate(functions):
        _check_types(op, function, given, [arg.type for arg in function.args], "input")
        if not is_loop or index:
            _check_types(op, function, results, function.result_types, "output")
        elif len(function.result_types) != 1:
            problem = f"has the condition {function.label}, which does not return one value"
            raise invalid(op, problem, "Return only whether to go on.", "type-mismatch")


def _check_types(
    op: Operation, function: Function, own: Sequence[Type], wanted: Sequence[Type], noun: str
) -> None:
    fix = "Give the op and its functions the same inputs and outputs."
    if len(own) != len(wanted):
        problem = f"has {count(len(own), noun)} for the {len(wanted)} of {function.label}"
        raise invalid(op, problem, fix, "type-mismatch")
    for index, (mine, theirs) in enumerate(zip(own, wanted, strict=True)):
        # The shapes of a loop's variables may change from one round to the next.
        if not (mine.dtype == theirs.dtype if op.kind in FUNCTIONAL else types_agree(mine, theirs)):
            problem = f"has {mine} as {noun} {index}, where {function.label} has {theirs}"
            raise invalid(op, problem, fix, "type-mismatch")


def to_regions(op: Operation, functions: Sequence[Function], casts: bool) -> list[Operation]:
    """Changes the op in place, so that control edges stay, and returns the call of each region.

    Without `casts` the calls may not have their callees' types, and must be inlined.
    """
    check_fit(op, functions)
    if op.kind in traits.WHILE:
        made = [_call_in_region(op, function, None, casts) for function in functions]
        end = op.body.terminator
        if end.operands[0].type is not PREDICATE:
            test = Builder.before(end, op).value(TO_BOOL, end.operands, PREDICATE)
            end.set_operands([test])
        op.attrs = converted_attrs(op, {})
        op.set_kind(tf.WHILE_REGION)
        return made
    selector, *given = op.operands
    made = [_call_in_region(op, function, given, casts) for function in functions]
    is_if = op.kind in traits.IF
    if is_if and selector.type is not PREDICATE:
        placement = placement_of(op)
        selector = Builder.before(op).value(TO_BOOL, [selector], PREDICATE, placement)
    names = zip(BRANCH_NAMES, [each.name for each in functions], strict=False)
    op.attrs = converted_attrs(op, dict(names) if is_if else {})
    op.set_operands([selector])
    op.set_kind(tf.IF_REGION if is_if else tf.CASE_REGION)
    return made


def generator_to_regions(op: Operation, functions: Sequence[Function]) -> None:
    for function in functions:
        _call_in_region(op, function, None, casts=False)
    op.attrs = op.attrs.without(*GENERATOR_FUNCTIONS)
    op.set_kind(GENERATOR_REGION)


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
    call = builder.create(CALL, given, function.result_types, attrs)
    builder.terminator(tf.YIELD, call.results)
    return call
