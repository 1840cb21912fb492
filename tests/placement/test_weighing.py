import random

import pytest

from partitioner.analysis.scheduler import Dag
from partitioner.placement.targets import Target
from partitioner.placement.weighing import Flow, Scales, Tensor, total_cost

HARDWARE = [
    Target("cpu", host=True),
    Target("fast", speed=20, transfer_cost=1, transfer_latency=30),
    Target("slow", speed=5, transfer_cost=0.5, transfer_latency=5),
]


@pytest.mark.parametrize("seed", range(50))
def test_the_search_keeps_a_true_account_and_never_loses(seed):
    rng, size = random.Random(seed), 40
    needs = [rng.sample(range(at), min(at, rng.randint(0, 2))) for at in range(size)]
    dag = Dag(needs)
    tensors = [Tensor(at, to, rng.randint(1, 80)) for at, to in enumerate(dag.followers) if to]
    choices = [rng.choice([(0,), (1, 0), (2, 0), (1, 2, 0)]) for _ in needs]
    flow = Flow([rng.choice([1, 10, 500]) for _ in needs], choices, tensors, [0, 1, 2], HARDWARE)
    lanes = [each[0] for each in choices]
    before = total_cost(flow, lanes)
    after = Scales(flow, lanes).improve(dag)
    assert after == pytest.approx(total_cost(flow, lanes))
    assert after < before
    assert all(lane in each for lane, each in zip(lanes, choices, strict=True))
