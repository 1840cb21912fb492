"""The check catches each fault in a lowered graph that an interpreter shows to matter."""

import os
import random
from collections import Counter

from partitioner.check.lowered.lowering import Lowering
from partitioner.passes.pipelines import LOWER_CLUSTERS
from partitioner.passes.stages import read_program
from tests.check.lowered_mutations import MUTATIONS
from tests.check.lowered_programs import outcomes, step
from tests.check.test_mutations import copy_of
from tests.support import load, run

STEPS = int(os.environ.get("STEPS", "8"))


def test_every_fault_that_matters_is_caught():
    caught, missed, programs = Counter(), [], {}
    for seed in range(STEPS):
        sound, _ = run(step(seed), ",".join(LOWER_CLUSTERS))
        check = Lowering(load(step(seed)), read_program, compiles=True)
        assert check.compare_with(copy_of(sound)).is_same
        (right,) = outcomes(sound, programs)
        assert right != "it cannot run"
        for attempt, mutate in enumerate(MUTATIONS * 3):
            mutant = copy_of(sound)
            try:
                mutate(mutant, random.Random(f"{seed} {attempt}"))
            except IndexError:
                continue
            if outcomes(mutant, programs) == {right}:
                continue
            if check.compare_with(mutant).differences:
                caught[mutate.__name__] += 1
            else:
                missed.append((mutate.__name__, seed, attempt))
    print(caught.total(), caught)
    assert not missed
    assert set(caught) == {each.__name__ for each in MUTATIONS}
