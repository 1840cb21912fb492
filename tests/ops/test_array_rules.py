"""Shape rules and fold rules of array ops, on the cases that random operands seldom reach."""

import numpy as np
import pytest

from partitioner.inference.transfer import evaluate
from partitioner.ir import attrs_of
from partitioner.ir.literals import dense
from partitioner.ir.types import F32, I1, I32, tensor_type
from partitioner.ops import record_of
from partitioner.ops.shaping import Site


def data(*shape):
    return tensor_type(F32, shape), None


def vector(*values):
    return tensor_type(I32, [len(values)]), values


def scalar(value):
    return tensor_type(I32, []), None if value is None else (value,)


def infer(name, operands, result=I32, count=1, **attrs):
    types, known = [each[0] for each in operands], [each[1] for each in operands]
    return evaluate(
        Site(f"tf.{name}", attrs_of(attrs), types, known, [tensor_type(result)] * count)
    )


def fold(name, *arrays, result=F32):
    types = [tensor_type(F32 if each.dtype.kind == "f" else I32, each.shape) for each in arrays]
    site = Site(f"tf.{name}", attrs_of({}), types, [None] * len(types), [tensor_type(result)])
    return record_of(site.kind).fold(site, arrays)


@pytest.mark.parametrize(
    ("name", "operands", "values"),
    [
        ("Shape", [data(-1, 3)], (None, 3)),
        ("Pack", [scalar(None), scalar(16)], (None, 16)),
        ("ConcatV2", [vector(None, 2), vector(3), scalar(0)], (None, 2, 3)),
        ("GatherV2", [vector(None, 2, 3), vector(2, 0), scalar(0)], (3, None)),
        ("StridedSlice", [vector(None, 2, 3), vector(1), vector(9), vector(1)], (2, 3)),
        ("FloorDiv", [vector(None, -7, 1), vector(2, 2, 0)], (None, -4, None)),
        ("Maximum", [vector(None, 0), scalar(1)], (None, 1)),
        ("Mul", [vector(None, 1 << 30, 2), vector(0, 4, 4)], (0, None, 8)),
        ("Prod", [vector(2, 3), scalar(0)], (6,)),
        ("Prod", [vector(), scalar(0)], (1,)),
        ("Prod", [vector(None, 3), scalar(0)], None),
        ("Range", [scalar(0), scalar(1 << 30), scalar(1)], None),
    ],
)
def test_values_flow_through_partly_known_arithmetic(name, operands, values):
    assert infer(name, operands).facts[0][1] == values


def test_one_false_element_decides_all():
    operands = [(tensor_type(I1, [2]), (None, 0)), scalar(0)]
    assert infer("All", operands, I1).facts == [(tensor_type(I1, []), (0,))]


def test_a_boolean_constant_is_known():
    value = dense([True, False], tensor_type(I1, [2]))
    assert infer("Const", [], I1, value=value).facts[0][1] == (1, 0)


@pytest.mark.parametrize(("limit", "size"), [(7.0, 4), (7.5, -1), (-0.0, -1), (1e9, -1)])
def test_a_range_of_floats_has_a_size_if_its_bounds_are_small_whole_numbers(limit, size):
    constants = [dense(each, tensor_type(F32, [])) for each in (0.0, limit)]
    bounds = [infer("Const", [], F32, value=each).facts[0] for each in constants]
    step = infer("Cast", [scalar(2)], F32).facts[0]
    assert infer("Range", [*bounds, step], F32).facts == [(tensor_type(F32, [size]), None)]


def test_floats_are_not_divided_as_integers():
    seven, two = (infer("Cast", [scalar(each)], F32).facts[0] for each in (7, 2))
    assert infer("Div", [seven, two], F32).facts == [(tensor_type(F32, []), None)]


def test_a_bias_is_reduced_over_a_batch_of_any_size():
    facts = infer("BroadcastGradientArgs", [vector(None, 16), vector(16)], count=2).facts
    assert facts == [(tensor_type(I32, [-1]), None), (tensor_type(I32, [1]), (0,))]


@pytest.mark.parametrize(
    ("name", "operands", "shape"),
    [
        ("Reshape", [data(-1, 4, 5), vector(None, -1)], (-1, -1)),
        ("Reshape", [data(2, 4, 5), vector(None, 10)], (4, 10)),
        ("Reshape", [data(0, 4), vector(0, -1)], (0, -1)),
        ("Squeeze", [data(-1, 1)], None),
        ("AddV2", [data(-1, 1), data(1, -1)], (-1, -1)),
        ("TopKV2", [data(-1, 9), scalar(3)], (-1, 3)),
        ("KthOrderStatistic", [data(4, 9)], (4,)),
        ("MakeUnique", [data(4, 9)], (4, 9)),
        ("MatrixDiagPart", [data(2, -1, 3)], (2, -1)),
    ],
)
def test_a_shape_says_only_what_holds_on_every_run(name, operands, shape):
    assert infer(name, operands, F32).facts[0][0].shape == shape


@pytest.mark.parametrize(
    ("name", "operands", "message"),
    [
        ("Reshape", [data(2, 3), vector(-1, 4)], "cannot reshape [2, 3] to [?, 4]"),
        ("AddV2", [data(2), data(3)], "cannot broadcast [2] with [3]"),
        ("ConcatV2", [data(2, 3), data(2, 4), scalar(0)], "cannot join [2, 3] and [2, 4]"),
        ("Slice", [data(4), vector(3), vector(2)], "slices outside axis 0 of [4]"),
    ],
)
def test_an_op_that_cannot_run_is_reported(name, operands, message):
    assert message in infer(name, operands, F32).mismatch


def test_exact_arithmetic_is_folded():
    assert fold("Mul", np.float32([1.5, -0.0]), np.float32([2])).tobytes() == (
        np.float32([3, -0.0]).tobytes()
    )


@pytest.mark.parametrize(
    ("name", "arrays", "result"),
    [
        ("Mul", [np.float32([1e-30]), np.float32([1e-10])], F32),
        ("Sub", [np.float32([np.inf]), np.float32([np.inf])], F32),
        ("Neg", [np.float32([1e-40])], F32),
        ("Sum", [np.float32([1, 2]), np.int32([0])], F32),
        ("Cast", [np.int32([(1 << 24) + 1])], F32),
        ("Cast", [np.float32([3e9])], I32),
        ("AddV2", [np.int32([1 << 30]), np.int32([1 << 30])], I32),
        ("FloorMod", [np.int32([1]), np.int32([0])], I32),
        ("GatherV2", [np.float32([1, 2]), np.int32([2]), np.array(0, np.int32)], F32),
        ("Tile", [np.float32([1]), np.int32([1 << 30])], F32),
    ],
)
def test_what_devices_may_disagree_on_or_is_large_is_not_folded(name, arrays, result):
    assert fold(name, *arrays, result=result) is None
