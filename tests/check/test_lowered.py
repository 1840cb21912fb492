"""The check of `runtime` and `flatten`: what it covers, and what it does when a pass is wrong."""

import gzip
import random
from pathlib import Path

import pytest

from partitioner.check.lowered import order
from partitioner.diagnostics import InternalError, PartitionError
from partitioner.driver import check, partition
from partitioner.ir import Block, Operation
from partitioner.options import Options
from partitioner.passes.deferred import DeferredCallees
from partitioner.passes.pipelines import LOWER_CLUSTERS, LOWER_REGIONS
from partitioner.passes.registry import parse_pipeline
from tests.check.lowered_programs import HOST, VAR, T, step
from tests.check.test_watcher import break_pass
from tests.semantics.control_programs import ControlProgram
from tests.semantics.graph_programs import PlacedProgram
from tests.semantics.nested import Writer
from tests.semantics.programs import Program
from tests.support import answer, as_bytes, run

MLP = gzip.decompress((Path(__file__).parents[1] / "models" / "mlp_train.mlir.gz").read_bytes())
LOWER = ",".join(LOWER_CLUSTERS)
UNROLL = ",".join(LOWER_REGIONS)
EXECUTES = ("tf.TPUExecute", "tf.TPUExecuteAndUpdateVariables")
LANES = "_parallel_execution_ids"
CLUSTER = """{num_cores_per_replica = 1, topology = "", device_assignment = [],
  _replication_info = "c", _xla_compile_device_type = "TPU", step_marker_location = "",
  use_spmd_for_xla_partitioning = false}"""
HOST_OP = f"""
    %c = "tf_device.cluster"() ({{
      %a = "tf.Neg"(%in) : ({T}) -> {T}
      %h = "tf.Exp"(%a) {{_xla_outside_compilation = "0"}} : ({T}) -> {T}
      %z = "tf.Tanh"(%h) : ({T}) -> {T}
      tf_device.return %z : {T}
    }}) {CLUSTER} : () -> {T}"""
ONE_REPLICA = f"func.func @main(%in: {T}) -> {T} {{ {HOST_OP}\n return %c : {T} }}"
TWO_REPLICAS = f"""
func.func @main(%x: {T}, %y: {T}) -> {T} {{
  %r:2 = tf_device.replicate([%x, %y] as %in: {T}) {{n = 2 : i32}} {{ {HOST_OP}
    tf_device.return %c : {T}
  }}
  return %r#1 : {T}
}}"""
CONDITIONAL_WRITE = f"""
func.func @main(%p: tensor<i1>, %q: tensor<i1>, %x: {T},
    %v: {VAR} {{tf._composite_device = "/device:COMPOSITE:0"}}) {{
  tf_device.replicate([%p, %q] as %in: tensor<i1>, %v as %packed: {VAR}) {{n = 2 : i32}} {{
    %flag = "tf_device.cluster"() ({{
      %not = "tf.LogicalNot"(%in) : (tensor<i1>) -> tensor<i1>
      tf_device.return %not : tensor<i1>
    }}) {CLUSTER} : () -> tensor<i1>
    "tf.IfRegion"(%flag) ({{
      "tf.AssignVariableOp"(%packed, %x) : ({VAR}, {T}) -> ()
      "tf.Yield"() : () -> ()
    }}, {{ "tf.Yield"() : () -> () }}) {{is_stateless = false}} : (tensor<i1>) -> ()
    tf_device.return
  }}
  return
}}"""
TWO = {"devices": "TPU:0,TPU:1"}


def updated(kinds, index=-1, **attrs):
    def fault(module):
        op = module.body.find(*kinds)[index]
        op.attrs = op.attrs.updated(attrs)

    return fault


def fails(monkeypatch, name, fault, source, pipeline, **options):
    assert not answer(source, pipeline, **options)["report"]["check"]["reason"]
    break_pass(monkeypatch, name, fault)
    with pytest.raises(InternalError) as caught:
        answer(source, pipeline, **options)
    assert caught.value.diagnostics[0].code == "check-failed"
    return str(caught.value)


@pytest.mark.parametrize("pipeline", [LOWER, UNROLL])
def test_the_report_lists_the_passes_that_ran(pipeline):
    source = step(1) if pipeline is LOWER else CONDITIONAL_WRITE
    report = answer(source, pipeline)["report"]
    assert report["verified"]
    assert not report["check"]["not_checked"]
    assert {"tf-replicate-to-island", "unwrap-islands"} <= set(report["check"]["checked"])


