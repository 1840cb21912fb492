"""What the file cases cannot show: origins, reasons, and odd inputs to every rule."""

import random

import pytest

from partitioner.dialects.op_table import op_info
from partitioner.ops.verify import verify
from partitioner.passes.resources.decompose.rules import ALL_RULES
from tests.support import anonymous_text, load, refusal, run

PASS = "tf-device-decompose-resource-ops-in-cluster"
HANDLES = [
    "tensor<!tf_type.resource<tensor<4xf32>>>",
    "tensor<!tf_type.resource<tensor<f32>>>",
    "tensor<!tf_type.resource<tensor<3xi64>>>",
    "tensor<*x!tf_type.resource>",
]
INTEGERS = ["tensor<i32>", "tensor<4xi64>", "tensor<*xi32>"]
FLOATS = ["tensor<f32>", "tensor<4xf32>", "tensor<?x1xf32>", "tensor<*x!tf_type.f32ref>"]
ODD = ["f32", "tensor<0xi1>", "tensor<!tf_type.string>", *HANDLES, *INTEGERS]


def in_cluster(kind, inputs, output=""):
    names = [f"%a{index}" for index in range(len(inputs))]
    return f"""func.func @main({", ".join(map(": ".join, zip(names, inputs, strict=True)))}) {{
      "tf_device.cluster"() ({{
        {output and "%r = "}"{kind}"({", ".join(names)})
          : ({", ".join(inputs)}) -> ({output}) loc("step")
        tf_device.return
      }}) : () -> ()
      return
    }}"""


def test_new_ops_stand_for_the_users_node():
    module, context = run(in_cluster("tf.AssignAddVariableOp", [HANDLES[0], FLOATS[1]]), PASS)
    (cluster,) = module.body.find("tf_device.cluster")
    assert [op.origin for op in cluster.body.ops[:-1]] == ["step"] * 3
    assert [(each.node, each.action) for each in context.decisions] == [("step", "rewritten")]


def test_an_op_that_stays_says_why():
    _, context = run(in_cluster("tf.AssignAddVariableOp", [HANDLES[0], "tensor<3xf32>"]), PASS)
    (decision,) = context.decisions
    assert decision.action == "kept"
    assert decision.reason == "it combines tensor<4xf32> with tensor<3xf32>"


@pytest.mark.parametrize("kind", ALL_RULES)
def test_any_types_give_a_valid_rewrite_or_no_change(kind):
    rng, info = random.Random(kind), op_info(kind)

    def pick(declared):
        if rng.random() < 0.05:
            return rng.choice(ODD)
        if declared.dtype == "resource":
            return rng.choice(HANDLES)
        return rng.choice(INTEGERS if declared.only_integers else FLOATS)

    for _ in range(15):
        inputs = [*map(pick, info.inputs)]
        source = in_cluster(kind, inputs, *map(pick, info.outputs))
        handles = [
            t for t, each in zip(inputs, info.inputs, strict=True) if each.dtype == "resource"
        ]
        if info.dialect and not all("resource" in each for each in handles):
            assert refusal(source, PASS).code == "type-mismatch"
            continue
        module, context = run(source, PASS)
        verify(module)
        (decision,) = context.decisions
        if decision.action == "kept":
            assert anonymous_text(module) == anonymous_text(load(source))
        else:
            assert not module.body.find(kind)
