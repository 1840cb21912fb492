"""The verifiers of single ops, and what the op table says of every op's inputs and outputs."""

from collections.abc import Sequence
from itertools import takewhile

from partitioner.diagnostics import count
from partitioner.dialects import executor, tf
from partitioner.dialects.op_table import OpInfo
from partitioner.ir import Operation
from partitioner.ir.attributes import Dense, Opaque, Scalar
from partitioner.ir.module import FUNC
from partitioner.ir.verifier import Verifier, invalid


def table_verifier(info: OpInfo, own: Verifier | None) -> Verifier | None:
    """Ops that TensorFlow's dialect has no class for are taken as they come, as it takes them."""
    if info.dialect is None:
        return own
    operands, results = info.dialect.operands, info.dialect.results
    more = own or (verify_same_dtype if info.dialect.same_dtype else None)
    usual_operands, usual_results = operands[0], results[0]
    handles = [index for index in _handle_inputs(info) if index < usual_operands]

    def verify(op: Operation) -> None:
        if len(op.operands) != usual_operands or len(op.results) != usual_results:
            _check_count(op, len(op.operands), operands, "input", "Correct its inputs.")
            _check_count(op, len(op.results), results, "output", "List one type for each output.")
        for index in handles:
            _check_handle(op, index)
        if more is not None:
            more(op)

    return verify


def _check_count(op: Operation, found: int, limits: Sequence[int], noun: str, fix: str) -> None:
    least, most = limits
    if found < least or 0 <= most < found:
        wanted = count(least, noun) if least == most else f"at least {count(least, noun)}"
        raise invalid(op, f"needs {wanted} and has {found}", fix)


def verify_constant(op: Operation) -> None:
    value, type = op.attrs.get("value"), op.results[0].type
    if isinstance(value, Dense):
        if value.type.dtype != type.dtype:
            raise invalid(op, f"is {type} and holds {value.type}", "Give both the same type.")
    elif value is None:
        raise invalid(op, "has no `value`", "Give the constant a `value` attribute.")
    elif not isinstance(value, Opaque):
        raise invalid(op, "has a `value` that is no tensor", "Give its elements and its type.")


def verify_same_dtype(op: Operation) -> None:
    dtype = op.results[0].type.dtype
    for operand in op.operands:
        if operand.type.dtype != dtype:
            problem = f"makes {op.results[0].type} from {operand.label}, which is {operand.type}"
            raise invalid(op, problem, "Use one dtype, or add a tf.Cast.", "type-mismatch")


def verify_replicated_output(op: Operation) -> None:
    if op.results:
        verify_same_dtype(op)


def verify_identity_n(op: Operation) -> None:
    _check_count(op, len(op.results), [len(op.operands)] * 2, "output", "List one type per input.")


def _handle_inputs(info: OpInfo) -> list[int]:
    """The positions of the op's handles. Those behind a list of inputs vary, and are left out."""
    single = takewhile(lambda each: not (each.number_attr or each.type_list_attr), info.inputs)
    return [index for index, each in enumerate(single) if each.dtype == "resource"]


def _check_handle(op: Operation, index: int) -> None:
    handle = op.operands[index]
    if handle.type.dtype != "resource":
        problem = f"needs a handle as input {index}, and {handle.label} is {handle.type}"
        raise invalid(op, problem, "Pass a tensor<!tf_type.resource>.", "type-mismatch")


_REGION_COUNTS = {tf.IF_REGION: (2, 2), tf.WHILE_REGION: (2, 2), tf.CASE_REGION: (1, -1)}


def verify_control_regions(op: Operation) -> None:
    fix = "Give it one region for each branch, or a condition and a body."
    _check_count(op, len(op.regions), _REGION_COUNTS[op.kind], "region", fix)
    is_loop = op.kind == tf.WHILE_REGION
    for index, region in enumerate(op.regions):
        if region.last is None or region.last.kind != tf.YIELD:
            raise invalid(op, f"does not end region {index} with tf.Yield", "Add the tf.Yield.")
        given, is_condition = len(region.last.operands), is_loop and index == 0
        if given not in ((1, 1 + len(op.results)) if is_condition else (len(op.results),)):
            problem = f"has {count(len(op.results), 'output')}, and region {index} yields {given}"
            raise invalid(op, problem, "Yield one value for each output, or a loop's condition.")
        if is_loop and not len(region.args) == len(op.operands) == len(op.results):
            problem = "differs in its numbers of inputs, outputs and region arguments"
            raise invalid(op, problem, "List every loop variable in each of them.")


def verify_arith_constant(op: Operation) -> None:
    value = op.attrs.get("value")
    if value is None or op.operands or op.regions or len(op.results) != 1:
        raise invalid(op, "needs a `value`, one output and nothing else", "Correct it.")
    if isinstance(value, Dense | Scalar) and value.type is not op.result.type:
        problem = f"is {op.result.type} and holds {value.type}"
        raise invalid(op, problem, "Give both the same type.", "type-mismatch")


def verify_launch_func(op: Operation) -> None:
    if not isinstance(op.attrs.get(tf.DEVICE), str) or not op.attrs.symbol("func"):
        raise invalid(op, "needs a `device` and a `func`", "Name the device and the function.")


def verify_return(op: Operation) -> None:
    executor.check_last_in(op, FUNC)


def verify_yield(op: Operation) -> None:
    executor.check_last_in(op, *sorted(tf.REGION_OPS))
