import pytest

from partitioner.diagnostics import GraphError
from tests.support import kinds, run

STEP = """
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  "tf.TPUReplicateMetadata"() {TAG, num_replicas = 1, allow_soft_placement = SOFT} : () -> ()
  %text = "tf.AsString"(%x) {TAG} : (tensor<f32>) -> tensor<!tf_type.string>
  "tf.PrintV2"(%text) {TAG, _xla_outside_compilation = "0"} : (tensor<!tf_type.string>) -> ()
  %own = "tf.MyOwnOp"(%x) {TAG} : (tensor<f32>) -> tensor<f32>
  %layer = "tf.PartitionedCall"(%own) {TAG, f = @dense} : (tensor<f32>) -> tensor<f32>
  return %layer : tensor<f32>
}
func.func private @dense(%x: tensor<f32>) -> tensor<f32> {
  %root = "tf.Sqrt"(%x) : (tensor<f32>) -> tensor<f32>
  %log = "tf.PyFuncStateless"(%root) {token = "log"} : (tensor<f32>) -> tensor<f32>
  return %log : tensor<f32>
}
""".replace("TAG", '_replication_info = "step", _xla_compile_device_type = "TPU"')
PLACE = "tf-tpu-cluster-formation,inline-in-clusters,place-host-ops"


def test_tagged_ops_are_searched_through_their_callees():
    with pytest.raises(GraphError) as caught:
        run(STEP.replace("SOFT", "false"), "preflight")
    text, log = caught.value.diagnostics
    assert (text.nodes, log.nodes) == (["text"], ["log", "layer"])
    assert "`layer` calls `dense`" in log.message
    assert "allow_soft_placement" in log.fix


def test_soft_placement_leaves_nothing_to_report():
    assert not run(STEP.replace("SOFT", "true"), "preflight")[1].warnings


def test_all_ops_are_refused_at_once_and_inlined_ones_name_their_call():
    with pytest.raises(GraphError) as caught:
        run(STEP.replace("SOFT", "false"), PLACE)
    assert [each.nodes for each in caught.value.diagnostics] == [["text"], ["layer/log"]]


def test_each_move_is_explained_and_an_unknown_op_stays():
    _, context = run(STEP.replace("SOFT", "true"), PLACE)
    moved = {each.node: each.reason for each in context.decisions if each.by == "place-host-ops"}
    assert list(moved) == ["text", "layer/log"]
    assert all("no TPU kernel" in reason for reason in moved.values())
    assert not context.warnings


def test_an_enqueue_passes_ops_that_do_not_talk_to_the_embedding_engine():
    source = """
    func.func @main(%mode: tensor<!tf_type.string>) {
      "tf_device.cluster"() ({
        "tf.MyOwnOp"() : () -> ()
        "tf.EnqueueTPUEmbeddingRaggedTensorBatch"(%mode)
          {_xla_outside_compilation = "0", table_ids = [1]} : (tensor<!tf_type.string>) -> ()
        tf_device.return
      }) : () -> ()
      return
    }"""
    module, _ = run(source, "tf-extract-head-tail-outside-compilation", check=False)
    assert kinds(module.functions[0].body) == ["tf_device.launch", "tf_device.cluster"]


def test_a_summary_in_a_loop_leaves_the_loop_on_the_tpu():
    source = """
    !writer = tensor<!tf_type.resource>
    !text = tensor<!tf_type.string>
    func.func @main(%writer: !writer, %start: tensor<i64>) -> tensor<i64> {
      %steps = "tf_device.cluster"() ({
        %loop:2 = "tf.While"(%start, %writer) {cond = @cond, body = @body, is_stateless = false}
          : (tensor<i64>, !writer) -> (tensor<i64>, !writer)
        tf_device.return %loop#0 : tensor<i64>
      }) {allow_soft_placement = true} : () -> tensor<i64>
      return %steps : tensor<i64>
    }
    func.func private @cond(%i: tensor<i64>, %writer: !writer) -> tensor<i1> {
      %more = "tf.Cast"(%i) : (tensor<i64>) -> tensor<i1>
      return %more : tensor<i1>
    }
    func.func private @body(%i: tensor<i64>, %writer: !writer) -> (tensor<i64>, !writer) {
      %tag = "tf.Const"() {value = dense<"loss"> : !text} : () -> !text
      %next = "tf.Neg"(%i) : (tensor<i64>) -> tensor<i64>
      "tf.WriteScalarSummary"(%writer, %i, %tag, %next)
        : (!writer, tensor<i64>, !text, tensor<i64>) -> ()
      return %next, %writer : tensor<i64>, !writer
    }"""
    pipeline = "inline-in-clusters,tf-resource-op-lifting,place-host-ops"
    module, _ = run(source, f"{pipeline},tf-extract-outside-compilation")
    (cluster,), (launch,) = (module.body.find(f"tf_device.{k}") for k in ("cluster", "launch"))
    assert cluster.body.find("tf.Neg") and not cluster.body.find("tf.Const")
    assert launch.body.find("tf.WriteScalarSummary")[0].parent.kind == "tf.WhileRegion"
