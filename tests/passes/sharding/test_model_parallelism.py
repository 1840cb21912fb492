"""Partitioned inputs and variables on their way through several passes."""

from tests.support import kinds, named, refusal, run

FORM = (
    "tf-canonicalize-compile-and-replicate-attributes,tf-executor-to-functional-conversion,"
    "tf-tpu-partitioned-op-conversion,tf-tpu-reorder-replicate-partitioned-inputs,"
    "tf-tpu-cluster-formation"
)
SHARD = (
    f"{FORM},tf-device-decompose-resource-ops-in-cluster,tf-resource-op-lifting,"
    "tf-device-cluster-outlining,tf-device-mark-input-output-aliases,"
    "tf-tpu-sharding-identification,tf-tpu-resource-partition"
)
HALF, WHOLE = "tensor<2xf32>", "tensor<4xf32>"
SPLIT = "\x08\x03\x1a\x01\x02\x22\x02\x00\x01"
TAG = {"_tpu_replicate": "step"}


def node(name, op, inputs=(), types=(), **attrs):
    return {"name": name, "op": f"tf.{op}", "inputs": [*inputs], "types": [*types], "attrs": attrs}


def graph(half, whole, *nodes, waits=()):
    """Two replicas of two cores with the input `x`, whose second replica waits for `waits`."""
    layout = {"_XlaSharding": SPLIT, "partition_dim": 0}
    cores = {"num_cores_per_replica": 2, "use_spmd_for_xla_partitioning": True}
    start = [
        node("meta", "TPUReplicateMetadata", num_replicas=2, **cores, **TAG),
        node("a", "TPUPartitionedInput", ["a0", "a1"], [whole], **layout),
        node("b", "TPUPartitionedInput", ["b0", "b1", *waits], [whole], **layout),
        node("x", "TPUReplicatedInput", ["a", "b"], [whole]),
    ]
    args = [{"name": name, "type": half} for name in ("a0", "a1", "b0", "b1")]
    function = {"name": "main", "args": args, "graph": [*start, *nodes], "fetch": ["^last"]}
    return {"version": 1, "functions": [function]}


def variable_step():
    return graph(
        *[f"tensor<!tf_type.resource<{each}>>" for each in (HALF, WHOLE)],
        node("old", "ReadVariableOp", ["x"], [WHOLE], **TAG),
        node("last", "AssignAddVariableOp", ["x", "old"], **TAG),
    )


def test_a_variable_is_updated_shard_by_shard():
    module, _ = run(variable_step(), SHARD)
    (replicate,) = module.body.find("tf_device.replicate")
    assert [each.name for each in replicate.operands] == ["a0", "b0", "a1", "b1"]
    assert kinds(replicate.body) == [
        *["tf.ReadVariableOp"] * 2,
        "tf.TPUPartitionedInputV2",
        "tf_device.cluster_func",
        "tf.TPUPartitionedOutputV2",
        *["tf.AssignVariableOp"] * 2,
    ]
    (call,) = module.body.find("tf_device.cluster_func")
    assert call.attrs["input_sharding_configuration"] == (SPLIT,)
    assert call.attrs["output_sharding_configuration"] == (SPLIT,)


def test_a_cycle_through_a_replaced_input_is_still_found():
    source = graph(
        HALF,
        WHOLE,
        node("first", "NoOp", **TAG),
        node("host", "NoOp", ["^first"]),
        node("last", "Neg", ["x"], [WHOLE], **TAG),
        waits=["^host"],
    )
    assert refusal(source, FORM).code == "cluster-cycle"


def test_what_waited_for_a_removed_input_waits_for_its_sources():
    source = graph(
        HALF,
        WHOLE,
        node("first", "NoOp", **TAG),
        node("host", "NoOp", ["^b"]),
        node("last", "Neg", ["x"], [WHOLE], **TAG),
        waits=["^first"],
    )
    module, _ = run(source, FORM)
    assert named(module, "host").prev.kind == "tf_device.replicate"
