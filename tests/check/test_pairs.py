"""`check` on pairs of graphs: TensorFlow's unsafe answers, ours, and what it cannot tell."""

import gzip
from pathlib import Path

import pytest

from partitioner.diagnostics import GraphError
from partitioner.driver import check, partition
from partitioner.options import Options

TESTS = Path(__file__).parents[1]
ANSWERS = sorted((TESTS / "check" / "tensorflow_answers").glob("*.mlir"))
"""What TensorFlow 2.22.1 makes of the safety cases. For cluster_mixed_outputs it has no answer:
its own verifier refuses what its pass makes."""
MODELS = sorted((TESTS / "models").glob("*.mlir.gz"))
VAR, F32 = "tensor<!tf_type.resource<tensor<f32>>>", "tensor<f32>"


def safety_case(name):
    source, outcome = (TESTS / "passes" / "cases" / "safety" / name).read_text().split("// ----- ")
    verdict, _, expected = outcome.partition("\n")
    return source.encode(), (source if verdict == "unchanged" else expected).encode()


def function(body):
    text = f"func.func @main(%v: {VAR}, %x: {F32}, %y: {F32}) -> {F32} {{\n{body}\n}}"
    return text.replace("VAR", VAR).replace("F32", F32).encode()


@pytest.mark.parametrize("path", ANSWERS, ids=lambda path: path.stem)
def test_tensorflows_unsafe_answers_are_rejected(path):
    source, expected = safety_case(path.name)
    is_right = path.stem == "hoist_declared_stateless"
    assert check(source, path.read_bytes()).outcome == ("same" if is_right else "differs")
    if expected.strip():
        assert check(source, expected).outcome == "same"


def test_outputs_of_the_wrong_replica_are_rejected():
    source, expected = safety_case("cluster_mixed_outputs.mlir")
    assert check(source, expected).outcome == "same"
    wrong = source.replace(b"%e0#0, %e0#1, %e1#0", b"%e0#0, %e1#0, %e0#1")
    assert wrong != source
    assert check(wrong, expected).diagnostics[0].code == "result-differs"


def test_a_difference_names_its_node():
    source, _ = safety_case("hoist_random.mlir")
    answer = ANSWERS[0].with_name("hoist_random.mlir").read_bytes()
    first = check(source, answer).diagnostics[0]
    assert (first.code, first.nodes) == ("effect-differs", ["noise"])


def test_the_callers_word_on_unknown_ops_is_an_assumption():
    source, _ = safety_case("hoist_unknown_op.mlir")
    answer = ANSWERS[0].with_name("hoist_unknown_op.mlir").read_bytes()
    verdict = check(source, answer, unknown_ops_are_pure=True)
    assert verdict.outcome == "same"
    assert "hoist-unknown-ops" in verdict.assumed[-1]


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.name)
def test_our_formation_is_accepted_in_another_format(path):
    source = gzip.decompress(path.read_bytes())
    try:
        answer = partition(source, Options(pipeline="formation")).body
    except GraphError:
        assert check(source, source).outcome == "cannot-tell"
    else:
        assert check(source, answer).outcome == "same"


def test_a_decomposed_optimizer_cannot_be_told():
    source = gzip.decompress((TESTS / "models" / "mlp_train.mlir.gz").read_bytes())
    verdict = check(source, partition(source).body)
    assert verdict.outcome == "cannot-tell"
    assert "ResourceApplyGradientDescent" in verdict.diagnostics[0].message


@pytest.mark.parametrize(("kind", "outcome"), [("AddV2", "same"), ("Sub", "differs")])
def test_assign_add_is_a_read_an_add_and_a_write(kind, outcome):
    before = function('"tf.AssignAddVariableOp"(%v, %x) : (VAR, F32) -> ()\nreturn %y : F32')
    after = function(f"""
        %old = "tf.ReadVariableOp"(%v) : (VAR) -> F32
        %new = "tf.{kind}"(%old, %x) : (F32, F32) -> F32
        "tf.AssignVariableOp"(%v, %new) : (VAR, F32) -> ()
        return %y : F32""")
    assert check(before, after).outcome == outcome


@pytest.mark.parametrize(("kind", "outcome"), [("Mul", "differs"), ("Add", "cannot-tell")])
def test_one_op_in_the_place_of_another(kind, outcome):
    body = '%z = "tf.KIND"(%x, %y) : (F32, F32) -> F32\nreturn %z : F32'
    before, after = (function(body.replace("KIND", each)) for each in ("AddV2", kind))
    assert check(before, after).outcome == outcome


def loop(first, second, result):
    return function(f"""
        %r:2 = "tf.WhileRegion"(%x, %x) ({{
        ^bb0(%a: F32, %b: F32):
          %go = "tf.Less"(%{result}, %y) : (F32, F32) -> tensor<i1>
          "tf.Yield"(%go) : (tensor<i1>) -> ()
        }}, {{
        ^bb0(%a: F32, %b: F32):
          %c = "tf.{first}"(%a) : (F32) -> F32
          %d = "tf.{second}"(%b) : (F32) -> F32
          "tf.Yield"(%c, %d) : (F32, F32) -> ()
        }}) {{is_stateless = true}} : (F32, F32) -> (F32, F32)
        return %r#{"ab".index(result)} : F32""")


def test_loop_variables_count_by_meaning_and_not_by_position():
    assert check(loop("Exp", "Neg", "a"), loop("Neg", "Exp", "b")).outcome == "same"
    assert check(loop("Exp", "Neg", "a"), loop("Neg", "Exp", "a")).outcome == "differs"


def test_constants_count_by_value():
    def constant(literal):
        op = f'%c = "tf.Const"() {{value = dense<{literal}> : F32}} : () -> F32'
        return function(f"{op}\nreturn %c : F32")

    assert check(constant("1.000000e-01"), constant("0x3DCCCCCD")).outcome == "same"
    assert check(constant("0.0"), constant("-0.0")).outcome == "differs"


def test_an_invalid_graph_is_an_error_that_says_which():
    with pytest.raises(GraphError) as caught:
        check(function("return %x : F32"), function("return"))
    assert caught.value.diagnostics[0].message.startswith("In the second graph")
