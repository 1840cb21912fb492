"""The interpreter finds the outcomes that it should, and tells wrong results from right ones."""

import contextlib

import pytest

from tests.semantics import interpreter
from tests.semantics.interpreter import Model, outcomes, strictest_model
from tests.semantics.programs import Program
from tests.support import load

_SIGNATURES = {
    "read": '"tf.ReadVariableOp"({}) : (!v) -> !t',
    "write": '"tf.AssignVariableOp"({}) : (!v, !t) -> ()',
    "increase": '"tf.AssignAddVariableOp"({}) : (!v, !t) -> ()',
    "add": '"tf.AddV2"({}) : (!t, !t) -> !t',
    "draw": '"tf.RandomUniform"({}) : (tensor<1xi32>) -> !t',
    "sum": '"tf.CrossReplicaSum"({}, %groups) : (!t, tensor<1x2xi32>) -> !t',
    "unknown": '"tf.UnknownEffect"({}) : (!t) -> !t',
    "outfeed": '"tf.OutfeedEnqueue"({}) : (!t) -> ()',
}


def ops(text):
    """MLIR for a shorthand such as `y = read v; cluster; write v y; end`."""
    lines = []
    for statement in filter(None, text.split("; ")):
        result, _, call = statement.rpartition(" = ")
        kind, *operands = call.split()
        operands = ", ".join(f"%{each}" for each in operands)
        if kind == "cluster":
            line = '"tf_device.cluster"() ({'
        elif kind == "end":
            types = "!t" if operands else ""
            line = f"tf_device.return {operands and operands + ' : !t'}\n}}) : () -> ({types})"
        else:
            line = _SIGNATURES[kind].format(operands)
        lines.append(f"%{result} = {line}" if result else line)
    return "\n".join(lines)


def program(body, above="", below="", returned="y"):
    """Two replicas, with inputs `x`. `also_v` is `v`. `out#0` and `out#1` are what they return."""
    return load(f"""
        !t = tensor<2xf32>
        !v = tensor<!tf_type.resource<tensor<2xf32>>>
        func.func @step(%x0: !t, %x1: !t, %w: !v, %v: !v {{tf._resource_arg_unique_id = 0}},
                        %also_v: !v {{tf._resource_arg_unique_id = 0}}) -> (!t, !t) {{
          %size = "tf.Const"() {{value = dense<2> : tensor<1xi32>}} : () -> tensor<1xi32>
          %groups = "tf.Const"() {{value = dense<[[0, 1]]> : tensor<1x2xi32>}}
            : () -> tensor<1x2xi32>
          {ops(above)}
          %out:2 = tf_device.replicate([%x0, %x1] as %x: !t) {{n = 2 : i32}} {{
            {ops(body)}
            tf_device.return %{returned} : !t
          }}
          {ops(below)}
          return %out#0, %out#1 : !t, !t
        }}""")


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("y = read v", 1),
        ("write v x; y = add x x", 2),
        ("write v x; y = read v", 4),
        ("increase v x; y = add x x", 1),
        ("cluster; increase v x; end; y = add x x", 3),  # Either update can be lost.
        ("outfeed x; y = add x x", 2),
        ("write v x; s = sum x; y = read v", 2),  # The sum waits for both replicas.
    ],
)
def test_counts_outcomes(body, count):
    assert len(set(outcomes(program(body)))) == count


WRONG = {
    "hoisted random op": ("y = draw size", {"above": "y = draw size", "body": ""}),
    "hoisted collective": ("y = sum x0", {"above": "y = sum x0", "body": ""}),
    "hoisted unknown op": ("y = unknown x0", {"above": "y = unknown x0", "body": ""}),
    "hoisted counter": (
        "increase v x0; y = add x x",
        {"above": "increase v x0", "body": "y = add x x"},
    ),
    "read hoisted past a write": (
        "write v x; y = read v",
        {"above": "y = read v", "body": "write v x"},
    ),
    "write sunk past a read": (
        "write v x; y = read v",
        {"body": "y = read v", "below": "write v x0"},
    ),
    "write sunk past a read of an alias": (
        "write v x; y = read also_v",
        {"body": "y = read also_v", "below": "write v x0"},
    ),
    "lost write": ("y = read v; write v x", {"body": "y = read v"}),
    "lost effect": ("y = read v; outfeed x", {"body": "y = read v"}),
    "effects swapped": ("y = unknown x; outfeed x", {"body": "outfeed x; y = unknown x"}),
    "update on the host split": (
        "increase v x; y = add x x",
        {"body": "old = read v; new = add old x; write v new; y = add x x"},
    ),
}


@pytest.mark.parametrize("fault", WRONG)
def test_catches_a_wrong_result(fault):
    body, after = WRONG[fault]
    model, outcome = strictest_model(program(body), program(**after))
    assert model is None and outcome is not None


def test_lifting_and_sinking_keep_one_replicas_update():
    before = program("cluster; increase v x; end", returned="x")
    after = program("", "old = read v", "new = add old x0; write v new", returned="x")
    assert strictest_model(before, after) == (Model.IN_ORDER, None)


def test_lifting_needs_clusters_to_be_private():
    """Both write before the sum and read after it, yet each sees its own value."""
    before = program("y = cluster; write v x; s = sum x; seen = read v; end seen")
    after = program("y = cluster; s = sum x; end x; write v y")
    assert strictest_model(before, after) == (Model.PRIVATE_CLUSTERS, None)


def test_sinking_needs_different_variables_to_be_unordered():
    """Replica 1 can see replica 0's write of `w`, and still lose to its earlier write of `v`."""
    before = program("y = read w; write v x; write w x")
    after = program("y = read w; write w x", below="write v x0")
    assert strictest_model(before, after) == (Model.CONFLICTS_ONLY, None)


@pytest.mark.parametrize("form", ["graph", "body", "regions"])
def test_skipping_equivalent_orders_loses_no_outcome(form, monkeypatch):
    monkeypatch.setattr(interpreter, "MOST_STATES", 1000)
    modules = [load(Program(seed, form).json) for seed in range(12)]
    complete = {}
    with monkeypatch.context() as patch:
        patch.setattr(interpreter, "_choices", lambda ready, rivals, left: ready)
        for module in modules:
            with contextlib.suppress(interpreter.TooManyStates):
                complete[module] = set(outcomes(module, Model.PRIVATE_CLUSTERS))
    assert sum(len(each) > 1 for each in complete.values()) >= 2
    for module, expected in complete.items():
        assert set(outcomes(module, Model.PRIVATE_CLUSTERS)) == expected
