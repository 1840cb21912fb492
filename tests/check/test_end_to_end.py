"""Each pass from the input to clusters is spanned: a fault in it is caught, and its work is not."""

import gzip
import re
from pathlib import Path

import pytest

from partitioner.check import coverage
from partitioner.diagnostics import InternalError
from partitioner.ir import Builder
from partitioner.ir.types import F32, tensor_type
from partitioner.passes.registry import all_passes
from partitioner.passes.resources.decompose.rules import ALL_RULES
from tests.check.test_watcher import MLP, break_pass
from tests.semantics.control_programs import ControlProgram
from tests.support import answer, refusal

MODELS = Path(__file__).parents[1] / "models"
DESCENT = "tf.ResourceApplyGradientDescent"
VARIABLE = "tensor<!tf_type.resource<tensor<2xf32>>>"
STEP = f"""
func.func @main(%v: {VARIABLE}, %lr: tensor<f32>, %g: tensor<2xf32>) {{
  "tf_device.cluster"() ({{
    "{DESCENT}"(%v, %lr, %g) : ({VARIABLE}, tensor<f32>, tensor<2xf32>) -> ()
    tf_device.return
  }}) {{num_cores_per_replica = 1}} : () -> ()
  return
}}"""


def is_verified(source, pipeline="partition"):
    report = answer(source, pipeline)["report"]
    return report["verified"] and not report["check"]["not_checked"]


def is_caught(source, pipeline="partition"):
    """Whether the answer is refused, or at least not verified."""
    try:
        return not is_verified(source, pipeline)
    except InternalError as error:
        return error.diagnostics[0].code == "check-failed"


@pytest.mark.parametrize("pipeline", ["partition", "auto", "bridge"])
@pytest.mark.parametrize("name", ["mlp_train", "loop_train", "shape_on_host", "k2_fit"])
def test_a_model_is_verified(name, pipeline):
    assert is_verified(gzip.decompress((MODELS / f"{name}.mlir.gz").read_bytes()), pipeline)


def swap_operands(module):
    op = module.body.find("tf.MatMul")[0]
    op.set_operands(op.operands[::-1])


def test_a_fault_in_any_pass_is_caught():
    names = answer(MLP, "bridge")["report"]["check"]["checked"]
    assert len(names) > 20
    for name in names:
        with pytest.MonkeyPatch.context() as patch:
            break_pass(patch, name, swap_operands)
            patch.setattr("partitioner.passes.manager.PassManager.verify_each", False)
            with pytest.raises(InternalError, match="changed the graph's meaning"):
                answer(MLP, "bridge")


@pytest.mark.parametrize(
    ("rule", "fault"),
    [
        (lambda f, var, lr, grad: None, "does not write"),
        (lambda f, var, lr, grad: var.write(var.read()) and None, "does not write"),
        (lambda f, var, lr, grad: var.write(var.read() - grad) and None, "not depend on `lr`"),
        (lambda f, var, lr, grad: var.write(lr * grad) and None, "not depend on `v`"),
    ],
)
def test_a_rule_must_update_its_variables_from_its_operands(monkeypatch, rule, fault):
    assert is_verified(STEP)
    monkeypatch.setitem(ALL_RULES, DESCENT, rule)
    with pytest.raises(InternalError, match=fault):
        answer(STEP)


def test_the_ops_of_a_rule_must_stay_as_it_made_them(monkeypatch):
    break_pass(monkeypatch, coverage.LIFTING, lambda m: m.body.find("tf.Sub")[0].set_kind("tf.Mul"))
    with pytest.raises(InternalError, match="ends with another value"):
        answer(STEP)


def test_one_variable_in_two_places_of_an_update_is_no_fault():
    source = f"""
    func.func @main(%lr: tensor<f32>, %g: tensor<2xf32>) {{
      "tf_device.cluster"() ({{
        %v = "tf.VarHandleOp"() {{container = "", shared_name = "v"}} : () -> {VARIABLE}
        %w = "tf.VarHandleOp"() {{container = "", shared_name = "v"}} : () -> {VARIABLE}
        "tf.ResourceApplyKerasMomentum"(%v, %w, %lr, %g, %lr)
          : ({VARIABLE}, {VARIABLE}, tensor<f32>, tensor<2xf32>, tensor<f32>) -> ()
        tf_device.return
      }}) {{num_cores_per_replica = 1}} : () -> ()
      return
    }}"""
    assert "twice" in answer(source)["report"]["check"]["reason"]


def unary(kind, constant, result="2x3xi32", x="2x3xi32"):
    value, type = constant.split(" : ")
    return f"""
    func.func @main(%x: tensor<{x}>) -> tensor<{result}> {{
      %c = "tf.Const"() {{value = dense<{value}> : tensor<{type}>}} : () -> tensor<{type}>
      %y = "tf.{kind}"(%x, %c) : (tensor<{x}>, tensor<{type}>) -> tensor<{result}>
      return %y : tensor<{result}>
    }}"""


