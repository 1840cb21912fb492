"""Constants to and from NumPy arrays."""

import random
from types import SimpleNamespace

import numpy as np
import pytest

from partitioner.formats.graphdef.dtypes import DTYPES, ELEMENTS
from partitioner.formats.graphdef.tensors import read_tensor
from partitioner.ir.attributes import Dense
from partitioner.ir.tensors import decode, encode, numpy_dtype
from partitioner.ir.types import STRING, named_type, tensor_type


@pytest.mark.parametrize("number", [number for number, each in DTYPES.items() if each.field])
@pytest.mark.parametrize("shape", [(), (2, 3), (100,), (101,)])
def test_any_bits_are_kept_and_spelled_as_the_reader_spells_them(number, shape):
    element, dtype = ELEMENTS[number], DTYPES[number]
    data = random.Random(number).randbytes(np.empty(shape, numpy_dtype(element)).nbytes)
    data = bytes(each & 1 for each in data) if dtype.name == "bool" else dtype.narrowed(data)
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
