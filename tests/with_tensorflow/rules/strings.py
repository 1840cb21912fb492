import numpy as np

from tests.with_tensorflow.cases import Cases, ones, sizes
from tests.with_tensorflow.draw import i32

CASES = Cases()
SAYS_LESS = {"ParseExampleV2": "the rule does not count the row splits of ragged features"}


def texts(*shape, text=b"1"):
    return np.full(shape, text, object)


@CASES.of("StringLength StringLower StringSplit StringSplitV2 StringToNumber DecodeRaw")
def strings(d, op):
    if "Split" in op:
        return [texts(d.randint(1, 3), text=b"a b"), texts(text=b" ")], {}
    return [texts(*sizes(d, d.randint(0, 2)))], {"out_type": np.uint8} if "Raw" in op else {}


@CASES.of("StringJoin")
def join(d, op):
    shape = sizes(d, 2)
    return [[texts(*d.choice([shape, []])) for _ in range(3)]], {}


@CASES.of("ReduceJoin")
def reduce_join(d, op):
    axes = d.sample([0, 1, -1], d.randint(0, 3))
    return [texts(*sizes(d, 3)), i32(axes)], {"keep_dims": d.chance(0.5)}


@CASES.of("ParseExampleV2")
def parse_example(d, op):
    shape, key = sizes(d, d.randint(0, 2)), texts(1)
    records = texts(*sizes(d, d.randint(0, 1)), text=b"")
    attrs = {"num_sparse": 1, "sparse_types": [np.int64], "dense_shapes": [shape]}
    attrs |= {"ragged_value_types": [np.int64], "ragged_split_types": [np.int64]}
    return [records, texts(0), key, key + b"2", key + b"3", [ones(*shape)]], attrs
