import itertools
import random

import networkx
import pytest

from partitioner.analysis.aliases import ANY
from partitioner.analysis.dependences import effect_predecessors
from partitioner.analysis.effects import PURE, EffectAnalysis
from tests.support import load

OPS = {
    "pure": '"tf.Neg"(%x) : (!t) -> !t',
    "read a": '"tf.ReadVariableOp"(%a) : (!v) -> !t',
    "read b": '"tf.ReadVariableOp"(%b) : (!v) -> !t',
    "read any": '"tf.ReadVariableOp"(%any) : (!v) -> !t',
    "write a": '"tf.AssignVariableOp"(%a, %x) : (!v, !t) -> ()',
    "write b": '"tf.AssignAddVariableOp"(%b, %x) : (!v, !t) -> ()',
    "call writes b": '"tf.StatefulPartitionedCall"(%a, %b, %x) {f = @set} : (!v, !v, !t) -> ()',
    "missing callee": '"tf.StatefulPartitionedCall"(%a) {f = @gone} : (!v) -> ()',
    "print": '"tf.PrintV2"(%x) : (!t) -> ()',
    "unknown": '"tf.Custom"(%x) : (!t) -> ()',
    "unknown with a": '"tf.Custom"(%a) : (!v) -> ()',
    "stateless": '"tf.Custom"(%x) {is_stateless = true} : (!t) -> ()',
    "read reference": '"tf.Identity"(%r) : (!r) -> !t',
    "write reference": '"tf.Assign"(%r, %x) : (!r, !t) -> !r',
}


def program(names):
    module = load(f"""
    !t = tensor<f32>
    !v = tensor<!tf_type.resource>
    !r = tensor<!tf_type.f32ref>
    func.func @f(%a: !v, %b: !v, %x: !t, %r: !r) {{
      %any = "tf.Handle"() {{is_stateless = true}} : () -> !v
      {" ".join(OPS[name] for name in names)}
      return
    }}
    func.func private @set(%p: !v, %q: !v, %x: !t) {{
      "tf.AssignVariableOp"(%q, %x) : (!v, !t) -> ()
      return
    }}""")
    return module.functions[0].body.ops[1:-1], EffectAnalysis(module)


@pytest.mark.parametrize(
    ("left", "right", "conflict"),
    [
        ("read a", "read a", False),
        ("read a", "write a", True),
        ("read a", "write b", False),
        ("read any", "write b", True),
        ("read any", "read b", False),
        ("call writes b", "read b", True),
        ("call writes b", "write a", False),
        ("missing callee", "read a", True),
        ("missing callee", "print", True),
        ("unknown", "print", True),
        ("unknown", "write a", False),
        ("unknown with a", "read a", True),
        ("stateless", "print", False),
        ("read reference", "write reference", True),
    ],
)
def test_conflicts(left, right, conflict):
    (first, second), analysis = program([left, right])
    assert analysis.of(first).conflicts_with(analysis.of(second)) == conflict
    assert analysis.of(second).conflicts_with(analysis.of(first)) == conflict


def test_only_pure_and_stateless_ops_are_pure():
    ops, analysis = program(OPS)
    pure = [name for name, op in zip(OPS, ops, strict=True) if analysis.of(op) is PURE]
    assert pure == ["pure", "stateless"]


@pytest.mark.parametrize("seed", range(30))
def test_every_conflict_is_a_path_of_edges(seed):
    ops, analysis = program(random.Random(seed).choices(list(OPS), k=20))
    later_to_earlier = networkx.DiGraph(effect_predecessors(ops, analysis.of))
    for first, second in itertools.combinations(ops, 2):
        if analysis.of(first).conflicts_with(analysis.of(second)):
            assert networkx.has_path(later_to_earlier, second, first)


def test_one_analysis_answers_both_questions_in_either_order():
    (call, unknown), analysis = program(["call writes b", "unknown"])
    assert analysis.accesses(unknown) == {ANY: True}
    assert analysis.of(unknown).world
    assert not analysis.of(unknown).touches
    # The executor takes a stateful call to write every handle that it is given.
    assert analysis.accesses(call) == dict.fromkeys(call.operands[:2], True)
    assert analysis.of(call).writes == {call.operands[1]}


@pytest.mark.parametrize("name", OPS)
def test_only_reads_agrees_with_the_effects(name):
    module = load(f"""
    !t = tensor<f32>
    !v = tensor<!tf_type.resource>
    !r = tensor<!tf_type.f32ref>
    func.func @f(%a: !v, %b: !v, %any: !v, %x: !t, %r: !r) {{
      {OPS[name]}
      return
    }}""")
    op, analysis = module.functions[0].body.first, EffectAnalysis(module)
    effects = analysis.of(op)
    assert analysis.only_reads(op) == (not (effects.writes or effects.world or effects.varies))
    assert analysis.only_reads(op) == name.startswith(("pure", "read", "stateless"))
