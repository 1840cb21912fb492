"""Random clusters compute the same once their host ops have left, whichever side starts."""

import os

import pytest

from partitioner.dialects import device
from tests.semantics.nested import Writer
from tests.semantics.test_nested_programs import check

SEEDS = range(int(os.environ.get("SEMANTICS_SEEDS", "60")) // 2)
PREPARE = "inline-in-clusters,tf-resource-op-lifting,place-host-ops"
ENDS = "tf-tpu-host-computation-expansion,tf-extract-head-tail-outside-compilation"
EXTRACT = "tf-extract-outside-compilation"


@pytest.mark.parametrize("shape", ["tensor<i32>", "tensor<*xi32>"])
@pytest.mark.parametrize(
    "pipeline",
    [
        f"inline-in-clusters,{EXTRACT}",
        f"{PREPARE},{ENDS},{EXTRACT}{{order-unknown-ops=true}}",
    ],
)
def test_host_ops_leave_and_nothing_else_changes(pipeline, shape):
    split = 0
    for seed in SEEDS:
        source = Writer(seed, host_ops=True).module().replace("tensor<i32>", shape)
        try:
            module, _, machines = check(source, pipeline)
        except Exception as error:
            error.add_note(f"The seed is {seed}.")
            raise
        assert not any(machine.misplaced for machine in machines)
        split += bool(module.body.find(device.PARALLEL_EXECUTE))
    assert split > len(SEEDS) / 2
