"""A tf_keras `fit` step under TPUStrategy, whose metrics make inputs wait for their own cluster."""

import gzip
from collections import Counter
from pathlib import Path

import pytest

from tests.support import answer, kinds, load, run

MODELS = Path(__file__).parents[2] / "models"
FETCHES = "Identity_3,Identity_4,^Assert/Assert,^while"


def model(form):
    if form == "json":
        return answer(model("mlir"), "none")["graph"]
    return gzip.decompress((MODELS / f"k2_fit.{form}.gz").read_bytes())


def test_the_metrics_inputs_wait_for_ops_of_the_cluster():
    inputs = load(model("pb")).body.find("tf.TPUReplicatedInput")
    sources = [each for op in inputs for each in op.controls if "_tpu_replicate" in each.attrs]
    assert len([each for each in sources if each.kind != "tf.TPUReplicateMetadata"]) == 5


@pytest.mark.parametrize("form", ["mlir", "pb", "json"])
def test_the_default_pipeline_takes_it_in_any_form(form):
    options = {"fetches": FETCHES} if form == "pb" else {}
    assert answer(model(form), **options)["report"]["verified"] is True


def test_the_step_is_one_cluster_between_its_reads_and_writes():
    module, _ = run(model("mlir"), "partition")
    (replicate,) = module.body.find("tf_device.replicate")
    assert replicate.attrs["n"] == 8
    found = Counter(kinds(replicate.body))
    assert found == {"tf.ReadVariableOp": 27, "tf_device.cluster": 1, "tf.AssignVariableOp": 26}
    assert not module.body.find("tf.TPUReplicatedInput", "tf.TPUReplicatedOutput")


def test_runtime_compiles_it_once_and_executes_it_on_each_core():
    module, _ = run(model("mlir"), "runtime", topology="v3-8")
    assert len(module.body.find("tf._TPUCompileMlir")) == 1
    executes = module.body.find("tf.TPUExecute", "tf.TPUExecuteAndUpdateVariables")
    cores = [op.attrs.string("device").rpartition("device:")[2] for op in executes]
    assert sorted(cores) == [f"TPU:{each}" for each in range(8)]