def test_all_of_flatten_is_verified_and_its_first_pass_is_compared(monkeypatch):
    assert answer(MLP, "flatten")["report"]["verified"]

    def fault(module):
        op = module.body.find("tf.MatMul")[0]
        op.set_operands(op.operands[::-1])

    name = "tf-executor-to-functional-conversion"
    assert "is not the op that it was" in fails(monkeypatch, name, fault, MLP, "flatten")


def test_a_stage_with_other_options_is_not_covered():
    pipeline = UNROLL.replace("island{legacy-graph-export=false}", "island")
    assert "unwrap-islands" in answer(CONDITIONAL_WRITE, pipeline)["report"]["check"]["not_checked"]


@pytest.mark.parametrize("name", sorted({each.name for each in parse_pipeline(LOWER)}))
def test_a_lost_write_is_caught_after_any_pass(monkeypatch, name):
    def fault(module):
        write = module.body.find("tf.AssignVariableOp")[0]
        write.set_operand(1, module.functions[0].args[0])

    assert "meaning" in fails(monkeypatch, name, fault, step(0), LOWER)


def test_a_transfer_of_one_replica_names_the_core_that_executes(monkeypatch):
    fault = updated(["tf._XlaRecvAtHost"], device_ordinal=1)
    fails(monkeypatch, "assign-ordinals", fault, ONE_REPLICA, "runtime", **TWO)


def test_a_transfer_of_each_replica_names_the_core_that_executes(monkeypatch):
    def fault(module):
        first, second = module.body.find("tf._XlaRecvAtHostV2")
        second.set_operand(1, first.operands[1])

    fails(monkeypatch, "unwrap-islands", fault, TWO_REPLICAS, "runtime", **TWO)


def test_a_variable_that_replicas_share_is_not_used_in_place(monkeypatch):
    def fault(module):
        op = module.body.find(*EXECUTES)[0]
        op.set_operand(3, module.functions[0].args[-1])
        attrs = {"device_var_reads_indices": (1, 2, 3), "device_var_updates_indices": (1, 2, -1)}
        op.attrs = op.attrs.updated(attrs)

    assert "is not on" in fails(monkeypatch, "unwrap-islands", fault, step(0), LOWER)


def test_a_variable_on_another_core_than_its_replica_is_not_verified():
    source = step(0).replace(f"%a0: {VAR}", f'%a0: {VAR} {{tf.device = "/device:TPU:7"}}')
    response = answer(source, LOWER)
    assert "its variable is on `/device:TPU:7`" in response["report"]["check"]["reason"]
    assert [each["code"] for each in response["diagnostics"]] == ["not-verified"]


def test_a_conditional_write_of_a_packed_variable_is_on_each_replicas_core(monkeypatch):
    module, _ = run(CONDITIONAL_WRITE, "runtime", **TWO)
    devices = sorted(op.attrs["device"] for op in module.body.find("tf.AssignVariableOp"))
    assert devices == [f"{HOST}TPU:0", f"{HOST}TPU:1"]

    def fault(module):
        for op in module.body.find("tf.AssignVariableOp"):
            op.attrs = op.attrs.updated({"device": f"{HOST}TPU:0"})

    fails(monkeypatch, "unwrap-islands", fault, CONDITIONAL_WRITE, "runtime", **TWO)


def test_a_launched_op_of_another_dialect_stays_in_its_replica():
    source = f"""func.func @main(%x: {T}) {{
      tf_device.replicate {{n = 2 : i32}} {{
        "tf_device.launch"() ({{
          "other.log"(%x) : ({T}) -> ()
          tf_device.return
        }}) {{device = "/device:CPU:0"}} : () -> ()
        tf_device.return
      }}
      return
    }}"""
    first, second = run(source, LOWER)[0].body.find("other.log")
    assert first not in second.controls


def test_ops_that_conflict_may_not_be_marked_as_parallel(monkeypatch):
    def fault(module):
        for index, op in enumerate(module.body.find("tf.AssignVariableOp")):
            op.attrs = op.attrs.updated({LANES: f"p9:{index}"})

    write = f'"tf.AssignVariableOp"(%v, %x) : ({VAR}, {T}) -> ()'
    source = f"func.func @main(%v: {VAR}, %x: {T}) {{ {write}\n{write}\n return }}"
    name = "tf-executor-split-into-island-per-op"
    assert "parallel" in fails(monkeypatch, name, fault, source, UNROLL)


