import gc

from partitioner.ir import Block, Operation, Value
from partitioner.ir.teardown import unlink
from tests.support import answer, load

SOURCE = """
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %c = "tf_device.cluster"() ({
    %a = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
    %b = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
    %s = "tf.AddV2"(%a, %b) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    tf_device.return %s : tensor<f32>
  }) : () -> tensor<f32>
  return %c : tensor<f32>
}"""


def ir_objects(known=()):
    kinds = (Operation, Block, Value)
    return [
        each for each in gc.get_objects() if issubclass(type(each), kinds) and each not in known
    ]


def test_unlinked_ir_is_freed_without_the_collector():
    known = set(ir_objects())
    gc.disable()
    try:
        load(SOURCE)
        assert ir_objects(known)
        unlink(ir_objects(known))
        assert not ir_objects(known)
    finally:
        gc.enable()


def test_no_ir_outlives_a_request():
    """A worker unlinks all the IR that it finds once it has answered."""
    known = set(ir_objects())
    answer(SOURCE, "simplify")
    gc.collect()
    assert not ir_objects(known)
