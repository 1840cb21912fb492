"""Embedding steps through the whole of `runtime`."""

import pytest

from partitioner.dialects.protos import parse_message
from tests.support import refusal, run

TAG = '_tpu_replicate = "step"'
HOST = f'{TAG}, _xla_outside_compilation = "0"'
IDS = "tensor<8xi32>"
KEY = "tensor<1x!tf_type.string>"


def step(replicas, source="%x"):
    """The host splits a batch, and copies its ids to the core."""
    copies = ", ".join([IDS] * replicas)
    return f"""
    func.func @main(%in: {IDS}, %n: tensor<i32>) -> {IDS} {{
      "tf.TPUReplicateMetadata"() {{{TAG}, num_replicas = {replicas} : i64}} : () -> ()
      %x = "tf.TPUReplicatedInput"({", ".join(["%in"] * replicas)}) : ({copies}) -> {IDS}
      %late = "tf.Abs"(%x) {{{TAG}}} : ({IDS}) -> {IDS}
      %blank = "tf.Const"() {{{HOST}, value = dense<""> : {KEY}}} : () -> {KEY}
      %ids = "tf.SplitBatch"(%blank, {source}) {{{HOST}, mini_batch_splits = ""}}
        : ({KEY}, {IDS}) -> {IDS}
      %copy = "tf.TPUCopyWithDynamicShape"(%ids, %n)
        {{{HOST}, operandSegmentSizes = array<i32: 1, 1>}} : ({IDS}, tensor<i32>) -> {IDS}
      %bounded = "tf.TPUAnnotateTensorsWithDynamicShape"(%copy) {{{HOST}}} : ({IDS}) -> {IDS}
      %y = "tf.Neg"(%bounded) {{{TAG}}} : ({IDS}) -> {IDS}
      %out:{replicas} = "tf.TPUReplicatedOutput"(%y) : ({IDS}) -> ({copies})
      return %out#0 : {IDS}
    }}"""


@pytest.mark.parametrize("replicas", [1, 2])
def test_each_core_gets_its_own_bounded_copy_of_ids_that_were_split_with_the_key(replicas):
    module, context = run(step(replicas), "runtime", devices="TPU:0,TPU:1")
    (compile,) = module.body.find("tf._TPUCompileMlir")
    assert "tensor<?xi32, #mhlo.type_extensions<bounds = [8]>>" in compile.attrs["mlir_module"]
    metadata = parse_message(
        "tensorflow.tpu.TPUCompileMetadataProto", compile.attrs.data("metadata")
    )
    (argument,) = metadata.args
    assert (argument.shape.dim[0].size, list(argument.is_bounded_dynamic_dim)) == (8, [True])
    executes = module.body.find("tf.TPUExecute")
    assert len(executes) == replicas
    for execute in executes:
        copy = execute.operands[0].op
        assert (copy.kind, copy.attrs["device"]) == (
            "tf.TPUCopyWithDynamicShape",
            execute.attrs["device"],
        )
        assert copy.operands[0].op.operands[0] is compile.results[1]
    assert not compile.operands
    assert [each.diagnostic.code for each in context.warnings] == ["unknown-op"]


def test_a_copy_in_the_middle_of_a_cluster_is_refused():
    found = refusal(step(2, "%late"), "runtime", devices="TPU:0,TPU:1")
    assert (found.code, found.nodes) == ("op-not-lowered", ["copy"])