def test_a_graphdef_is_checked_while_it_is_flattened(monkeypatch):
    def fault(module):
        for op in module.body.walk():
            op.controls = ()

    source = f"""func.func @main(%v: {VAR}, %x: {T}) -> {T} {{
      "tf.AssignVariableOp"(%v, %x) : ({VAR}, {T}) -> ()
      %r = "tf.ReadVariableOp"(%v) : ({VAR}) -> {T}
      return %r : {T}
    }}"""
    break_pass(monkeypatch, "unwrap-islands", fault)
    with pytest.raises(InternalError, match="No edge"):
        partition(as_bytes(source), Options(pipeline="none", format="graphdef"))


def test_the_callee_of_a_partitioned_call_comes_back_unchanged(monkeypatch):
    source = f"""
    func.func @main(%x: {T}, %core: tensor<?xi32>) -> {T} {{
      %y = "tf.TPUPartitionedCall"(%x, %core) {{f = @served}} : ({T}, tensor<?xi32>) -> {T}
      return %y : {T}
    }}
    func.func private @served(%x: {T}) -> {T} {{
      %y = "tf.Neg"(%x) : ({T}) -> {T}
      return %y : {T}
    }}"""
    assert not answer(source, LOWER)["report"]["check"]["reason"]
    restore = DeferredCallees.restore

    def wrong(self):
        restore(self)
        self._functions[0].body.ops[0].set_kind("tf.Abs")

    monkeypatch.setattr(DeferredCallees, "restore", wrong)
    with pytest.raises(InternalError, match="no longer as it was traced"):
        answer(source, LOWER)


def test_a_tree_of_calls_is_summarized_once_for_each_function():
    def function(depth):
        call = f'"func.call"(%v, %x) {{callee = @f{depth + 1}}} : ({VAR}, {T}) -> ()'
        leaf = f'"tf.AssignAddVariableOp"(%v, %x) : ({VAR}, {T}) -> ()'
        head = f"func.func {'private' if depth else ''} @f{depth}(%v: {VAR}, %x: {T})"
        return "\n".join([head, "{", *[call if depth < 30 else leaf] * 2, "return }"])

    assert answer("\n".join(map(function, range(31))), UNROLL)["report"]["verified"]


@pytest.mark.parametrize("seed", range(12))
def test_sound_answers_are_verified(seed):
    sources = [Program(seed, "body").json, ControlProgram(seed, "body").json]
    sources.append(PlacedProgram(44 + seed, "graph").json)
    sources.append(Writer(seed, host_ops=True).module())
    for source in sources:
        for pipeline in ("runtime", "flatten"):
            try:
                report = answer(source, pipeline, topology="v3-8")["report"]["check"]
            except PartitionError as error:
                assert not isinstance(error, InternalError)
            else:
                assert "tf-executor-update-control-dependencies" in report["checked"]


@pytest.mark.parametrize("seed", range(20))
def test_paths_agree_with_a_search(monkeypatch, seed):
    monkeypatch.setattr(order, "_BATCH", 3)
    chance, block, ancestors = random.Random(seed), Block(), {}
    for _ in range(25):
        op = Operation("tf.NoOp", [])
        op.controls = chance.sample(list(ancestors), min(len(ancestors), 3))
        ancestors[op] = {op}.union(*[ancestors[each] for each in op.controls])
        block.insert(op)
    paths, last = order.Paths(block), block.last
    met = [(op, list(found), None) for op, found in ancestors.items()]
    assert paths.unmet(met) is None
    for op in block.ops:
        expected = None if op in ancestors[last] else (last, [op], None)
        assert paths.unmet([*met, (last, [op], None)]) == expected


@pytest.mark.parametrize("format", ["graphdef", "mlir"])
def test_an_original_is_compared_with_its_lowered_graph(format):
    lowered = partition(MLP, Options(pipeline="runtime", format=format, topology="v3-8")).body
    assert check(MLP, lowered).outcome == "same"
    assert check(MLP, lowered.replace(b"tf.ReluGrad", b"tf.TanhGrad")).outcome == "cannot-tell"


def test_a_lowered_graphdef_without_an_edge_differs(monkeypatch):
    def fault(module):
        for op in module.body.find("tf.ReadVariableOp"):
            op.controls = ()

    source = as_bytes(step(1))
    options = Options(pipeline="runtime", format="graphdef", check=False)
    assert check(source, partition(source, options).body).outcome == "same"
    break_pass(monkeypatch, "unwrap-islands", fault)
    assert check(source, partition(source, options).body).outcome == "differs"
