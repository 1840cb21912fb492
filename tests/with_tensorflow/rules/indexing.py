import numpy as np

from tests.with_tensorflow.draw import i32


def gather(d):
    shape = d.shape(1)
    return {"params": d.numbers(shape), "indices": d.integers(d.shape(0, 2), 0, shape[0] - 1)}


def gather_v2(d):
    shape = d.shape(1)
    axis = d.axis(len(shape))
    batch = d.randint(0, axis % len(shape))
    indices = d.integers(shape[:batch] + d.shape(0, 2), 0, shape[axis] - 1)
    return {"params": d.numbers(shape), "indices": indices, "axis": i32(axis), "batch_dims": batch}


def nd(*keys):
    def case(d):
        outer, indexed, inner = d.shape(1, 2), d.shape(1, 2), d.shape(0, 1)
        operands = {
            "indices": d.integers([*outer, len(indexed)], 0, 0),
            "updates": d.floats(outer + inner),
            "shape": i32(indexed + inner),
            **dict.fromkeys(["params", "tensor"], d.floats(indexed + inner)),
        }
        return {key: operands[key] for key in ("indices", *keys)}

    return case


def stitch(d):
    row, order = d.shape(0, 1), d.sample(range(5), 5)
    indices = [i32(order[0]), i32(order[1:3]), i32([order[3:]])]
    return {"indices": indices, "data": [d.integers([*each.shape, *row]) for each in indices]}


def partition(d):
    shape = d.shape(1)
    partitions = d.integers(shape[: d.randint(0, len(shape))], 0, 1)
    return {"data": d.floats(shape), "partitions": partitions, "num_partitions": 2}


def segments(*more):
    def case(d):
        shape = d.shape(1)
        ids = np.sort(d.integers(shape[:1], 0, 2))
        operands = {"num_segments": d.integers([], 3), "indices": np.zeros_like(ids)}
        return {"data": d.floats(shape), "segment_ids": ids, **{k: operands[k] for k in more}}

    return case


def one_hot(d):
    shape = d.shape()
    values = {"on_value": d.floats([]), "off_value": d.floats([])}
    axis = d.randint(-1, len(shape))
    return {"indices": d.integers(shape), "depth": d.integers([], 0), "axis": axis, **values}


def bincount(key, most):
    return lambda d: {
        key: d.integers(d.shape(1, most), 0),
        "size": d.integers([], 1),
        "weights": d.floats([0]),
    }


CASES = {
    "Gather": gather,
    "GatherV2": gather_v2,
    "GatherNd": nd("params"),
    "ScatterNd": nd("updates", "shape"),
    "TensorScatterAdd TensorScatterMax TensorScatterMin TensorScatterSub TensorScatterUpdate": nd(
        "tensor", "updates"
    ),
    "SparseToDense": lambda d: {
        "sparse_indices": i32([[0, 0]]),
        "output_shape": i32(d.shape(2, 2)),
        "sparse_values": d.floats([1]),
        "default_value": d.floats([]),
    },
    "DynamicStitch ParallelDynamicStitch": stitch,
    "DynamicPartition": partition,
    "SegmentMax SegmentMean SegmentMin SegmentProd SegmentSum": segments(),
    "SegmentMaxV2 SegmentMinV2 SegmentProdV2 SegmentSumV2 UnsortedSegmentMax UnsortedSegmentMin"
    " UnsortedSegmentProd UnsortedSegmentSum": segments("num_segments"),
    "SparseSegmentMean SparseSegmentSqrtN SparseSegmentSum": segments("indices"),
    "SparseSegmentMeanWithNumSegments SparseSegmentSqrtNWithNumSegments"
    " SparseSegmentSumWithNumSegments": segments("indices", "num_segments"),
    "SparseSegmentMeanGrad SparseSegmentSqrtNGrad SparseSegmentSumGrad": lambda d: {
        "grad": d.floats(d.shape(1)),
        "indices": i32([0]),
        "segment_ids": i32([0]),
        "output_dim0": d.integers([], 1),
    },
    "OneHot": one_hot,
    "Bincount": bincount("arr", 2),
    "DenseBincount": bincount("input", 2),
    "LowerBound UpperBound": lambda d: {
        "sorted_inputs": np.sort(d.floats([2, 3])),
        "values": d.floats([2, d.randint(1, 4)]),
    },
    "Unique UniqueWithCounts": lambda d: {"x": d.integers(d.shape(1, 1))},
    "UniqueV2 UniqueWithCountsV2": lambda d: {
        "x": d.integers(d.shape(2)),
        "axis": i32([d.axis(2)]),
    },
    "Where": lambda d: {"condition": d.booleans(d.shape(1))},
}
NO_CPU_KERNEL = {"SegmentMaxV2 SegmentMinV2 SegmentProdV2 SegmentSumV2": "Only XLA has them."}
