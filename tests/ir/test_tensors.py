"""Constants to and from NumPy arrays."""

import random
import subprocess
import sys
import weakref
from types import SimpleNamespace

import numpy as np
import pytest

from partitioner.formats.graphdef.dtypes import DTYPES, ELEMENTS
from partitioner.formats.graphdef.tensors import read_tensor
from partitioner.ir.attributes import Dense
from partitioner.ir.literals import booleans_of, dense, integers_of, value_key
from partitioner.ir.packing import canonical
from partitioner.ir.tensors import decode, encode, numpy_dtype
from partitioner.ir.types import STRING, named_type, tensor_type


@pytest.mark.parametrize("number", [number for number, each in DTYPES.items() if each.field])
@pytest.mark.parametrize("shape", [(), (2, 3), (100,), (101,)])
def test_any_bits_are_kept_and_spelled_as_the_reader_spells_them(number, shape):
    element = ELEMENTS[number]
    data = random.Random(number).randbytes(np.empty(shape, numpy_dtype(element)).nbytes)
    data = canonical(data, element.dtype)
    dims = SimpleNamespace(unknown_rank=False, dim=[SimpleNamespace(size=n) for n in shape])
    constant = read_tensor(SimpleNamespace(dtype=number, tensor_shape=dims, tensor_content=data))
    array = decode(constant)
    assert (array.shape, array.tobytes(), array.flags.writeable) == (shape, data, False)
    assert encode(array, element) == constant


def test_a_splat_is_never_expanded():
    element = named_type("f32")
    constant = Dense("1.5", tensor_type(element, (10**6, 10**6)))
    assert decode(constant)[7, 9] == 1.5
    assert encode(decode(constant), element) == constant


@pytest.mark.parametrize("items", [[], [b"a\0"], [b'"\\', b"\xff\n", b""]])
def test_strings_keep_their_bytes(items):
    assert decode(encode(np.array(items, object), STRING)).tolist() == items


def test_four_bit_floats():
    constant = encode(np.array([0.5, -6.0]), named_type("f4E2M1FN"))
    assert decode(constant).astype(float).tolist() == [0.5, -6.0]


@pytest.mark.parametrize("number", [number for number, each in DTYPES.items() if each.field])
@pytest.mark.parametrize("shape", [(), (0, 2), (1,), (2, 3), (400,)])
def test_dense_rounds_and_spells_as_encode_does(number, shape):
    element, rng = ELEMENTS[number], np.random.default_rng(number)
    if element.is_integer or element.dtype == "i1":
        drawn = rng.integers(-200, 200, shape)
    else:
        special = [0.0, -0.0, 1.00390625, 1.01171875, np.inf, np.nan, 3.4e38, -1e39]
        drawn = rng.choice(
            [*special, *rng.normal(size=50) * 10.0 ** rng.integers(-9, 9, 50)], shape
        )
    for array in (np.array(drawn), np.full(shape, 3)):
        with np.errstate(over="ignore"):
            assert dense(array.tolist(), tensor_type(element, shape)) == encode(array, element)


@pytest.mark.parametrize(
    ("dtype", "spellings"),
    [
        ("bf16", ["0.1", "[1.000980e-01, 0.1]", "0x3DCD", '"0xCD3DCD3D"']),
        ("i8", ["255", "[- 1, -1]", '"0xFF"']),
        ("i1", ["true", "[1, true]", '"0xFF"']),
        ("complex<f32>", ["(1.0, 0.0)", '"0x0000803F00000000"']),
    ],
)
def test_all_spellings_of_a_value_have_one_key(dtype, spellings):
    type = tensor_type(named_type(dtype), (2,))
    (key,) = {value_key(Dense(each, type)) for each in spellings}
    assert key != value_key(dense(0, type))


def test_small_constants_are_read_in_any_spelling():
    def pair(literal, dtype):
        return Dense(literal, tensor_type(named_type(dtype), (2,)))

    assert integers_of(pair("[- 3, 0x10]", "i32")) == [-3, 16]
    assert integers_of(pair('"0x0F07"', "i4")) == [-1, 7]
    assert booleans_of(pair("[1, false]", "i1")) == booleans_of(pair('"0x0100"', "i1")) == [1, 0]


def test_a_decoded_array_lives_only_as_long_as_its_constant():
    constant = encode(np.arange(1000), named_type("i32"))
    array = weakref.ref(decode(constant))
    assert array() is decode(constant)
    del constant
    assert array() is None


def test_common_dtypes_are_packed_without_numpy():
    program = """
import sys
from partitioner.ir.literals import bytes_of, dense
from partitioner.ir.types import named_type, tensor_type
for dtype in ("i1", "i4", "ui64", "f16", "bf16", "f32", "complex<f64>"):
    assert bytes_of(dense([0, 1], tensor_type(named_type(dtype), (2,))))
assert not any(name.startswith("numpy.") for name in sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