@pytest.mark.parametrize(
    ("kind", "neutral", "other"),
    [
        ("Mul", "1 : i32", "2 : i32"),
        ("AddV2", "0 : i32", "1 : i32"),
        ("Transpose", "[0, 1] : 2xi32", "[1, 0] : 2xi32"),
    ],
)
def test_only_an_op_that_changes_nothing_may_be_bypassed(monkeypatch, kind, neutral, other):
    def bypass(module):
        for op in module.body.find(f"tf.{kind}"):
            op.result.replace_with(op.operands[0])

    assert is_verified(unary(kind, neutral, "2x2xi32", "2x2xi32"), "simplify")
    break_pass(monkeypatch, "fold-and-merge", bypass)
    with pytest.raises(InternalError, match="result 0"):
        answer(unary(kind, other, "2x2xi32", "2x2xi32"), "simplify")


FOLDS = """
func.func @main(%x: tensor<2x3xf32>) -> (tensor<i32>, tensor<f32>) {
  %n = "tf.Size"(%x) : (tensor<2x3xf32>) -> tensor<i32>
  %f = "tf.Cast"(%n) : (tensor<i32>) -> tensor<f32>
  %y = "tf.Mul"(%f, %f) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %n, %y : tensor<i32>, tensor<f32>
}"""


@pytest.mark.parametrize("index", [0, 1])
def test_a_fold_must_give_the_right_constant(monkeypatch, index):
    def misfold(module):
        end = module.functions[0].body.terminator
        end.set_operand(index, Builder.before(end).constant(7, end.operands[index].type))

    assert is_verified(FOLDS, "simplify")
    break_pass(monkeypatch, "fold-and-merge", misfold)
    with pytest.raises(InternalError, match=f"result {index}"):
        answer(FOLDS, "simplify")


BRANCH = """
func.func @main(%x: tensor<f32>, %k: tensor<0xi32>) -> tensor<f32> {
  %p = "tf.Const"() {value = dense<true> : tensor<i1>} : () -> tensor<i1>
  "tf.Assert"(%p, %x) : (tensor<i1>, tensor<f32>) -> ()
  %y = "tf.IfRegion"(%p) ({
    %a = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
    "tf.Yield"(%a) : (tensor<f32>) -> ()
  }, {
    %b = "tf.RandomUniform"(%k) : (tensor<0xi32>) -> tensor<f32>
    "tf.Yield"(%b) : (tensor<f32>) -> ()
  }) {is_stateless = false} : (tensor<i1>) -> tensor<f32>
  return %y : tensor<f32>
}"""


def test_a_constant_branch_and_an_assert_that_holds_may_go(monkeypatch):
    assert is_verified(BRANCH, "simplify")
    break_pass(monkeypatch, "refine-types", lambda m: m.body.find("tf.Assert")[0].erase())
    with pytest.raises(InternalError, match="gone"):
        answer(BRANCH.replace("true", "false"), "refine-types")


@pytest.mark.parametrize("seed", [*range(10), 116, 277])
def test_simplifying_a_random_step_is_no_fault(seed):
    """These have constant branches that write through overlapping handles."""
    report = answer(ControlProgram(seed, "regions").json, "partition,simplify")["report"]
    assert report["verified"] or re.search("never taken|race", report["check"]["reason"])


def test_a_wrong_type_is_not_verified(monkeypatch):
    def retype(module):
        module.body.find("tf.Neg")[0].result.type = tensor_type(F32, [3])

    source = """
    func.func @main(%x: tensor<2xf32>) -> tensor<i32> {
      %y = "tf.Neg"(%x) : (tensor<2xf32>) -> tensor<*xf32>
      %n = "tf.Size"(%y) : (tensor<*xf32>) -> tensor<i32>
      return %n : tensor<i32>
    }"""
    assert answer(source, "refine-types")["report"]["check"]["assumed"] == []
    break_pass(monkeypatch, "refine-types", retype)
    assert "tensor<3xf32>" in answer(source, "refine-types")["report"]["check"]["reason"]


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        (coverage.ALIASING, "tf.aliasing_output", 0),
        (coverage.REPLICATION, "mhlo.is_same_data_across_replicas", True),
    ],
)
def test_a_wrong_annotation_is_caught(monkeypatch, name, key, value):
    def annotate(module):
        for arg in module.functions[-1].args:
            arg.attrs = arg.attrs.updated({key: value})

    break_pass(monkeypatch, name, annotate)
    with pytest.raises(InternalError, match=name):
        answer(MLP, "bridge")


