"""Replicas stay with their data, and host ops name the core that executes."""

import random
from pathlib import Path

import pytest

from partitioner.topology.slices import SLICES
from tests.support import answer, run

GRAPHS = Path(__file__).with_name("graphs")
ENQUEUE = "tf.EnqueueTPUEmbeddingArbitraryTensorBatch"
TRANSFERS = ("tf._XlaRecvAtHost", "tf._XlaSendFromHost")
ONE_REPLICA = (GRAPHS / "one_replica_host_op.mlir").read_text()


def executing(module):
    """The task and the number of the TPU of each execute op."""
    ops = module.body.find("tf.TPUExecute", "tf.TPUExecuteAndUpdateVariables")
    return [
        (op.attrs["device"].split("/")[3], int(op.attrs["device"].split(":")[-1])) for op in ops
    ]


def ordinals(block, *kinds):
    return [op.attrs.integer("device_ordinal") for op in block.find(*kinds)]


def assigned(source, topology, chance):
    """The four replicas of the source, on cores chosen at random."""
    cores = chance.sample(list(SLICES[topology].topology().cores), 4)
    numbers = [at for core in cores for at in core]
    return source.replace("device_assignment = []", f"device_assignment = {numbers}")


@pytest.mark.parametrize("topology", ["v4-2x2x1", "v3-8", "v5e-2x4"])
def test_each_replica_runs_where_its_variable_is(topology):
    module, _ = run((GRAPHS / "mirrored_variable.mlir").read_text(), "runtime", topology=topology)
    executes = module.body.find("tf.TPUExecuteAndUpdateVariables")
    assert len(executes) == 4
    assert all(op.attrs["device"] == op.operands[0].attrs["tf.device"] for op in executes)


def test_without_an_assignment_replica_i_is_fed_and_run_on_core_i():
    module, _ = run((GRAPHS / "enqueue.mlir").read_text(), "runtime", topology="v4-2x2x1")
    assert ordinals(module.body, ENQUEUE) == [each for _, each in executing(module)] == [0, 1, 2, 3]


@pytest.mark.parametrize("seed", range(8))
def test_an_enqueue_feeds_the_core_of_its_replica(seed):
    source = assigned((GRAPHS / "enqueue.mlir").read_text(), "v3-32", random.Random(seed))
    module, _ = run(source, "runtime", topology="v3-32")
    tasks = [op.attrs["device"].split("/")[3] for op in module.body.find(ENQUEUE)]
    assert list(zip(tasks, ordinals(module.body, ENQUEUE), strict=True)) == executing(module)


def test_an_enqueue_in_a_branch_feeds_the_core_of_its_replica():
    lines = (GRAPHS / "enqueue.mlir").read_text().splitlines()
    at = next(index for index, line in enumerate(lines) if ENQUEUE in line)
    lines[at] = f"""
      %p = "tf.Flag"() {{_tpu_replicate = "c"}} : () -> tensor<i1>
      "tf.IfRegion"(%p) ({{
        {lines[at].replace('_tpu_replicate = "c", ', "")}
        "tf.Yield"() : () -> ()
      }}, {{ "tf.Yield"() : () -> () }}) {{_tpu_replicate = "c", is_stateless = false}}
        : (tensor<i1>) -> ()"""
    source = assigned("\n".join(lines), "v3-8", random.Random(0))
    module, _ = run(source, "runtime", topology="v3-8")
    functions = {each.name: each for each in module.functions}
    branches = [functions[op.attrs.symbol("then_branch")] for op in module.body.find("tf.If")]
    fed = [number for each in branches for number in ordinals(each.body, ENQUEUE)]
    assert fed == [number for _, number in executing(module)]
    assert len(module.body.find(ENQUEUE)) == 4


def test_an_only_replica_is_fed_on_its_core():
    enqueue = f"""
      %m = "tf.Const"() {{value = dense<"train"> : tensor<!tf_type.string>}}
        : () -> tensor<!tf_type.string>
      "{ENQUEUE}"(%x, %x, %x, %m) {{_tpu_replicate = "c", _xla_outside_compilation = "1"}}
        : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<!tf_type.string>) -> ()
      %a = """
    module, _ = run(ONE_REPLICA.replace("%a = ", enqueue), "runtime", topology="v3-8")
    assert ordinals(module.body, ENQUEUE) == [6]


@pytest.mark.parametrize("pipeline", ["partition", "runtime"])
def test_the_transfers_of_an_only_replica_name_its_core(pipeline):
    module, _ = run(ONE_REPLICA, pipeline, topology="v3-8")
    assert ordinals(module.body, *TRANSFERS) == [6, 6]
    assert answer(ONE_REPLICA, pipeline, topology="v3-8")["report"]["verified"]


def test_the_transfers_follow_the_option_devices():
    source = ONE_REPLICA.replace("[1, 1, 0, 0]", "[]")
    module, _ = run(source, "runtime", devices="TPU:2,TPU:3")
    assert executing(module) == [("task:0", 2)]
    assert ordinals(module.body, *TRANSFERS) == [2, 2]
