"""The tf_executor dialect: graphs, islands and TF1's control flow."""

from typing import Final

from partitioner.diagnostics import count
from partitioner.ir import Block, Operation, Type, Value
from partitioner.ir.types import CONTROL, TOKEN, shapes_broadcast, types_agree
from partitioner.ir.verifier import Verifier, invalid

PREFIX: Final = "tf_executor."
GRAPH: Final = "tf_executor.graph"
FETCH: Final = "tf_executor.fetch"
ISLAND: Final = "tf_executor.island"
YIELD: Final = "tf_executor.yield"
SWITCH: Final = "tf_executor.Switch"
SWITCH_N: Final = "tf_executor._SwitchN"
MERGE: Final = "tf_executor.Merge"
ENTER: Final = "tf_executor.Enter"
EXIT: Final = "tf_executor.Exit"
LOOP_COND: Final = "tf_executor.LoopCond"
CONTROL_TRIGGER: Final = "tf_executor.ControlTrigger"
SOURCE: Final = "tf_executor.NextIteration.Source"
SINK: Final = "tf_executor.NextIteration.Sink"

WITHOUT_CONTROL_RESULT = frozenset({GRAPH, FETCH, YIELD, SINK})
"""Nothing can wait for these."""

V1_CONTROL_FLOW = frozenset(
    {SWITCH, SWITCH_N, MERGE, ENTER, EXIT, LOOP_COND, CONTROL_TRIGGER, SOURCE, SINK}
)
UNSTRUCTURED: Final = "_unstructured"
"""Marks a graph that encloses TF1's control flow, and stays a graph among ordered ops."""


def is_unstructured(op: Operation) -> bool:
    return op.kind == GRAPH and UNSTRUCTURED in op.attrs


def is_graph(block: Block) -> bool:
    return block.parent is not None and block.parent.kind == GRAPH


def data_operands(op: Operation) -> list[Value]:
    """The operands before any control token that a function took as its argument."""
    data = [operand for operand in op.operands if operand.type is not CONTROL]
    if data != op.operands[: len(data)]:
        raise invalid(op, "has a data input after a control input", "List control inputs last.")
    return data


def check_returned(op: Operation, region: Block, terminator: str, types: list[Type]) -> None:
    """Checks that the region ends in `terminator`, which gives values of exactly these types."""
    last = region.last
    if last is None or last.kind != terminator:
        raise invalid(op, f"does not end with {terminator}", f"End its region with {terminator}.")
    values = data_operands(last) if terminator == FETCH else last.operands
    if len(values) != len(types):
        problem = f"has {count(len(types), 'output')} and is given {count(len(values), 'value')}"
        raise invalid(op, problem, "Return one value for each output.")
    for index, (value, type) in enumerate(zip(values, types, strict=True)):
        if value.type is not type:
            problem = f"declares output {index} as {type}, and {value.label} is {value.type}"
            raise invalid(op, problem, "Give both the same type.", "type-mismatch")


def check_last_in(op: Operation, *parents: str) -> None:
    if op.results or op.regions:
        raise invalid(op, "has outputs or regions", "Remove them: it only ends a region.")
    if op.next is not None or op.parent is None or op.parent.kind not in parents:
        raise invalid(op, f"is not the end of a {' or '.join(parents)}", "Move it there.")


def _verify_holder(op: Operation, terminator: str) -> None:
    if len(op.regions) != 1 or op.body.args:
        raise invalid(op, "needs one region, without arguments", "Use outer values directly.")
    if any(result.type is CONTROL for result in op.results):
        raise invalid(op, "returns a control token as data", "Use a control input instead.")
    check_returned(op, op.body, terminator, [result.type for result in op.results])


def _verify_graph(op: Operation) -> None:
    if is_graph(op.block):
        raise invalid(op, "is a node of another graph", "Put it into an island, or inline it.")
    if op.operands:
        raise invalid(op, "has inputs", "Use outer values directly in its nodes.")
    _verify_holder(op, FETCH)


def _verify_node(op: Operation, operands: int | None, results: int | None) -> list[Value]:
    """Checks place and arity, and returns the data operands."""
    if not is_graph(op.block):
        raise invalid(op, "is not a node of a tf_executor.graph", "Move it into a graph.")
    if op.regions and op.kind != ISLAND:
        raise invalid(op, "has a region", "Remove it.")
    data = data_operands(op)
    if operands is not None and len(data) != operands:
        problem = f"needs {count(operands, 'data input')} and has {len(data)}"
        raise invalid(op, problem, "Correct its inputs.")
    if results is not None and len(op.results) != results:
        problem = f"needs {count(results, 'output')} and has {len(op.results)}"
        raise invalid(op, problem, "List one type for each output.")
    return data


