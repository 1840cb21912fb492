"""The callee of a TPUPartitionedCall is checked, and left for that op's kernel to lower."""

from pathlib import Path

import pytest

from partitioner.driver import partition
from partitioner.formats.mlir.writer import write_mlir
from partitioner.ir import Module, SymbolTable
from partitioner.options import Options
from tests.support import answer, as_bytes, load, refusal

TRACED = (Path(__file__).with_name("faults") / "partitioned_call.pb").read_bytes()
VARIABLE = '"tf.VarHandleOp"() {shared_name = "v"} : () -> tensor<!tf_type.resource<tensor<f32>>>'


def served(before="", op="Neg", more=""):
    return f"""
    !t = tensor<f32>
    !var = tensor<!tf_type.resource<tensor<f32>>>
    func.func @main(%x: !t, %core: tensor<?xi32>) -> !t {{
      {before}
      %y = "tf.TPUPartitionedCall"(%x, %core) {{f = @outer}} : (!t, tensor<?xi32>) -> !t
      return %y : !t
    }}
    func.func private @outer(%x: !t) -> !t {{
      {more}
      %y = "tf.StatefulPartitionedCall"(%x) {{f = @inner}} : (!t) -> !t
      return %y : !t
    }}
    func.func private @inner(%x: !t) -> !t {{
      "tf.TPUReplicateMetadata"() {{_tpu_replicate = "c", num_replicas = 1 : i64}} : () -> ()
      %bad = "tf.{op}"(%x) {{_tpu_replicate = "c"}} : (!t) -> !t
      return %bad : !t
    }}"""


def written(source, pipeline="runtime", format="mlir", **options):
    body = partition(as_bytes(source), Options(pipeline=pipeline, format=format, **options)).body
    return load(body)


def text_of(module, name):
    alone = Module()
    alone.body.insert(SymbolTable(module)[name])
    return write_mlir(alone, locations=False)


@pytest.mark.parametrize(
    ("pipeline", "format"),
    [
        ("runtime", "mlir"),
        ("runtime", "graphdef"),
        ("partition", "graphdef"),
        ("bridge", "graphdef"),
    ],
)
def test_the_callee_comes_back_as_it_was_traced(pipeline, format):
    before, after = written(TRACED, "none", format), written(TRACED, pipeline, format)
    name = after.body.find("tf.TPUPartitionedCall")[0].attrs.symbol("f")
    assert after.body.find("tf.TPUReplicateMetadata")
    assert text_of(after, name) == text_of(before, name)


def test_the_default_pipeline_still_shows_the_cluster():
    report = answer(TRACED)["report"]
    assert len(report["clusters"]) == 1
    assert report["verified"]


def test_a_mistake_in_the_callee_is_still_refused():
    found = refusal(served(op="MatrixLogarithm"), "runtime", topology="v3-8")
    assert found.nodes == ["bad"]


def test_a_function_that_others_call_too_is_lowered_only_for_them():
    call = """%z = "tf.StatefulPartitionedCall"(%x) {f = @inner} : (!t) -> !t
      "tf.OutfeedEnqueue"(%z) : (!t) -> ()"""
    functions = SymbolTable(written(served(call), topology="v3-8"))
    copy = functions[functions["outer"].body.ops[0].attrs.symbol("f")]
    assert [op.kind for op in copy.body.ops[:-1]] == ["tf.TPUReplicateMetadata", "tf.Neg"]
    assert functions["inner"].body.find("tf.TPUExecute")


def test_a_callee_with_no_graph_is_flattened_for_a_graphdef_and_keeps_its_markers():
    module = written(served(), "partition", "graphdef")
    assert module.body.find("tf.TPUReplicateMetadata")


def test_the_call_stays_behind_a_write_to_a_variable_that_its_callee_finds_by_name():
    write = f'%v = {VARIABLE}\n "tf.AssignVariableOp"(%v, %x) : (!var, !t) -> ()'
    read = f'%v = {VARIABLE}\n %r = "tf.ReadVariableOp"(%v) : (!var) -> !t'
    module = written(served(write, more=read))
    (call,) = module.body.find("tf.TPUPartitionedCall")
    assert "tf.AssignVariableOp" in [each.kind for each in call.controls]


def test_the_rest_of_the_graph_is_verified_and_no_dump_lacks_the_callee():
    found = answer(TRACED, "runtime", warnings_as_errors=True, dump=True)
    assert found["report"]["verified"]
    assert all("TPUReplicateMetadata" in each["mlir"] for each in found["dumps"] if each["mlir"])


def test_a_missing_callee_is_refused():
    source = served().replace("f = @outer", "f = @absent")
    assert refusal(source, "runtime").code == "missing-callee"
