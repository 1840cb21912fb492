"""The check catches each seeded fault that the interpreter shows to matter.

`MUTANTS=5000 pytest -s tests/check/test_mutations.py` goes on until that many have mattered.
"""

import itertools
import os
import random
from collections import Counter

from partitioner.check.pairs import check_pair
from partitioner.diagnostics import GraphError
from partitioner.dialects.verify import verify
from tests.check.mutations import MUTATIONS
from tests.semantics.interpreter import TooManyStates, strictest_model
from tests.semantics.programs import Program
from tests.support import load, run

WANTED = int(os.environ.get("MUTANTS", "500"))
MOVES = (
    "tf-resource-op-lifting,extract-shapes,tf-device-constant-sinking,"
    "tf-hoist-replicate-invariant-resource-writes,tf-replicate-invariant-op-hoisting"
)
TRIALS = [("regions", MOVES), ("graph", "formation"), ("body", f"formation,{MOVES}")]


def mutants():
    """Each with its name, the program, and whether it has an outcome that the program has not."""
    for seed, (form, pipeline), mutate in itertools.product(range(10_000), TRIALS, MUTATIONS):
        source = Program(seed, form).json
        try:
            after, _ = run(source, pipeline, check=False)
            mutate(after, random.Random(f"{seed} {form}"))
            verify(after)
        except (GraphError, LookupError):
            continue
        before = load(source)
        try:
            matters = strictest_model(before, after)[0] is None
        except (TooManyStates, ValueError):  # The second if shapes no longer fit.
            continue
        yield (mutate.__name__, seed, form), before, after, matters


def test_every_fault_that_matters_is_caught():
    caught, missed = Counter(), []
    for name, before, after, matters in mutants():
        if matters and check_pair(before, after).outcome == "differs":
            caught[name[0]] += 1
        elif matters:
            missed.append(name)

        if caught.total() + len(missed) >= WANTED:
            break
    print(caught)
    assert not missed
    assert caught.total() >= WANTED
    assert set(caught) == {each.__name__ for each in MUTATIONS}
