"""Puts the ops of a `Formula` in the place of one op, in graphs and in ordered blocks alike."""

from collections.abc import Callable, Sequence

from partitioner.dialects import executor, tf
from partitioner.dialects.op_table import op_info
from partitioner.dialects.sharding import SHARDING
from partitioner.ir import Operation, Value
from partitioner.ir.types import F32, types_agree
from partitioner.rewrite.formula import Formula, NotDecomposableError, Term
from partitioner.rewrite.graphs import typed_island
from partitioner.rewrite.patterns import Pattern
from partitioner.rewrite.placing import placement
from partitioner.rewrite.rewriter import Rewriter

PureRule = Callable[..., Sequence[Term]]
"""Takes a `Formula` and the op's inputs as `Term`s, and gives one `Term` for each output."""


def expand(
    formula: Formula, spell: Callable[[Formula], Sequence[Term]], rewriter: Rewriter, reason: str
) -> bool:
    """Replaces the formula's source by the ops that `spell` emits, or records why it stays."""
    op, known = formula.source, len(formula.constants)
    try:
        terms = spell(formula)
    except NotDecomposableError as obstacle:
        for unwanted in formula.ops:
            unwanted.erase()
        while len(formula.constants) > known:
            formula.constants.popitem()
        rewriter.decide(op, "kept", str(obstacle))
        return False
    if any(value.type.is_resource for value in op.operands):
        _place_in_order(formula, [term.value for term in terms], rewriter, reason)
    else:
        _place_by_data(formula, terms, rewriter, reason)
    return True


def expansion(rule: PureRule, reason: str) -> Pattern:
    """The pattern that expands an op without effects by this rule."""

    def spell(formula: Formula) -> Sequence[Term]:
        op = formula.source
        check_plain(op)
        terms = rule(formula, *[Term(formula, value) for value in op.operands])
        for old, new in _needed_results(op, terms):
            if not types_agree(old.type, new.type):
                raise NotDecomposableError(f"it declares {old.type} and computes {new.type}")
        return terms

    def pattern(op: Operation, rewriter: Rewriter) -> bool:
        element = op.operands[0].type.element if op.operands else F32
        return expand(Formula(op, element, {}), spell, rewriter, reason)

    return pattern


def check_arity(op: Operation) -> None:
    info = op_info(op.kind)
    assert info is not None
    if len(op.operands) != len(info.inputs) or len(op.results) != len(info.outputs) or op.regions:
        raise NotDecomposableError(f"it does not have the inputs and outputs of a {op.kind}")


def check_plain(op: Operation) -> None:
    """Raises `NotDecomposableError` unless other ops could stand for this one."""
    check_arity(op)
    for value in op.operands + op.results:
        if not value.type.is_tensor:
            raise NotDecomposableError(f"{value.label} is no tensor")
        if value.type.is_ref:
            raise NotDecomposableError(f"{value.label} is a reference, read when the op runs")
    if SHARDING in op.attrs:
        raise NotDecomposableError("its sharding describes this op alone")


def _place_in_order(formula: Formula, values: list[Value], rewriter: Rewriter, reason: str) -> None:
    """Reads and writes keep their order. In a graph, only an island gives them one."""
    op = formula.source
    if executor.is_graph(op.block):
        island = typed_island(formula.ops, values, op.results, op)
        island.name, island.controls = op.name, op.controls
        island.set_results(op.results)
        rewriter.insert([island], op)
        op.results = []
        formula.constants.clear()  # No other node sees into the island.
        rewriter.erase(op, reason, "rewritten", [island])
    else:
        rewriter.insert(formula.ops, op)
        rewriter.replace(op, values, reason, "rewritten")


def _place_by_data(
    formula: Formula, terms: Sequence[Term], rewriter: Rewriter, reason: str
) -> None:
    """The new ops run where the old one did, and one of them takes its name."""
    op = formula.source
    outputs = _adopt_results(formula, terms)
    for new_op in formula.ops[::-1]:
        if not new_op.is_used and new_op not in outputs:
            new_op.erase()
            formula.ops.remove(new_op)
    if where := placement(op.attrs):
        for new_op in formula.ops:
            new_op.attrs = new_op.attrs.updated(where)
    outputs[0].name = op.name
    rewriter.substitute(op, formula.ops, outputs, reason)


def _needed_results(op: Operation, terms: Sequence[Term]) -> list[tuple[Value, Term]]:
    """The first result and those in use, each with its term."""
    pairs = zip(op.results, terms, strict=False)
    return [(old, new) for old, new in pairs if old.users or not old.index]


def _adopt_results(formula: Formula, terms: Sequence[Term]) -> list[Operation]:
    """Hands the needed results to the new ops. Returns the ops that have them."""
    op = formula.source
    values: dict[Value, Value] = {}
    for old, term in _needed_results(op, terms):
        is_taken = term.value in values or term.value in op.operands
        values[term.apply(tf.IDENTITY).value if is_taken else term.value] = old
    outputs = []
    for new, old in values.items():
        defining_op = new.op
        assert defining_op is not None
        if defining_op.kind == tf.CONST and old.type is not new.type:
            new = Term(formula, new).apply(tf.IDENTITY).value
            defining_op = formula.ops[-1]
        new.replace_with(old)
        defining_op.set_results([old if each is new else each for each in defining_op.results])
        outputs.append(defining_op)
    return outputs
