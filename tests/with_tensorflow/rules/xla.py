import numpy as np

from partitioner.dialects.protos import message_class
from tests.with_tensorflow.cases import Cases, ones, sizes
from tests.with_tensorflow.draw import i32

CASES = Cases()
SAYS_LESS = {"TPUPartitionedInput TPUPartitionedInputV2": "keeps what is known of every tile"}
ONLY_XLA = {
    "XlaBroadcastHelper XlaConv XlaConvV2 XlaDot XlaDotV2 XlaDynamicSlice XlaDynamicUpdateSlice"
    " XlaGather XlaKeyValueSort XlaPad XlaRngBitGenerator"
    " XlaConcatND XlaSplitND": "has no host kernel"
}
NO_CPU_KERNEL = {
    "AllToAll CollectivePermute CrossReplicaSum XlaAllReduce XlaReduceScatter": "needs replicas",
    "TPUPartitionedInput TPUPartitionedInputV2 TPUPartitionedOutput TPUPartitionedOutputV2": (
        "only marks a cluster's boundary"
    ),
}
NO_RULE = {
    "RecvTPUEmbeddingActivations": "its shapes are in the engine's serialized configuration",
    "XlaIf XlaWhile SymbolicGradient": "its shapes come from a function that is not followed",
    "XlaDequantize": "TensorFlow defines no shape for it either",
    "UniformQuantizedConvolution": "its layout is in a message whose schema is not shipped",
    "LookupTableFind": "only the table knows the shapes of its keys and values",
}


def dimension_numbers(instruction, **fields):
    return message_class(f"xla.{instruction}DimensionNumbers")(**fields).SerializeToString()


@CASES.of("XlaDot XlaDotV2")
def xla_dot(d, op):
    batch, rows, inner, columns = sizes(d, 4)
    numbers = dimension_numbers(
        "Dot",
        lhs_batch_dimensions=[1],
        rhs_batch_dimensions=[0],
        lhs_contracting_dimensions=[0],
        rhs_contracting_dimensions=[2],
    )
    attrs = {"dimension_numbers": numbers, "precision_config": ""}
    attrs |= {"preferred_element_type": np.float32} if "V2" in op else {}
    return [ones(inner, batch, rows), ones(batch, columns, inner)], attrs


@CASES.of("XlaConv XlaConvV2")
def xla_convolution(d, op):
    numbers = dimension_numbers(
        "Convolution",
        input_feature_dimension=2,
        input_spatial_dimensions=[1],
        kernel_output_feature_dimension=1,
        kernel_spatial_dimensions=[2],
        output_batch_dimension=2,
        output_feature_dimension=1,
        output_spatial_dimensions=[0],
    )
    stride, spread, rate = (i32(sizes(d, 1, 1, 2)) for _ in range(3))
    operands = [ones(2, d.randint(7, 9), 3), ones(3, *sizes(d, 2))]
    attrs = {"dimension_numbers": numbers, "precision_config": ""}
    attrs |= {"preferred_element_type": np.float32} if "V2" in op else {}
    return [*operands, stride, i32([sizes(d, 2, 0)]), spread, rate, i32(1)], attrs


@CASES.of("XlaGather")
def xla_gather(d, op):
    numbers = dimension_numbers(
        "Gather",
        offset_dims=[d.randint(0, 2)],
        collapsed_slice_dims=[0],
        start_index_map=[0],
        index_vector_dim=2,
    )
    indices = np.zeros(sizes(d, 2) + [1] * d.chance(0.5), np.int32)
    attrs = {"dimension_numbers": numbers, "indices_are_sorted": False}
    return [ones(3, 4), indices, i32([1, d.randint(1, 4)])], attrs


@CASES.of("XlaPad")
def xla_pad(d, op):
    edges = [i32(sizes(d, 2, least, 2)) for least in (-1, -1, 0)]
    return [ones(*sizes(d, 2, 2)), ones(), *edges], {}


@CASES.of("XlaDynamicSlice XlaDynamicUpdateSlice")
def xla_slice(d, op):
    whole, part, start = ones(4, 5), sizes(d, 2), i32([0, 0])
    return [whole, ones(*part), start] if "Update" in op else [whole, start, i32(part)], {}


@CASES.of("XlaBroadcastHelper")
def xla_broadcast(d, op):
    shape, axis = sizes(d, 3), d.randint(0, 2)
    return [*d.sample([ones(*shape), ones(shape[axis])], 2), i32([axis])], {}


@CASES.of("XlaSplitND XlaConcatND")
def xla_tiles(d, op):
    tile, parts, pads = sizes(d, 2, 2), sizes(d, 2, 1, 2), sizes(d, 2, 0, 1)
    count = parts[0] * parts[1]
    if op == "XlaConcatND":
        return [[ones(*tile)] * count], {"num_concats": parts, "paddings": pads}
    whole = ones(*np.multiply(tile, parts) - pads)
    return [whole], {"N": count, "num_splits": parts, "paddings": pads}


@CASES.of("XlaKeyValueSort")
def xla_sort(d, op):
    return [ones(*sizes(d, 2))] * 2, {}


@CASES.of("XlaRngBitGenerator")
def xla_bits(d, op):
    return [i32(1), ones(3, dtype=np.uint64), i32(sizes(d, 2))], {}


GROUPS = i32([[0, 1], [2, 3]])


@CASES.of("AllToAll CollectivePermute CrossReplicaSum XlaAllReduce XlaReduceScatter")
def collective(d, op):
    operands, (split, joined) = [ones(*np.multiply(sizes(d, 3), 2)), GROUPS], d.sample(range(3), 2)
    if op == "XlaReduceScatter":
        return [*operands, i32(split)], {"reduce_op": "Add"}
    if op == "AllToAll":
        return operands, {"split_dimension": split, "concat_dimension": joined, "split_count": 2}
    return operands, {"reduce_op": "Add", "mode": "CrossReplica"} if "Xla" in op else {}


@CASES.of("TPUPartitionedInput TPUPartitionedInputV2 TPUPartitionedOutput TPUPartitionedOutputV2")
def partitioned(d, op):
    tensor, axis = ones(*np.multiply(sizes(d, 2), 2)), d.randint(-1, 1)
    counts = [[2, 1], [1, 2]][axis]
    attrs = {"partition_dims": counts} if "V2" in op else {"partition_dim": axis}
    return ([[tensor] * 2], attrs) if "Input" in op else ([tensor], attrs | {"num_splits": 2})
