"""No pipeline gives a random program an outcome that it could not have had before.

`SEMANTICS_SEEDS=2000 pytest tests/semantics` tries that many programs for each pipeline.
"""

import json
import os
from collections import Counter

import pytest

from partitioner.diagnostics import GraphError
from partitioner.formats.mlir.writer import write_mlir
from tests.semantics.interpreter import TooManyStates, strictest_model
from tests.semantics.programs import Program
from tests.support import load, run

SEEDS = range(int(os.environ.get("SEMANTICS_SEEDS", "60")))
HOIST = "tf-replicate-invariant-op-hoisting"
SINK = "tf-hoist-replicate-invariant-resource-writes"
LIFT = "tf-device-decompose-resource-ops-in-cluster,tf-resource-op-lifting"

# The form of the programs, the pipeline, and the least share of programs for each action.
TRIALS = [
    ("graph", "formation", {}),
    ("body", "formation", {}),
    ("graph", "partition", {"hoisted": 0.5, "sunk": 0.3}),
    ("body", "partition", {"hoisted": 0.5, "sunk": 0.3}),
    ("regions", HOIST, {"hoisted": 0.5}),
    ("regions", SINK, {"sunk": 0.15}),
    ("regions", "extract-shapes", {"moved": 0.05}),
    ("regions", LIFT, {"hoisted": 0.2, "moved": 0.3}),
    ("regions", f"{LIFT},{SINK},{HOIST}", {"hoisted": 0.5, "sunk": 0.25}),
]


def has_cause(program, diagnostic):
    """Whether the program really has what a refusal blames."""
    return diagnostic.code == "cluster-cycle" and program.has_cycle()


def check(program, pipeline):
    """What became of the program: the passes' actions and `compared`, or nothing."""
    try:
        after, context = run(program.json, pipeline)
    except GraphError as error:
        assert has_cause(program, error.diagnostics[0]), f"{error}\n{json.dumps(program.json)}"
        return set()
    before = load(program.json)
    try:
        model, outcome = strictest_model(before, after)
    except TooManyStates:
        return set()
    if model is None:
        texts = [write_mlir(each, locations=False) for each in (before, after)]
        raise AssertionError("\n".join([f"A new outcome: {outcome}", *texts]))
    return {"compared", *[each.action for each in context.decisions]}


@pytest.mark.parametrize(("form", "pipeline", "shares"), TRIALS)
def test_no_new_outcome(form, pipeline, shares):
    tally = Counter()
    for seed in SEEDS:
        try:
            tally.update(check(Program(seed, form), pipeline))
        except Exception as error:
            error.add_note(f"The program is Program({seed}, {form!r}).")
            raise
    for action, share in ({"compared": 0.7} | shares).items():
        assert tally[action] >= share * len(SEEDS), tally


def test_random_programs_expose_a_pass_that_is_told_a_lie():
    with pytest.raises(AssertionError, match="A new outcome"):
        for seed in range(100):
            check(Program(seed, "regions"), HOIST + "{hoist-unknown-ops=true}")
