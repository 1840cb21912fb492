"""The rewriter, the pattern driver and the expansion of formulas."""

import random

import pytest

from partitioner.ir import DETACHED
from partitioner.ir.topological import predecessors
from partitioner.ops.verify import verify
from partitioner.rewrite.expand import expand, expansion
from partitioner.rewrite.formula import Formula, NotDecomposableError, Term
from partitioner.rewrite.patterns import apply_patterns
from partitioner.rewrite.rewriter import Rewriter
from tests.support import kinds, load, named

F32 = "tensor<f32>"


def node(name, kind, *inputs, type=F32):
    return {"name": name, "op": f"tf.{kind}", "inputs": list(inputs), "types": [type]}


def module_of(nodes, results, is_graph=False):
    contents = (
        {"graph": nodes, "fetch": results} if is_graph else {"body": nodes, "return": results}
    )
    main = {"name": "main", "args": [{"name": "x", "type": F32}], **contents}
    return load({"version": 1, "functions": [main]})


def cancel(outer, rewriter):
    inner = outer.operands[0].op
    if inner is None or inner.kind != "tf.Neg":
        return False
    rewriter.replace(outer, inner.operands, "it undoes a Neg")
    return True


def erase_if_dead(op, rewriter):
    is_dead = op.kind.startswith("tf.") and not op.is_used
    if is_dead:
        rewriter.erase(op)
    return is_dead


def test_a_terminator_gets_a_cast_to_the_type_that_it_had():
    loose = "tensor<*xf32>"
    module = module_of([node("a", "Identity", "x", type=loose), node("b", "Abs", "a")], ["a", "b"])
    a, rewriter = named(module, "a"), Rewriter()
    rewriter.replace(a, a.operands, "it copies")
    verify(module)
    body = module.functions[0].body
    assert kinds(body) == ["tf.Abs", "tf.Cast"]
    assert named(module, "b").operands == body.args
    assert [(each.action, each.reason) for each in rewriter.decisions] == [("removed", "it copies")]


def test_each_operand_of_a_wide_op_can_be_replaced_twice():
    copies = [node(f"a{i}", "Identity", "x") for i in range(40)]
    copies += [node(f"b{i}", "Identity", f"a{i}") for i in range(40)]
    module = module_of([*copies, node("sum", "AddN", *[f"b{i}" for i in range(40)] * 2)], ["sum"])
    rewriter = Rewriter()
    for op in module.body.find("tf.Identity")[::-1]:
        rewriter.replace(op, op.operands, "")
    verify(module)
    assert named(module, "sum").operands == module.functions[0].args * 80
    assert rewriter.decisions == []


def test_control_edges_skip_erased_nodes_at_the_commit():
    nodes = [node("a", "Abs", "x"), node("b", "Abs", "a"), node("c", "Abs", "x", "^b")]
    module, rewriter = module_of([*nodes, node("d", "Abs", "x", "^c")], ["d"], True), Rewriter()
    rewriter.erase(named(module, "c"))
    rewriter.erase(named(module, "b"))
    rewriter.commit()
    assert named(module, "d").controls == [named(module, "a")]


@pytest.mark.parametrize(("once", "left"), [(False, []), (True, ["tf.Abs", "tf.Abs"])])
def test_an_op_is_visited_again_when_its_uses_change(once, left):
    module = module_of([node("a", "Abs", "x"), node("b", "Abs", "a"), node("c", "Abs", "b")], ["x"])
    body, rewriter = module.functions[0].body, Rewriter()
    apply_patterns(body.ops, {}, rewriter, erase_if_dead, once=once)
    assert kinds(body) == left
    assert rewriter.listener is None


def test_the_contents_of_an_erased_op_are_not_visited():
    module = module_of([node("a", "Abs", "x")], [], True)
    visited = []

    def erase(op, rewriter):
        visited.append(op.kind)
        rewriter.erase(op)
        return True

    patterns = dict.fromkeys(["tf_executor.graph", "tf.Abs"], erase)
    apply_patterns(module.body.walk(), patterns, Rewriter())
    assert visited == ["tf_executor.graph"]


def test_a_rule_that_gives_up_leaves_nothing_but_its_reason():
    module, rewriter, constants = module_of([node("a", "Abs", "x")], ["a"]), Rewriter(), {}
    op = named(module, "a")

    def spell(formula):
        Term(formula, op.operands[0]) * 2
        raise NotDecomposableError("it is too hard")

    assert not expand(Formula(op, op.result.type.element, constants), spell, rewriter, "never")
    assert (list(op.operands[0].users), constants) == ([op], {})
    assert [(each.action, each.reason) for each in rewriter.decisions] == [
        ("kept", "it is too hard")
    ]


def test_an_expansion_keeps_the_name_and_the_device():
    placed = node("a", "Neg", "x") | {"attrs": {"device": "/device:CPU:0"}}
    module = module_of([placed], ["a"])
    assert expansion(lambda _, x: [x * -1], "why not")(named(module, "a"), Rewriter())
    verify(module)
    assert named(module, "a").kind == "tf.Mul"
    assert [op.attrs["device"] for op in module.functions[0].body.ops[:-1]] == ["/device:CPU:0"] * 2


def random_module(rng, is_graph):
    names, nodes = ["x"], []
    for index in range(30):
        kind = rng.choice(["Neg", "Neg", "Sub", "Maximum", "Abs"])
        inputs = rng.choices(names[-4:], k=2 if kind in ("Sub", "Maximum") else 1)
        if is_graph and index and rng.random() < 0.4:
            inputs.append(f"^{rng.choice(names[1:])}")
        nodes.append(node(f"n{index}", kind, *inputs))
        names.append(f"n{index}")
    return module_of(nodes, names[-8:], is_graph)


ARITHMETIC = {
    "tf.Neg": lambda a: -a,
    "tf.Abs": abs,
    "tf.Sub": lambda a, b: a - b,
    "tf.AddV2": lambda a, b: a + b,
    "tf.Maximum": max,
}


def results_of(block, argument):
    values = {argument: 3}
    for op in block.ops[:-1]:
        values[op.result] = ARITHMETIC[op.kind](*[values[each] for each in op.operands])
    return [values[each] for each in block.terminator.operands]


def order_of(block):
    """The pairs of named nodes of which the first must run before the second."""
    before = {}
    for op in block.ops[:-1]:
        before[op] = {each for last in predecessors(op) for each in (last, *before[last])}
    return {(first.name, op.name) for op in before for first in before[op]}


@pytest.mark.parametrize("is_graph", [False, True])
@pytest.mark.parametrize("seed", range(25))
def test_rewrites_in_any_order_keep_results_and_edges(seed, is_graph):
    rng, rewriter = random.Random(seed), Rewriter()
    module = random_module(rng, is_graph)
    (main,) = module.functions
    block = main.body.first.body if is_graph else main.body
    results, order = results_of(block, main.args[0]), order_of(block)
    patterns = {"tf.Neg": cancel, "tf.Sub": expansion(lambda _, a, b: [a + -b], "it adds")}
    apply_patterns(rng.sample(block.ops, len(block.ops)), patterns, rewriter)
    rewriter.commit()
    verify(module)
    assert results_of(block, main.args[0]) == results
    assert not block.find("tf.Sub")
    assert not any(cancel(op, Rewriter()) for op in block.find("tf.Neg"))
    assert all(each.block is not DETACHED for op in block.ops for each in op.controls)
    if is_graph:
        left = {op.name for op in block.ops}
        assert {pair for pair in order if left.issuperset(pair)} <= order_of(block)
