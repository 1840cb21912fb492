import random

import pytest

from partitioner.analysis.access_index import AccessIndex
from partitioner.analysis.aliases import may_overlap
from tests.analysis.test_effects import OPS, program


@pytest.mark.parametrize("seed", range(20))
def test_a_search_finds_what_a_walk_would(seed):
    rng = random.Random(seed)
    ops, analysis = program(rng.choices(list(OPS), k=20))
    index, gone = AccessIndex.of(ops, analysis.of), ops[rng.randrange(20)]
    index.forget(gone)
    ops = [op for op in ops if op is not gone]
    for op in ops:
        low, high = sorted(rng.choices(range(len(ops)), k=2))
        variables, only_writes = analysis.of(op).touches, rng.random() < 0.5
        stretch = {each: analysis.of(each) for each in ops[low : high + 1] if each is not op}
        walked = [
            each
            for each, effects in stretch.items()
            if may_overlap(variables, effects.writes if only_writes else effects.touches)
        ]
        found = index.first(variables, only_writes, ops[low], ops[high], [op])
        assert found is next(iter(walked), None)


def test_an_owner_is_not_its_own_rival():
    (write, read), analysis = program(["write a", "read a"])
    index, variables = AccessIndex(), analysis.of(read).reads
    index.record(write, variables, True, owner="one")
    index.record(read, variables, False, owner="two")
    assert index.first(variables, other_than=["one"]) is read
    assert index.first(variables, only_writes=True, other_than=["one"]) is None
    assert index.first(variables, only_writes=True, other_than=["two"]) is write