def _check_passes_on(op: Operation, source: Value, result: Value) -> None:
    have, want = source.type, result.type
    # Only these two may join or split handles of different subtypes, and neither makes a ref.
    is_merging = op.kind in (MERGE, SWITCH_N)
    if not (
        have.is_tensor
        and want.is_tensor
        and have.dtype == want.dtype
        and (have.is_ref or not want.is_ref or not is_merging)
        and (is_merging or _subtypes_agree(have, want))
        and shapes_broadcast(have.shape, want.shape)
    ):
        problem = f"cannot pass {source.label}, which is {have}, on as {want}"
        raise invalid(op, problem, "Use tensors of one dtype and shape.", "type-mismatch")


def _subtypes_agree(left: Type, right: Type) -> bool:
    return not (left.subtypes and right.subtypes) or (
        len(left.subtypes) == len(right.subtypes)
        and all(map(types_agree, left.subtypes, right.subtypes))
    )


def _check_attribute(op: Operation, name: str, kind: type, wanted: str) -> None:
    if name in op.attrs and type(op.attrs[name]) is not kind:
        raise invalid(op, f"has a `{name}` that is not {wanted}", "Correct the attribute.")


def _check_dtype(op: Operation, value: Value, dtype: str) -> None:
    if not value.type.is_tensor or value.type.element.text != dtype:
        problem = f"needs a tensor of {dtype}, and {value.label} is {value.type}"
        raise invalid(op, problem, "Correct the type.", "type-mismatch")


def _verify_island(op: Operation) -> None:
    _verify_node(op, 0, None)
    _verify_holder(op, YIELD)


def _verify_switch(op: Operation) -> None:
    if op.kind == SWITCH_N:
        _check_attribute(op, "num_outs", int, "an i64")
    outputs = 2 if op.kind == SWITCH else op.attrs.integer("num_outs")
    data, selector = _verify_node(op, 2, outputs)
    _check_dtype(op, selector, "i1" if op.kind == SWITCH else "i32")
    for result in op.results:
        _check_passes_on(op, data, result)


def _verify_merge(op: Operation) -> None:
    data = _verify_node(op, None, 2)
    if not data:
        raise invalid(op, "has no data input", "Give it the values to merge.")
    _check_dtype(op, op.results[1], "i32")
    for operand in data:
        _check_passes_on(op, operand, op.results[0])


def _verify_forwarder(op: Operation) -> None:
    (data,) = _verify_node(op, 1, 1)
    _check_passes_on(op, data, op.result)
    if op.kind == LOOP_COND:
        _check_dtype(op, data, "i1")
    if op.kind == ENTER:
        if not isinstance(op.attrs.get("frame_name"), str | bytes):
            raise invalid(op, "has no `frame_name`", "Name the loop that it enters.")
        _check_attribute(op, "is_constant", bool, "true or false")
        _check_attribute(op, "parallel_iterations", int, "an i64")


def _verify_source(op: Operation) -> None:
    _verify_node(op, 0, 2)
    token = op.results[1]
    if op.controls or token.type is not TOKEN or [each.kind for each in token.users] != [SINK]:
        problem = "needs no inputs, and a token as second output that one sink takes"
        raise invalid(op, problem, f"Close the loop with one {SINK}.")


def _verify_sink(op: Operation) -> None:
    token, data = _verify_node(op, 2, 0)
    if token.op is None or token.op.kind != SOURCE or token.type is not TOKEN:
        raise invalid(op, f"does not start with the token of a {SOURCE}", "Pass that token first.")
    if data.type is not token.op.result.type:
        problem = f"sends {data.type} back to a source of {token.op.result.type}"
        raise invalid(op, problem, "Give both the same type.", "type-mismatch")


def _verify_trigger(op: Operation) -> None:
    _verify_node(op, 0, 0)


VERIFIERS: dict[str, Verifier] = {
    GRAPH: _verify_graph,
    FETCH: lambda op: check_last_in(op, GRAPH),
    ISLAND: _verify_island,
    YIELD: lambda op: check_last_in(op, ISLAND),
    SWITCH: _verify_switch,
    SWITCH_N: _verify_switch,
    MERGE: _verify_merge,
    ENTER: _verify_forwarder,
    EXIT: _verify_forwarder,
    LOOP_COND: _verify_forwarder,
    CONTROL_TRIGGER: _verify_trigger,
    SOURCE: _verify_source,
    SINK: _verify_sink,
}
