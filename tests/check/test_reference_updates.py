"""An update of a TF1 reference is ordered against references, and not against the world."""

import pytest

from partitioner.analysis.effects import EffectAnalysis
from tests.support import load


def program(update):
    return f"""
    !t = tensor<f32>
    !r = tensor<!tf_type.f32ref>
    func.func @main(%r: !r, %x: !t) -> !t {{
      %a = "tf.Neg"(%r) {{_tpu_replicate = "c"}} : (!r) -> !t
      %u = "tf.{update}"(%r, %x) : (!r, !t) -> !r
      %b = "tf.Custom"(%a) {{_tpu_replicate = "c"}} : (!t) -> !t
      "tf.TPUReplicateMetadata"() {{_tpu_replicate = "c", num_replicas = 1}} : () -> ()
      return %b : !t
    }}"""


@pytest.mark.parametrize("update", ["Assign", "AssignAdd", "AssignSub"])
def test_an_update_conflicts_with_a_read_but_not_with_an_unknown_op(update):
    module = load(program(update))
    read, write, unknown = map(EffectAnalysis(module).of, module.functions[0].body.ops[:3])
    assert write.conflicts_with(read)
    assert write.conflicts_with(write)
    assert not write.conflicts_with(unknown)
