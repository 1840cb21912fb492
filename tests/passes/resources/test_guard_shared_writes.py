"""A shared variable that only some replicas write leaves the cluster with a flag."""

import pytest

from partitioner.dialects import device, tf
from tests.semantics.interpreter import Model, strictest_model
from tests.support import answer, load, run

LIFT = "guard-shared-writes,tf-resource-op-lifting"
WRITE = '"tf.AssignVariableOp"(%v, %x) : (!var, !x) -> ()'
ADD = """%old = "tf.ReadVariableOp"(%v) : (!var) -> !x
         %new = "tf.AddV2"(%old, %x) : (!x, !x) -> !x
         "tf.AssignVariableOp"(%v, %new) : (!var, !x) -> ()"""


def step(first, second, after=""):
    return f"""
    !x = tensor<2xf32>
    !var = tensor<!tf_type.resource<!x>>
    func.func @main(%v: !var, %x0: !x, %x1: !x) {{
      tf_device.replicate([%x0, %x1] as %x: !x) {{n = 2 : i32}} {{
        "tf_device.cluster"() ({{
          %id = "tf.XlaReplicaId"() : () -> tensor<i32>
          "tf.CaseRegion"(%id) ({{ {first}
            "tf.Yield"() : () -> () }}, {{ {second}
            "tf.Yield"() : () -> ()
          }}) {{is_stateless = false}} : (tensor<i32>) -> ()
          {after}
          tf_device.return
        }}) : () -> ()
        tf_device.return
      }}
      return
    }}"""


@pytest.mark.parametrize(
    "parts", [("", WRITE), (WRITE, ""), (ADD, ""), (ADD, WRITE), ("", ADD, WRITE)]
)
def test_only_the_replicas_that_wrote_assign(parts):
    after, context = run(step(*parts), LIFT)
    (cluster,) = after.body.find(device.CLUSTER)
    assert not context.warnings
    assert not cluster.body.find(tf.READ, tf.ASSIGN, tf.VAR_HANDLE)
    model, _ = strictest_model(load(step(*parts)), after)
    assert model in (Model.IN_ORDER, Model.PRIVATE_CLUSTERS)


def test_the_answer_is_verified():
    assert answer(step("", ADD), LIFT)["report"]["verified"]


def test_a_variable_that_another_op_needs_keeps_its_accesses():
    source = step("", WRITE, '"tf.Inspect"(%v) : (!var) -> ()')
    after, _ = run(source, "guard-shared-writes")
    assert not after.body.find(tf.IF_REGION, tf.VAR_HANDLE)
