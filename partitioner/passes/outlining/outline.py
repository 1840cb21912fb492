"""Turns the region of a cluster or a launch into a function, and the op into a call of it."""

from partitioner.dialects import tf
from partitioner.ir import Builder, Function, Operation, SymbolTable, Value
from partitioner.ir.attributes import Symbol
from partitioner.ir.rewrite import captured_values, replace_inside
from partitioner.rewrite.graphs import redirect_controls

FUNCTION_NAME = "_cluster_outlined_function_name"


def outline(op: Operation, kind: str, symbols: SymbolTable, name: str = "_func") -> Operation:
    """Replaces `op` with an op of `kind` that calls a new private function, and returns that op.

    The call keeps the attributes, results and control inputs of `op`, and takes what the region
    captured. In a graph, the caller redirects the control edges from `op`: see `outline_all`.
    """
    body = op.body
    inputs = captured_values(body)
    function = Function(op.attrs.string(FUNCTION_NAME) or name, visibility="private")
    function.derive_from(op)
    arguments: dict[Value, Value] = {each: function.body.add_argument(each.type) for each in inputs}
    replace_inside(body, arguments)
    returned = list(body.terminator.operands)
    body.terminator.erase()
    function.body.set_ops(list(body.ops))
    body.set_ops([])
    # A region may return a more or less exact type than its op has; a function may not.
    end = Builder.at_end(function.body, op)
    pairs = zip(returned, op.results, strict=True)
    function.set_returned(
        [each if each.type is out.type else tf.cast(end, each, out.type) for each, out in pairs]
    )
    symbols.add(function)

    attrs = op.attrs.without(FUNCTION_NAME).updated({"func": Symbol(function.name)})
    call = Builder.before(op).create(kind, inputs, (), attrs, op.name)
    call.set_results(op.results)
    call.controls = op.controls
    op.results = []
    op.erase()
    return call


def outline_all(ops: list[Operation], kind: str, symbols: SymbolTable) -> list[Operation]:
    """Outlines ops that `Block.find` gave, keeps control edges, and returns the calls."""
    calls = {op: outline(op, kind, symbols) for op in ops}
    replacements = {op: [call] for op, call in calls.items()}
    for block in dict.fromkeys(call.block for call in calls.values()):
        redirect_controls(block, replacements)
    return list(calls.values())
