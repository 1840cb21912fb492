import numpy as np

from tests.with_tensorflow.draw import i32


def reshape(d):
    shape = d.shape(smallest=d.choice([0, 1, 1, 1]))
    wanted = d.sample([*shape, 1], len(shape) + 1)
    if 0 not in shape and d.chance(0.5):
        wanted[d.axis(len(wanted))] = -1
    return {"tensor": d.numbers(shape), "shape": i32(wanted)}


def expand_dims(d):
    shape = d.shape()
    return {"input": d.numbers(shape), "axis": i32(d.axis(len(shape) + 1))}


def squeeze(d):
    shape = [d.choice([1, n]) for n in d.shape()]
    axes = [i - d.choice([0, len(shape)]) for i, n in enumerate(shape) if n == 1 and d.chance(0.6)]
    return {"input": d.numbers(shape), "axis": axes}


def two_shapes(d):
    shape = d.shape(smallest=0)
    left = d.narrowed(shape)
    return {"s0": i32(left), "s1": i32(left if d.chance(0.2) else d.narrowed(shape))}


def concat_offset(d):
    shapes = [i32([2, d.randint(1, 4), 3]) for _ in range(3)]
    return {"concat_dim": i32(d.choice([1, -2])), "shape": shapes}


def counted(d):
    start, step = d.randint(-5, 5), d.choice([-3, -1, 1, 2])
    limit = start + d.randint(0, 9) * np.sign(step)
    return {"start": i32(start), "limit": i32(limit), "delta": i32(step)}


def declared(d):
    shape = d.shape()
    return {"input": d.numbers(shape), "shape": [d.choice([None, n]) for n in shape]}


CASES = {
    "Identity PreventGradient Rank Shape Size Snapshot StopGradient": lambda d: {
        "input": d.numbers(d.shape(smallest=0))
    },
    "IdentityN ShapeN": lambda d: {"input": [d.integers(d.shape()), d.integers(d.shape())]},
    "CheckNumerics": lambda d: {"tensor": d.floats(d.shape()), "message": ""},
    "EnsureShape PlaceholderWithDefault": declared,
    "Empty": lambda d: {"shape": i32(d.shape()), "dtype": "float32"},
    "Fill": lambda d: {"dims": i32(d.shape(smallest=0)), "value": d.numbers([])},
    "LinSpace": lambda d: {"start": d.floats([]), "stop": d.floats([]), "num": d.integers([], 1)},
    "Range": counted,
    "FakeParam": lambda d: {"dtype": "float32", "shape": d.shape()},
    "Reshape": reshape,
    "ExpandDims": expand_dims,
    "Squeeze": squeeze,
    "Bitcast": lambda d: {
        "input": d.integers([*d.shape(), 2]),
        "type": d.choice(["int8", "float32", "int64"]),
    },
    "BroadcastArgs BroadcastGradientArgs": two_shapes,
    "ConcatOffset": concat_offset,
    "InvertPermutation": lambda d: {"x": i32(d.sample(range(4), 4))},
    "ListDiff": lambda d: {"x": d.integers([6]), "y": d.integers([4])},
    "UnravelIndex": lambda d: {"indices": d.integers(d.shape(0, 1), 0), "dims": i32([3, 4])},
}
NO_RULE = {
    "RiscDot": "It belongs to an experiment that no tracer emits.",
    "StackPopV2 StackV2": "What a stack holds is not followed.",
    "TensorListElementShape": "A list may know less of its elements than inference does.",
    "Variable _Arg _XlaAotOnlyVarHandleOp": "Only the graph can declare their types.",
}
