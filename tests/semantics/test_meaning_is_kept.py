"""No pipeline gives a random program an outcome that it could not have had before.

`SEMANTICS_SEEDS=2000 pytest tests/semantics` tries that many programs for each pipeline.
"""

import json
import os
from collections import Counter

import pytest

from partitioner.diagnostics import GraphError
from partitioner.formats.mlir.writer import write_mlir
from tests.semantics.control_programs import ControlProgram, LoopedProgram
from tests.semantics.graph_programs import MarkedProgram, PlacedProgram, ReferenceProgram
from tests.semantics.interpreter import Model, TooManyStates, strictest_model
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

OPEN = "tf-functional-control-flow-to-regions,inline"
CLOSE = "tf-region-control-flow-to-functional"
CONTROL_TRIALS = [
    (ControlProgram, "graph", "partition", {"hoisted": 0.5, "sunk": 0.2}),
    (ControlProgram, "body", f"{OPEN},partition,{CLOSE}", {"hoisted": 0.5, "sunk": 0.2}),
    (ControlProgram, "regions", f"{LIFT},{SINK},{HOIST}", {"hoisted": 0.5, "sunk": 0.1}),
    (ControlProgram, "regions", f"inline-in-clusters,{LIFT},remove-dead-ops", {"removed": 0.5}),
    (LoopedProgram, "graph", "partition", {"hoisted": 0.5, "sunk": 0.1}),
    (LoopedProgram, "regions", f"{OPEN},partition", {"hoisted": 0.5, "sunk": 0.1}),
]

GRAPH_TRIALS = [
    (MarkedProgram, "graph", "formation", {}),
    (MarkedProgram, "graph", "partition", {"hoisted": 0.5, "sunk": 0.2}),
    (PlacedProgram, "graph", "partition", {"hoisted": 0.35, "sunk": 0.1}),
    (PlacedProgram, "body", "partition", {"hoisted": 0.35, "sunk": 0.1}),
    (ReferenceProgram, "graph", "formation", {}),
    (ReferenceProgram, "graph", "partition", {"hoisted": 0.5, "sunk": 0.1}),
    (ReferenceProgram, "body", "partition", {"hoisted": 0.5, "sunk": 0.1}),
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


@pytest.mark.parametrize(
    ("kind", "form", "pipeline", "shares"),
    [(Program, *each) for each in TRIALS] + CONTROL_TRIALS + GRAPH_TRIALS,
)
def test_no_new_outcome(kind, form, pipeline, shares):
    tally = Counter()
    for seed in SEEDS:
        try:
            tally.update(check(kind(seed, form), pipeline))
        except Exception as error:
            error.add_note(f"The program is {kind.__name__}({seed}, {form!r}).")
            raise
    for action, share in ({"compared": 0.7} | shares).items():
        assert tally[action] >= share * len(SEEDS), tally


def test_random_programs_expose_a_pass_that_is_told_a_lie():
    with pytest.raises(AssertionError, match="A new outcome"):
        for seed in range(100):
            check(Program(seed, "regions"), HOIST + "{hoist-unknown-ops=true}")


def test_a_write_that_one_replica_skips_is_not_lifted():
    source = """
    !var = tensor<!tf_type.resource<tensor<2xf32>>>
    func.func @main(%v: !var, %x: tensor<2xf32>) {
      tf_device.replicate {n = 2 : i32} {
        "tf_device.cluster"() ({
          %id = "tf.XlaReplicaId"() : () -> tensor<i32>
          "tf.CaseRegion"(%id) ({ "tf.Yield"() : () -> () }, {
            "tf.AssignVariableOp"(%v, %x) : (!var, tensor<2xf32>) -> ()
            "tf.Yield"() : () -> ()
          }) {is_stateless = false} : (tensor<i32>) -> ()
          tf_device.return
        }) : () -> ()
        tf_device.return
      }
      return
    }"""
    after, context = run(source, LIFT)
    assert strictest_model(load(source), after) == (Model.IN_ORDER, None)
    assert "on only some of them" in context.warnings[0].diagnostic.message
