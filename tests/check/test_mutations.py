"""The check catches each seeded fault that the interpreter shows to matter.

`MUTANTS=5000 pytest -s tests/check/test_mutations.py` goes on until that many have mattered.
"""

import itertools
import os
import random
from collections import Counter

from partitioner.check.pairs import check_pair
from partitioner.diagnostics import GraphError
from partitioner.ir import Module
from partitioner.ir.rewrite import clone_function
from partitioner.ops.verify import verify
from tests.check.mutations import MUTATIONS
from tests.semantics.control_programs import ControlProgram
from tests.semantics.interpreter import Model, TooManyStates, outcomes
from tests.semantics.programs import Program
from tests.support import load, run

WANTED = int(os.environ.get("MUTANTS", "500"))
MOVES = (
    "tf-resource-op-lifting,extract-shapes,tf-device-constant-sinking,"
    "tf-hoist-replicate-invariant-resource-writes,tf-replicate-invariant-op-hoisting"
)
TRIALS = [
    (Program, "regions", MOVES),
    (Program, "graph", "formation"),
    (Program, "body", f"formation,{MOVES}"),
    (ControlProgram, "regions", MOVES),
]


def allowed_outcomes(module):
    return {outcome for model in Model for outcome in outcomes(module, model)}


def copy_of(module):
    copy = Module(module.attrs)
    for function in module.functions:
        copy.body.insert(clone_function(function, function.name))
        copy.body.last.visibility = function.visibility
    return copy


def mutants_that_matter():
    """Each has an outcome that its program cannot have."""
    for seed, (kind, form, pipeline) in itertools.product(range(10_000), TRIALS):
        source = kind(seed, form).json
        try:
            sound, _ = run(source, pipeline, check=False)
            before = load(source)
            allowed = allowed_outcomes(before)
        except (GraphError, TooManyStates):
            continue
        for mutate in MUTATIONS:
            after = copy_of(sound)
            try:
                mutate(after, random.Random(f"{seed} {form}"))
                verify(after)
                matters = not allowed.issuperset(outcomes(after))
            except (GraphError, LookupError, TooManyStates, ValueError):  # Shapes may not fit.
                continue
            if matters:
                yield (mutate.__name__, kind.__name__, seed, form), before, after


def test_every_fault_that_matters_is_caught(monkeypatch):
    monkeypatch.setattr("tests.semantics.interpreter.MOST_STATES", 400)
    caught, missed = Counter(), []
    for name, before, after in itertools.islice(mutants_that_matter(), WANTED):
        if check_pair(before, after).outcome == "differs":
            caught[name[0]] += 1
        else:
            missed.append(name)
    print(caught)
    assert not missed
    assert caught.total() == WANTED
    assert set(caught) == {each.__name__ for each in MUTATIONS}
