"""Constants whose elements are narrower than a byte. The values are those that TensorFlow reads."""

import random

import pytest

from tests.formats.graphdefs import as_mlir, exported


def returning(literal, type):
    constant = f'"tf.Const"() {{value = dense<{literal}> : {type}}} : () -> {type}'
    return f"func.func @main() -> {type} {{\n%c = {constant}\nreturn %c : {type}\n}}"


def written(literal, type):
    graph = exported(returning(literal, type), "flatten")
    (tensor,) = [each.attr["value"].tensor for each in graph.node if each.op == "Const"]
    return tensor, as_mlir(graph.SerializeToString())


@pytest.mark.parametrize("size", [9, 16, 101, 104])
def test_booleans_packed_as_bits_get_a_byte_each(size):
    bits = random.Random(size).getrandbits(size)
    literal = f'"0x{bits.to_bytes((size + 7) // 8, "little").hex()}"'
    wanted, type = bytes(bits >> each & 1 for each in range(size)), f"tensor<{size}xi1>"
    assert f'dense<"0x{wanted.hex()}">' in as_mlir(returning(literal, type))
    assert written(literal, type)[0].tensor_content == wanted


@pytest.mark.parametrize("size", [3, 104])
@pytest.mark.parametrize(("byte", "value"), [("00", False), ("01", True), ("FF", True)])
def test_one_byte_is_the_value_of_all_booleans(size, byte, value):
    assert list(written(f'"0x{byte}"', f"tensor<{size}xi1>")[0].bool_val) == [value]


def test_any_byte_but_zero_is_true():
    assert written('"0xFF0002"', "tensor<3xi1>")[0].tensor_content == b"\1\0\1"


@pytest.mark.parametrize(
    ("literal", "dtype", "content", "read"),
    [
        ("[1, -2, -8]", "i4", "010e08", "[1, -2, -8]"),
        ("[1, 15, 7]", "i4", "010f07", "[1, -1, 7]"),
        ('"0x01FEF8"', "i4", "010e08", "[1, -2, -8]"),
        ("[0, 15, 8]", "ui4", "000f08", "[0, 15, 8]"),
        ("[1, -2, -1]", "i2", "010203", "[1, -2, -1]"),
        ("[1, 2, 3]", "ui2", "010203", "[1, 2, 3]"),
    ],
)
def test_a_narrow_integer_takes_a_byte(literal, dtype, content, read):
    tensor, text = written(literal, f"tensor<3x{dtype}>")
    assert tensor.tensor_content.hex() == content
    assert f"dense<{read}> : tensor<3x{dtype}>" in text


@pytest.mark.parametrize(("value", "dtype"), [(-8, "i4"), (15, "ui4"), (-2, "i2"), (3, "ui2")])
def test_one_narrow_integer_keeps_its_sign(value, dtype):
    tensor, text = written(value, f"tensor<3x{dtype}>")
    assert list(tensor.int_val) == [value]
    assert f"dense<{value}> : tensor<3x{dtype}>" in text
