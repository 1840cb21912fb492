"""Clusters with nested control flow, aliased handles and host ops compute the same after a pass."""

import os

import pytest

from partitioner.dialects import device
from tests.semantics.nested import Writer
from tests.semantics.sequential import Machine
from tests.support import load, run

SEEDS = range(int(os.environ.get("SEMANTICS_SEEDS", "60")) // 2)
TO_REGIONS = "tf-functional-control-flow-to-regions"
TO_FUNCTIONS = "tf-region-control-flow-to-functional"
LIFT = "tf-resource-op-lifting"


def check(source, pipeline):
    """The module after the pipeline, its context, and the machines that ran it."""
    original, (module, context), machines = load(source), run(source, pipeline), []
    for start in range(4):
        machines.append(Machine(module, host_first=start < 2))
        assert machines[-1].run(start) == Machine(original).run(start)
    return module, context, machines


@pytest.mark.parametrize("hazards", [False, True])
@pytest.mark.parametrize("pipeline", [LIFT, f"inline-in-clusters,{LIFT}"])
@pytest.mark.parametrize("seed", SEEDS)
def test_lifting_keeps_results_and_variables(seed, pipeline, hazards):
    module, context, _ = check(Writer(seed, hazards).module(), pipeline)
    if not hazards:
        assert not context.warnings
        inside = [op for each in module.body.find(device.CLUSTER) for op in each.walk()]
        assert not any(value.type.is_resource for op in inside for value in op.operands)


@pytest.mark.parametrize(
    ("pipeline", "gone"),
    [
        (f"{TO_REGIONS},inline,symbol-dce", "If Case While StatefulPartitionedCall"),
        (
            f"{TO_REGIONS}{{allow-passthrough-args}},{TO_FUNCTIONS}",
            "IfRegion CaseRegion WhileRegion",
        ),
        ("tf-guarantee-all-funcs-one-use,remove-dead-ops,inline", "StatefulPartitionedCall"),
    ],
)
def test_other_forms_mean_the_same(pipeline, gone):
    for seed in SEEDS:
        module, _, _ = check(Writer(seed, hazards=True, host_ops=True).module(), pipeline)
        assert not module.body.find(*[f"tf.{name}" for name in gone.split()])


@pytest.mark.parametrize("seed", SEEDS)
def test_partition_keeps_the_effects_of_host_and_device(seed):
    check(Writer(seed, host_ops=True).module(), "partition")
