import numpy as np

from tests.with_tensorflow.draw import i32


def resized(shape, axis, size):
    shape = list(shape)
    shape[axis] = size
    return shape


def pack(d):
    shape = d.shape()
    values = [d.integers(shape) for _ in range(d.randint(1, 3))]
    return {"values": values, "axis": d.axis(len(shape) + 1)}


def unpack(d):
    shape = d.shape(1)
    axis = d.axis(len(shape))
    return {"value": d.numbers(shape), "num": shape[axis], "axis": axis}


def concat(key):
    def case(d):
        shape = d.shape(1)
        axis = d.axis(len(shape))
        values = [d.integers(resized(shape, axis, d.randint(0, 3))) for _ in range(3)]
        return {"values": values, key: i32(axis)}

    return case


def split(d):
    shape, count = d.shape(1), d.randint(1, 3)
    axis = d.axis(len(shape))
    value = d.numbers(resized(shape, axis, count * shape[axis]))
    return {"axis": i32(axis), "value": value, "num_split": count}


def split_v(d):
    shape, sizes = d.shape(1), d.shape(1, smallest=0)
    axis = d.axis(len(shape))
    value = d.numbers(resized(shape, axis, sum(sizes)))
    if len(sizes) > 1 and d.chance(0.5):
        sizes[0] = -1
    return {"value": value, "size_splits": i32(sizes), "axis": i32(axis), "num_split": len(sizes)}


def tile(d):
    shape = d.shape()
    return {"input": d.numbers(shape), "multiples": d.integers([len(shape)], 0, 3)}


def broadcast_to(d):
    shape = d.shape()
    return {"input": d.numbers(d.narrowed(shape)), "shape": i32(shape)}


def transpose(d):
    shape = d.shape()
    return {"x": d.numbers(shape), "perm": i32(d.sample(range(len(shape)), len(shape)))}


def pad(**more):
    def case(d):
        shape = d.shape(1, d.choice([1, 3]), smallest=3)
        return {"input": d.integers(shape), "paddings": d.integers([len(shape), 2], 0, 1), **more}

    return case


def space_batch(margins, block):
    def case(d):
        data = d.floats([4, 2 * d.randint(2, 3), 2 * d.randint(2, 3), d.randint(1, 2)])
        return {"input": data, margins: i32([[1, 1], [0, d.choice([0, 2])]]), **block}

    return case


def reverse_sequence(d):
    shape = d.shape(2)
    lengths = d.integers(shape[:1], 0, shape[1])
    return {"input": d.floats(shape), "seq_lengths": lengths, "seq_dim": 1}


def sliced(d):
    shape = d.shape()
    starts = [d.randint(0, n) for n in shape]
    sizes = [d.randint(-1, n - start) for n, start in zip(shape, starts, strict=True)]
    return {"input": d.numbers(shape), "begin": i32(starts), "size": i32(sizes)}


def strided_slice(d):
    """Indexes as Python does. With an ellipsis, any size may meet any index."""
    shape, kinds = d.shape(1, smallest=2), []
    for _ in range(d.randint(1, len(shape))):
        kinds += d.choice([["range"], ["range"], ["shrink_axis"], ["new_axis", "range"]])
    if d.chance(0.4):
        kinds.insert(d.randint(0, len(kinds)), "ellipsis")
    masks = dict.fromkeys(["begin", "end", "ellipsis", "new_axis", "shrink_axis"], 0)
    rows = []
    for i, kind in enumerate(kinds):
        is_range, index = kind == "range", d.axis(2)
        bounds = [d.axis(6), d.axis(6), d.choice([1, 1, 2, -1, -2])]
        rows.append(bounds if is_range else [index, index + 1, 1])
        for mask in d.sample(["begin", "end"], d.randint(0, 2)) if is_range else [kind]:
            masks[mask] |= 1 << i
    operands = dict(zip(["begin", "end", "strides"], i32(rows).T, strict=True))
    return {"input": d.numbers(shape), **operands, **{f"{k}_mask": v for k, v in masks.items()}}


FIRST_ROW = {"begin": i32([0]), "end": i32([1]), "strides": i32([1])}


def slice_gradient(d):
    shape = d.shape(1)
    return {"shape": i32(shape), "dy": d.floats([1, *shape[1:]]), **FIRST_ROW}


def slice_update(d):
    data = d.floats(d.shape(1))
    return {"input": data, "value": data[:1], **FIRST_ROW}


def inplace(d):
    data = d.floats(d.shape(1))
    return {"x": data, "i": i32([0]), "v": data[:1]}


CASES = {
    "Pack": pack,
    "Unpack": unpack,
    "Concat": concat("concat_dim"),
    "ConcatV2": concat("axis"),
    "Split": split,
    "SplitV": split_v,
    "Tile": tile,
    "BroadcastTo": broadcast_to,
    "ConjugateTranspose Transpose": transpose,
    "Pad": pad(),
    "PadV2": pad(constant_values=i32(7)),
    "MirrorPad MirrorPadGrad": pad(mode="SYMMETRIC"),
    "Reverse": lambda d: {"tensor": d.floats(d.shape(2, 2)), "dims": np.array([True, False])},
    "ReverseV2": lambda d: {"tensor": d.numbers(d.shape(2)), "axis": i32([d.axis(2)])},
    "ReverseSequence": reverse_sequence,
    "Roll": lambda d: {"input": d.floats(d.shape(1)), "shift": d.integers([]), "axis": i32(0)},
    "BatchToSpace": space_batch("crops", {"block_size": 2}),
    "BatchToSpaceND": space_batch("crops", {"block_shape": i32([2, 2])}),
    "SpaceToBatch": space_batch("paddings", {"block_size": 2}),
    "SpaceToBatchND": space_batch("paddings", {"block_shape": i32([2, 2])}),
    "DepthToSpace SpaceToDepth": lambda d: {
        "input": d.floats([2, 2 * d.randint(1, 3), 2, 4 * d.randint(1, 2)]),
        "block_size": 2,
    },
    "Slice": sliced,
    "StridedSlice": strided_slice,
    "StridedSliceGrad": slice_gradient,
    "TensorStridedSliceUpdate": slice_update,
    "InplaceAdd InplaceSub InplaceUpdate": inplace,
}
SAYS_LESS = {
    "BatchToSpaceND SpaceToBatchND": "It needs the whole block.",
    "SplitV": "It needs the axis.",
}
