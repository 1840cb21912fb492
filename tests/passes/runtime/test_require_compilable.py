"""What `runtime` refuses to write, and what it must not refuse."""

import re
from pathlib import Path

import pytest

from partitioner.formats.mlir.writer import write_mlir
from partitioner.ir.rewrite import captured_values
from partitioner.passes.runtime.program import read_embedded
from tests.support import refusal, run

FAULTS = Path(__file__).with_name("faults")
KEEPS_EMBEDDINGS = (
    "partition,simplify,tf-device-cluster-outlining,tf-tpu-sharding-identification,"
    "default-versions,tf-tpu-rewrite,symbol-dce,require-compilable"
)
TAG = '_tpu_replicate = "step"'
HOST = f'{TAG}, _xla_outside_compilation = "0"'
RECEIVE = '%rows = "tf.RecvTPUEmbeddingActivations"() {config = ""} : () -> tensor<4xf32>'


def step(body, result="tensor<?xf32>"):
    return f"""
    func.func @main(%x: tensor<4xf32>, %n: tensor<1xi32>, %p: tensor<i1>) -> {result} {{
      "tf.TPUReplicateMetadata"() {{{TAG}, num_replicas = 1 : i64}} : () -> ()
      {body}
      return %y : {result}
    }}"""


def codes(source):
    _, context = run(source, KEEPS_EMBEDDINGS, topology="v3-8")
    return [each.diagnostic.code for each in context.warnings]


def test_an_annotated_input_becomes_a_bounded_argument():
    module, _ = run((FAULTS / "dynamic_shape_annotation.mlir").read_text(), "runtime")
    assert "bounds = [8]" in module.body.find("tf._TPUCompileMlir")[0].attrs["mlir_module"]
    assert not module.body.find("tf.TPUAnnotateTensorsWithDynamicShape")


@pytest.mark.parametrize(
    "name",
    [
        "generator_handle_reaches_execute",
        "variable_shape_keeps_handle",
        "variable_shape_in_callee",
        "host_sum_without_shapes",
        "host_strings_without_shapes",
    ],
)
def test_a_program_takes_no_handle_and_knows_what_its_host_sends(name):
    source = (FAULTS / f"{name}.mlir").read_text()
    module, context = run(source, "runtime", topology="" if "tf.devices" in source else "v3-8")
    program = module.body.find("tf._TPUCompileMlir")[0].attrs["mlir_module"]
    assert not context.warnings
    assert "tf_type.resource" not in program
    assert "tf.Placeholder" not in program


def tile(size, result):
    return f'%y = "tf.Tile"(%x, {size}) {{{TAG}}} : (tensor<4xf32>, tensor<1xi32>) -> {result}'


@pytest.mark.parametrize(
    "name", ["constant_arrives_as_parameter.mlir", "constant_through_a_call.pb"]
)
def test_a_size_from_the_host_is_a_constant_in_the_cluster(name):
    source = (FAULTS / name).read_bytes()
    (cluster,) = run(source, "partition")[0].body.find("tf_device.cluster")
    assert cluster.body.find("tf.Tile")
    assert not any(each.type.is_integer for each in captured_values(cluster.body))
    assert not run(source, "runtime", topology="v3-8")[1].warnings


def test_a_size_that_is_an_argument_is_refused():
    found = refusal(step(tile("%n", "tensor<?xf32>")), "runtime", topology="v3-8")
    assert (found.code, found.nodes) == ("not-constant", ["y"])


def test_a_size_that_follows_from_a_shape_is_taken():
    shape = f'%s = "tf.Shape"(%x) {{{TAG}}} : (tensor<4xf32>) -> tensor<1xi32>\n'
    assert codes(step(shape + tile("%s", "tensor<?xf32>"))) == []


def test_a_broadcast_to_an_argument_is_taken():
    assert codes(step(tile("%n", "tensor<?xf32>").replace("Tile", "BroadcastTo"))) == []


@pytest.mark.parametrize(
    ("host_op", "type"),
    [
        ('"tf.Cos"(%a) {HOST} : (tensor<4xf32>)', "tensor<*xf32>"),
        ('"tf.PyFunc"(%a) {HOST, token = "f"} : (tensor<4xf32>)', "tensor<4xf32>"),
    ],
)
def test_a_host_result_whose_shape_is_given_or_follows_is_taken(host_op, type):
    body = f"""
      %a = "tf.Neg"(%x) {{{TAG}}} : (tensor<4xf32>) -> tensor<4xf32>
      %b = {host_op.replace("HOST", HOST)} -> {type}
      %y = "tf.Neg"(%b) {{{TAG}}} : ({type}) -> {type}"""
    assert codes(step(body, type)) == []


def branch(condition):
    body = f"""
      %no = "tf.Const"() {{{TAG}, value = dense<false> : tensor<i1>}} : () -> tensor<i1>
      %never = "tf.LogicalAnd"(%p, %no) {{{TAG}}} : (tensor<i1>, tensor<i1>) -> tensor<i1>
      %one = "tf.Const"() {{{TAG}, value = dense<1.0> : tensor<f32>}} : () -> tensor<f32>
      %sine = "tf.Sin"(%one) {{{TAG}}} : (tensor<f32>) -> tensor<f32>
      %unsure = "tf.Less"(%one, %sine) {{{TAG}}} : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %y = "tf.IfRegion"({condition}) ({{
        {RECEIVE}
        "tf.Yield"(%rows) : (tensor<4xf32>) -> ()
      }}, {{
        "tf.Yield"(%x) : (tensor<4xf32>) -> ()
      }}) {{{TAG}, is_stateless = false}} : (tensor<i1>) -> tensor<4xf32>"""
    return step(body, "tensor<4xf32>")


