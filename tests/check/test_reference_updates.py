"""An update of a TF1 reference is ordered against references, and not against the world."""

import pytest

from partitioner.analysis.effects import EffectAnalysis
from partitioner.driver import check
from tests.support import answer, as_bytes, kinds, load, run

UPDATES = {
    "Assign": "(%r, %x) : (!r, !t) -> !r",
    "AssignAdd": "(%r, %x) : (!r, !t) -> !r",
    "AssignSub": "(%r, %x) : (!r, !t) -> !r",
    "ApplyGradientDescent": "(%r, %x, %x) : (!r, !t, !t) -> !r",
    "SparseApplyAdagrad": "(%r, %r, %x, %x, %i) : (!r, !r, !t, !t, !i) -> !r",
    "ScatterNdMax": "(%r, %i, %x) : (!r, !i, !t) -> !r",
    "CountUpTo": "(%n) {limit = 3} : (!n) -> !i",
}


def program(update, order=("read", "update", "unknown")):
    steps = {
        "read": '%a = "tf.Neg"(%r) {_tpu_replicate = "c"} : (!r) -> !t',
        "update": f'%u = "tf.{update}"{UPDATES[update]}',
        "unknown": '%b = "tf.Custom"(%a) {_tpu_replicate = "c"} : (!t) -> !t',
    }
    return f"""
    !t = tensor<*xf32>
    !i = tensor<*xi32>
    !r = tensor<*x!tf_type.f32ref>
    !n = tensor<*x!tf_type.int32ref>
    func.func @main(%r: !r, %n: !n, %x: !t, %i: !i) -> !t {{
      {" ".join(steps[each] for each in order)}
      "tf.TPUReplicateMetadata"() {{_tpu_replicate = "c", num_replicas = 1}} : () -> ()
      return %b : !t
    }}""".encode()


@pytest.mark.parametrize("update", UPDATES)
def test_an_update_conflicts_with_a_read_but_not_with_an_unknown_op(update):
    module = load(program(update))
    read, write, unknown = map(EffectAnalysis(module).of, module.functions[0].body.ops[:3])
    assert write.conflicts_with(read)
    assert write.conflicts_with(write)
    assert not write.conflicts_with(unknown)


@pytest.mark.parametrize("update", UPDATES)
def test_a_host_update_among_the_ops_of_a_cluster_goes_behind_it(update):
    module, _ = run(program(update), "partition")
    listed = kinds(module.functions[0].body)
    assert listed.index("tf_device.cluster") < listed.index(f"tf.{update}")
    assert check(program(update), as_bytes(answer(program(update))["graph"])).outcome == "same"


@pytest.mark.parametrize("update", ["AssignAdd", "ApplyGradientDescent"])
def test_the_check_lets_an_update_pass_an_unknown_op_but_not_a_read(update):
    def outcome(*order):
        return check(program(update), program(update, order)).outcome

    assert outcome("read", "unknown", "update") == "same"
    assert outcome("update", "read", "unknown") == "differs"
