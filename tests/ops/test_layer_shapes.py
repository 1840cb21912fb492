import pytest

from partitioner.inference.transfer import evaluate
from partitioner.ir import attrs_of
from partitioner.ir.attributes import Shape
from partitioner.ir.types import F32, I32, handle_type, tensor_type
from partitioner.ops.shaping import Site

SAME = {"strides": (1, 2, 2, 1), "padding": "SAME"}
VALID = {"strides": (1, 2, 2, 1), "padding": "VALID"}


def outcome(name, operands, attrs, results=1):
    """An operand is a shape, or a list of known integers."""
    known = [tuple(each) if isinstance(each, list) else None for each in operands]
    types = [
        tensor_type(I32, [len(each)]) if isinstance(each, list) else tensor_type(F32, each)
        for each in operands
    ]
    return evaluate(Site(f"tf.{name}", attrs_of(attrs), types, known, [tensor_type(F32)] * results))


@pytest.mark.parametrize(
    ("name", "operands", "attrs", "expected"),
    [
        ("MatMul", [(3, -1), None], {"transpose_a": True}, [(-1, -1)]),
        ("BatchMatMulV2", [(5, 1, 2, 3), (4, 3, 7)], {}, [(5, 4, 2, 7)]),
        ("Einsum", [(8, 2, 3), (3, 4)], {"equation": "...b,bc->...c"}, [(8, 2, 4)]),
        ("Einsum", [(1, 3), (-1, 3)], {"equation": "ab,ab->a"}, [(-1,)]),
        ("Conv2D", [(-1, 9, 8, 6), (3, 3, 3, 4)], SAME, [(-1, 5, 4, 4)]),
        ("Conv2D", [(1, 9, -1, 3), (3, 3, 3, 4)], VALID, [(1, 4, -1, 4)]),
        ("Conv2DBackpropInput", [[9, 8], (3, 3, 6, 4), (2, 5, 4, 4)], SAME, [(2, 9, 8, 6)]),
        ("MaxPool", [(1, 2, 2, 3)], {**VALID, "ksize": (1, 3, 3, 1)}, [(1, -1, -1, 3)]),
        ("BiasAdd", [(2, -1, 5), (7,)], {"data_format": "NCHW"}, [(2, 7, 5)]),
        ("RandomUniform", [[None, 16]], {}, [(-1, 16)]),
        ("RFFT", [(2, 400), [512]], {}, [(2, 257)]),
        ("Qr", [(2, 5, 3)], {}, [(2, 5, 3), (2, 3, 3)]),
        ("ResizeBilinear", [(2, 5, 5, 3), [10, None]], {}, [(2, 10, -1, 3)]),
        ("TPUReplicatedInput", [(4, 8), (3, 8)], {}, [(-1, 8)]),
        ("TPUReplicatedInput", [(4, 8), None], {}, [None]),
        ("TPUPartitionedOutputV2", [(5, 8)], {"partition_dims": (2, 1)}, [(-1, 8)] * 2),
        ("XlaSetDynamicDimensionSize", [(4, 8), [0], [4]], {}, [(-1, 8)]),
        ("XlaSetDynamicDimensionSize", [(4, 8), (), [4]], {}, [(-1, -1)]),
        ("XlaSpmdFullToShardShape", [(5, 8)], {"manual_sharding": "{devices=[2,1]0,1}"}, [(3, 8)]),
        ("XlaCallModule", [], {"Sout": (Shape((2,)), Shape(None))}, [(2,), None]),
        ("OptionalGetValue", [()], {"output_shapes": (Shape((-1, 3)),)}, [(-1, 3)]),
        ("InfeedDequeue", [], {"shape": Shape(())}, [()]),
        ("InfeedDequeue", [], {}, [None]),
        ("LookupTableFindV2", [(), (8,), ()], {}, [(8,)]),
        ("LookupTableFindV2", [(), (8, 2), ()], {}, [None]),
        ("XlaSparseCoreSgd", [(4,), (4, 8), (), (64, 8)], {}, [(64, 8)]),
    ],
)
def test_shapes(name, operands, attrs, expected):
    found = outcome(name, operands, attrs, len(expected))
    assert ([type.shape for type, _ in found.facts], found.mismatch) == (expected, "")


@pytest.mark.parametrize(
    ("name", "operands", "attrs", "message"),
    [
        ("MatMul", [(2, 3), (4, 5)], {}, "multiplies [2, 3] by [4, 5]: 3 columns against 4 rows"),
        ("Conv2D", [(1, 9, 9, 4), (3, 3, 3, 8)], SAME, "which takes 3 channels"),
        ("Conv2D", [(1, 2, 9, 3), (7, 7, 3, 8)], VALID, "a window of 7 along dimension 1"),
        ("BiasAdd", [(2, 3), (4,)], {}, "has 4 values for the 3 channels of [2, 3]"),
        ("Einsum", [(2, 3), (4,)], {"equation": "ab,b->a"}, "has 3 and 4 for 'b'"),
        ("Cholesky", [(2, 3)], {}, "needs square matrices and has [2, 3]"),
    ],
)
def test_an_op_that_cannot_run_says_why(name, operands, attrs, message):
    assert message in outcome(name, operands, attrs).mismatch


def test_a_replicated_input_keeps_only_the_values_that_replicas_share():
    types = [tensor_type(I32, [2])] * 2
    site = Site("tf.TPUReplicatedInput", attrs_of({}), types, [(4, 8), (3, 8)], [tensor_type(I32)])
    assert evaluate(site).facts == [(types[0], (None, 8))]


def handle(*shapes):
    return tensor_type(handle_type("resource", [tensor_type(F32, each) for each in shapes]), ())


@pytest.mark.parametrize(
    ("name", "operands", "attrs", "expected"),
    [
        ("TPUReplicatedInput", [handle((4, 8)), handle((2, 8))], {}, handle((-1, 8))),
        ("TPUReplicatedInput", [handle((4, 8)), handle()], {}, handle()),
        ("TPUPartitionedInputV2", [handle((4, 8))], {"partition_dims": (1, 2)}, handle((4, 16))),
        ("TPUPartitionedInputV2", [handle((4, 8))] * 2, {"partition_dims": ()}, handle((4, 8))),
        ("TPUPartitionedInput", [handle((4, 8))] * 2, {"partition_dim": 0}, handle((8, 8))),
    ],
)
def test_markers_pass_on_what_handles_hold(name, operands, attrs, expected):
    declared = [tensor_type(handle_type("resource"))]
    site = Site(f"tf.{name}", attrs_of(attrs), operands, [None] * len(operands), declared)
    assert evaluate(site).facts == [(expected, None)]
