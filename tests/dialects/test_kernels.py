import pytest

from partitioner.ir import Operation, Value
from partitioner.ir.types import named_type, tensor_type
from partitioner.ops.kernels import has_kernel


def op(kind, operands, results):
    def types(names):
        return [tensor_type(named_type(each)) for each in names.split()]

    return Operation(kind, [Value(type, None, 0) for type in types(operands)], types(results))


@pytest.mark.parametrize(
    ("kind", "operands", "results", "tpu", "gpu", "cpu"),
    [
        ("tf.MatMul", "bf16 bf16", "bf16", True, True, True),
        ("tf.AddV2", "complex<f64> complex<f64>", "complex<f64>", False, True, True),
        ("tf.ConcatV2", "f32 f32 f32 i32", "f32", True, True, True),
        ("tf.ConcatV2", "complex<f64> complex<f64> i32", "complex<f64>", False, True, True),
        ("tf.Cast", "f32", "f8E4M3FN", True, True, True),
        ("tf.LogicalNot", "i1", "i1", True, True, True),
        ("tf.Identity", "!tf_type.string", "!tf_type.string", False, False, False),
        ("tf.Identity", "!tf_type.resource", "!tf_type.resource", True, True, True),
        ("tf.Assert", "i1 !tf_type.string", "", True, True, True),
        ("tf.CrossReplicaSum", "f32 i32", "f32", True, False, False),
        ("tf.MatrixLogarithm", "complex<f32>", "complex<f32>", False, False, False),
        ("tf.WhileRegion", "f32", "f32", True, True, True),
        ("tf.MyOwnOp", "f32", "f32", None, None, None),
    ],
)
def test_has_kernel(kind, operands, results, tpu, gpu, cpu):
    found = [has_kernel(op(kind, operands, results), each) for each in ("TPU", "GPU", "CPU")]
    assert found == [tpu, gpu, cpu]
