"""The check inside a request: what it reports, and what it does when a pass is wrong."""

import gzip
from pathlib import Path

import pytest

from partitioner.check import coverage
from partitioner.diagnostics import InternalError
from partitioner.passes.registry import parse_pipeline
from tests.support import answer

MLP = gzip.decompress((Path(__file__).parents[1] / "models" / "mlp_train.mlir.gz").read_bytes())
HOST_OP = """
func.func @main(%x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xf32>
    attributes {tf.entry_function = {}} {
  %r:2 = tf_device.replicate([%x, %y] as %in: tensor<2xf32>) {n = 2 : i32} {
    %c = "tf_device.cluster"() ({
      %a = "tf.Neg"(%in) : (tensor<2xf32>) -> tensor<2xf32>
      %b = "tf.Exp"(%a) : (tensor<2xf32>) -> tensor<2xf32>
      %h = "tf.Sub"(%a, %b) {_xla_outside_compilation = "0"}
        : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
      %z = "tf.Tanh"(%h) : (tensor<2xf32>) -> tensor<2xf32>
      tf_device.return %z : tensor<2xf32>
    }) {num_cores_per_replica = 1, topology = "", device_assignment = []} : () -> tensor<2xf32>
    tf_device.return %c : tensor<2xf32>
  }
  return %r#1 : tensor<2xf32>
}"""


def break_pass(monkeypatch, name, fault):
    kind = type(parse_pipeline(name)[0])
    right = kind.run

    def wrong(self, module, context):
        right(self, module, context)
        fault(module)

    monkeypatch.setattr(kind, "run", wrong)
    monkeypatch.setattr(kind, "anchors", ())  # So that it is never skipped.


def test_every_listed_pass_exists():
    for name in coverage.COMPARED | coverage.INSPECTING:
        assert [each.name for each in parse_pipeline(name)] == [name]


def test_the_report_says_what_was_covered():
    report = answer(MLP)["report"]
    assert report["verified"]
    assert {coverage.FORMATION, coverage.LIFTING} <= set(report["check"]["checked"])
    assert coverage.DECOMPOSITION in report["check"]["checked"]
    assert report["check"]["not_checked"] == []


@pytest.mark.parametrize("pipeline", ["partition", "auto", "bridge"])
def test_a_pipeline_has_no_pass_that_the_check_does_not_know(pipeline):
    names = {each.name for each in parse_pipeline(pipeline)}
    assert names <= coverage.COMPARED | coverage.INSPECTING


def test_only_what_an_answer_relied_on_is_assumed():
    assert coverage.DECOMPOSITION_RULES in answer(MLP)["report"]["check"]["assumed"]
    assert answer(HOST_OP, coverage.HOISTING)["report"]["check"]["assumed"] == []


def test_a_pass_that_is_not_covered_leaves_the_answer_unverified():
    response = answer(HOST_OP, f"{coverage.HOISTING},tf-device-launch-outlining,preflight")
    assert response["report"]["check"]["checked"] == [coverage.HOISTING]
    assert response["report"]["verified"]  # The second had nothing to do.
    response = answer(HOST_OP, f"{coverage.EXTRACTION},tf-device-launch-outlining")
    assert response["report"]["check"]["not_checked"] == ["tf-device-launch-outlining"]
    assert not response["report"]["verified"]
    assert not response["diagnostics"]


@pytest.mark.parametrize("options", [{"check": False}, {"pipeline": "none"}])
def test_an_unchecked_answer_is_not_verified(options):
    report = answer(MLP, **options)["report"]
    assert not report["verified"]
    assert report["check"]["reason"]


def test_a_graph_that_cannot_be_modelled_is_still_returned():
    source = """
    func.func @main() {
      "other.repeat"() ({ "other.end"() : () -> () }) : () -> ()
      return
    }"""
    response = answer(source, coverage.REFINING)
    assert response["graph"]["functions"]
    assert not response["report"]["verified"]
    assert "regions" in response["report"]["check"]["reason"]


@pytest.mark.parametrize("name", [coverage.FORMATION, coverage.LIFTING, coverage.HOISTING])
def test_a_wrong_pass_gives_an_error_and_no_graph(monkeypatch, name):
    kinds = ("tf.AssignVariableOp", "tf.AssignAddVariableOp")
    break_pass(monkeypatch, name, lambda module: module.body.find(*kinds)[-1].erase())
    with pytest.raises(InternalError, match="An internal error") as caught:
        answer(MLP)
    assert caught.value.diagnostics[0].code == "check-failed"


def test_values_are_followed_to_the_host_and_back(monkeypatch):
    def swap(module):
        (transfer,) = module.body.find("tf._XlaHostComputeMlir")
        transfer.set_operands(transfer.operands[::-1])

    report = answer(HOST_OP, coverage.EXTRACTION)["report"]
    assert report["verified"]
    assert coverage.TWO_WORLDS in report["check"]["assumed"]
    break_pass(monkeypatch, coverage.EXTRACTION, swap)
    with pytest.raises(InternalError, match="result 0"):
        answer(HOST_OP, coverage.EXTRACTION)


@pytest.mark.parametrize("cores", [1, 2])
def test_an_effect_that_is_mapped_over_cores_is_no_fault(cores):
    source = """
    func.func @main(%x: tensor<4xf32>) {
      "tf_device.cluster"() ({
        "my.Log"(%x) {_xla_map_outside_compilation = "0", _xla_outside_compilation = "0"}
          : (tensor<4xf32>) -> ()
        tf_device.return
      }) {num_cores_per_replica = CORES} : () -> ()
      return
    }""".replace("CORES", str(cores))
    report = answer(source, coverage.EXTRACTION)["report"]
    assert report["verified"]


@pytest.mark.parametrize("device_type", ["", "CPU", "GPU", "TPU"])
def test_the_members_and_not_the_metadata_decide_that_a_cluster_is_for_the_tpu(device_type):
    source = """
func.func @f(%a: tensor<f32>, %b: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 2,
      _xla_compile_device_type = "TYPE"} : () -> ()
  %x = "tf.TPUReplicatedInput"(%a, %b) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %y = "tf.Relu"(%x) {_replication_info = "step", _xla_compile_device_type = "TPU"}
      : (tensor<f32>) -> tensor<f32>
  %ys:2 = "tf.TPUReplicatedOutput"(%y) : (tensor<f32>) -> (tensor<f32>, tensor<f32>)
  return %ys#0, %ys#1 : tensor<f32>, tensor<f32>
}"""
    assert answer(source.replace("TYPE", device_type))["report"]["verified"]