def test_an_op_in_a_branch_that_may_be_folded_is_only_warned_of():
    assert codes(branch("%no")) == codes(branch("%never")) == []  # These are folded already.
    assert codes(branch("%unsure")) == ["op-not-lowered"]
    assert refusal(branch("%p"), KEEPS_EMBEDDINGS, topology="v3-8").code == "op-not-lowered"


def loop(condition):
    body = f"""
      %no = "tf.Const"() {{{TAG}, value = dense<false> : tensor<i1>}} : () -> tensor<i1>
      %y = "tf.WhileRegion"(%x) ({{
      ^bb0(%a: tensor<4xf32>):
        %axis = "tf.Const"() {{value = dense<0> : tensor<i32>}} : () -> tensor<i32>
        %nan = "tf.IsNan"(%a) : (tensor<4xf32>) -> tensor<4xi1>
        %any = "tf.Any"(%nan, %axis) : (tensor<4xi1>, tensor<i32>) -> tensor<i1>
        "tf.Yield"({condition}) : (tensor<i1>) -> ()
      }}, {{
      ^bb0(%a: tensor<4xf32>):
        {RECEIVE}
        "tf.Yield"(%rows) : (tensor<4xf32>) -> ()
      }}) {{{TAG}, is_stateless = false}} : (tensor<4xf32>) -> tensor<4xf32>"""
    return step(body, "tensor<4xf32>")


def test_an_op_in_a_loop_is_refused_unless_the_condition_may_be_constant():
    for condition in ("%p", "%any"):
        assert refusal(loop(condition), KEEPS_EMBEDDINGS, topology="v3-8").nodes == ["rows"]
    assert "op-not-lowered" in codes(loop("%no"))


def test_a_program_that_comes_with_the_input_is_read_from_its_text():
    unknown = f'%s = "tf.Custom"(%n) {{{TAG}}} : (tensor<1xi32>) -> tensor<1xi32>\n'
    source = step(unknown + tile("%s", "tensor<?xf32>"))
    lowered, _ = run(source, "bridge,default-versions,tf-tpu-rewrite,symbol-dce", devices="TPU:0")
    found = refusal(write_mlir(lowered).replace("tf.Custom", "tf.Neg"), "require-compilable")
    assert (found.code, found.nodes, found.place) == ("not-constant", ["y", "s"], None)


def test_embedding_ops_reach_the_program_in_the_forms_that_xla_compiles():
    source = (FAULTS / "embedding_not_rewritten.mlir").read_text()
    module, _ = run(source, "runtime", topology="v3-8")
    program = module.body.find("tf._TPUCompileMlir")[0].attrs["mlir_module"]
    assert re.findall(r'"tf\.(\w*Embedding\w+)', program) == [
        "XlaRecvTPUEmbeddingDeduplicationData",
        "XlaRecvTPUEmbeddingActivations",
        "XlaSendTPUEmbeddingGradients",
    ]


def on_host(body):
    """A batch of unknown size goes through the host ops in `body`, from %a to %b."""
    return f"""
    func.func @main(%x: tensor<?x4xf32>, %n: tensor<1xi32>) -> tensor<*xf32> {{
      "tf.TPUReplicateMetadata"() {{{TAG}, num_replicas = 1 : i64, allow_soft_placement = true}}
        : () -> ()
      %a = "tf.Neg"(%x) {{{TAG}}} : (tensor<?x4xf32>) -> tensor<?x4xf32>
      {body.replace("HOST", HOST)}
      %y = "tf.Cos"(%b) {{{TAG}}} : (tensor<*xf32>) -> tensor<*xf32>
      return %y : tensor<*xf32>
    }}"""


SUM = '%b = "tf.Sum"(%a, %n) {HOST} : (tensor<?x4xf32>, tensor<1xi32>) -> tensor<*xf32>'
AXIS = '%axis = "tf.Const"() {HOST, value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>\n'
STRINGS = """
  %s = "tf.AsString"(%a) {HOST} : (tensor<?x4xf32>) -> tensor<*x!tf_type.string>
  %t = "tf.StringStrip"(%s) {HOST} : (tensor<*x!tf_type.string>) -> tensor<*x!tf_type.string>
  %b = "tf.StringToNumber"(%t) {HOST} : (tensor<*x!tf_type.string>) -> tensor<*xf32>"""


@pytest.mark.parametrize(
    ("body", "kinds"),
    [
        (AXIS + SUM.replace("%n", "%axis"), ["Const", "Sum"]),
        (STRINGS, ["AsString", "StringStrip", "StringToNumber"]),
    ],
)
def test_a_shape_function_holds_its_constants_and_strings(body, kinds):
    module, context = run(on_host(body), "runtime", topology="v3-8")
    program = read_embedded(module.body.find("tf._TPUCompileMlir")[0].attrs["mlir_module"])
    (transfer,) = program.body.find("tf._XlaHostComputeMlir")
    assert re.findall(r'"tf\.(\w+)"', transfer.attrs["host_mlir_module"]) == kinds
    assert len(transfer.operands) == 1
    assert not context.warnings


def test_axes_that_reach_the_host_as_data_are_refused():
    assert refusal(on_host(SUM), "runtime", topology="v3-8").code == "host-shape-unknown"