def nested_loops(depth):
    body = f'"tf.AssignAddVariableOp"(%v, %g) : ({VARIABLE}, tensor<2xf32>) -> ()'
    for level in range(depth):
        body = f"""
        %r{level} = "tf.WhileRegion"(%zero) ({{
        ^bb0(%i{level}: tensor<i32>):
          %c{level} = "tf.Less"(%i{level}, %n) : (tensor<i32>, tensor<i32>) -> tensor<i1>
          "tf.Yield"(%c{level}) : (tensor<i1>) -> ()
        }}, {{
        ^bb0(%j{level}: tensor<i32>):
          {body}
          %k{level} = "tf.AddV2"(%j{level}, %one) : (tensor<i32>, tensor<i32>) -> tensor<i32>
          "tf.Yield"(%k{level}) : (tensor<i32>) -> ()
        }}) {{is_stateless = false}} : (tensor<i32>) -> tensor<i32>"""
    return f"""
    func.func @main(%v: {VARIABLE}, %g: tensor<2xf32>, %n: tensor<i32>) {{
      "tf_device.cluster"() ({{
        %zero = "tf.Const"() {{value = dense<0> : tensor<i32>}} : () -> tensor<i32>
        %one = "tf.Const"() {{value = dense<1> : tensor<i32>}} : () -> tensor<i32>
        {body}
        tf_device.return
      }}) {{num_cores_per_replica = 1}} : () -> ()
      return
    }}"""


def call_tree(depth):
    type = f"({VARIABLE}, tensor<f32>, tensor<2xf32>) -> ()"
    head = f"(%v: {VARIABLE}, %lr: tensor<f32>, %g: tensor<2xf32>)"
    functions = [STEP.replace("@main", "private @f0")]
    for level in range(1, depth + 1):
        call = f"func.call @f{level - 1}(%v, %lr, %g) : {type}"
        name = "@main" if level == depth else f"private @f{level}"
        functions.append(f"func.func {name}{head} {{\n{call}\n{call}\nreturn\n}}")
    return "\n".join(functions)


@pytest.mark.parametrize("pipeline", ["partition", "bridge"])
@pytest.mark.parametrize("source", [nested_loops(14), call_tree(16)], ids=["loops", "calls"])
def test_deep_nests_are_verified(monkeypatch, source, pipeline):
    assert is_verified(source, pipeline)
    break_pass(
        monkeypatch, coverage.LIFTING, lambda m: m.body.find("tf.AssignVariableOp")[0].erase()
    )
    assert is_caught(source, pipeline)


def test_a_loop_must_keep_its_condition(monkeypatch):
    break_pass(
        monkeypatch, coverage.LIFTING, lambda m: m.body.find("tf.Less")[1].set_kind("tf.Equal")
    )
    with pytest.raises(InternalError, match="ends with another value"):
        answer(nested_loops(2))


def test_the_hosts_of_mapped_ops_must_all_run_them(monkeypatch):
    def drop(module):
        (parallel,) = module.body.find("tf_device.parallel_execute")
        parallel.regions[1].find("tf._XlaSendFromHost", "tf._XlaSendFromHostV2")[0].erase()

    case = Path(__file__).parents[1] / "passes/cases" / coverage.EXTRACTION / "mapped_columns.mlir"
    source = case.read_text().split("// -----")[0]
    assert is_verified(source, coverage.EXTRACTION)
    break_pass(monkeypatch, coverage.EXTRACTION, drop)
    assert is_caught(source, coverage.EXTRACTION)


CONDITIONAL = """
func.func @main(%x: tensor<f32>, %p: tensor<i1>) -> tensor<f32>
    attributes {tf.entry_function = {}} {
  %r = tf_executor.graph {
    %no, %yes, %c0 = tf_executor.Switch %x, %p : tensor<f32>
    %a, %c1 = tf_executor.island wraps "tf.Neg"(%yes) : (tensor<f32>) -> tensor<f32>
    %b, %c2 = tf_executor.island wraps "tf.Exp"(%no) : (tensor<f32>) -> tensor<f32>
    %m, %i, %c3 = tf_executor.Merge %b, %a : tensor<f32>
    tf_executor.fetch %m : tensor<f32>
  }
  return %r : tensor<f32>
}"""


def test_switch_and_merge_mean_a_branch(monkeypatch):
    def swap(module):
        (branch,) = module.body.find("tf.IfRegion")
        branch.regions = branch.regions[::-1]

    assert is_verified(CONDITIONAL)
    break_pass(monkeypatch, "functionalize-control-flow", swap)
    assert is_caught(CONDITIONAL)


def test_outlined_launches_are_verified_and_a_wrong_call_is_caught(monkeypatch):
    source = (Path(__file__).parents[1] / "models/multi_device.mlir.gz").read_bytes()
    pipeline = "auto,tf-device-launch-outlining"
    assert answer(source, pipeline)["report"]["verified"]
    outlining = all_passes()["tf-device-launch-outlining"]
    outline = outlining.run

    def swap_operands(self, module, context):
        outline(self, module, context)
        for call in module.body.find("tf_device.launch_func"):
            call.set_operands(call.operands[::-1])

    monkeypatch.setattr(outlining, "run", swap_operands)
    assert refusal(source, pipeline).code == "check-failed"
