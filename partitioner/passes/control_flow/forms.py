"""What the functional and the region form of a branch or a loop have in common."""

from collections.abc import Mapping, Sequence

from partitioner.diagnostics import count
from partitioner.dialects import tf
from partitioner.ir import Attr, Attrs, Function, Operation, Type, attrs_of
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
