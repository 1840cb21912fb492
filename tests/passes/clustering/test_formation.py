"""Control edges at a cluster's markers, cycles among clusters, device types and callees."""

import pytest

from tests.support import answer, named, refusal, run

F32 = "tensor<4xf32>"
FORMATION = "tf-tpu-cluster-formation"
ORDERED = "tf-executor-to-functional-conversion"
TPU = {"_replication_info": "a", "_xla_compile_device_type": "TPU"}


def node(name, op, inputs, tag="", results=1, **attrs):
    attrs |= {"_tpu_replicate": tag} if tag else {}
    types = [F32] * results
    return {"name": name, "op": f"tf.{op}", "inputs": inputs, "types": types, "attrs": attrs}


def metadata(tag, replicas=1, inputs=(), **attrs):
    kind = "TPUReplicateMetadata"
    return node(f"meta_{tag}", kind, [*inputs], tag, 0, num_replicas=replicas, **attrs)


def graph(nodes, fetch, *callees):
    main = {"name": "main", "args": [{"name": "x", "type": F32}], "graph": nodes, "fetch": fetch}
    return {"version": 1, "functions": [main, *callees]}


def position(module, name):
    """Where the op, or what holds it, stands in the function."""
    body = module.functions[0].body
    return body.ops.index(body.ancestor_of(named(module, name)))


def inputs_behind(source, style, replicas):
    """The markers of an input `in`, the first of which waits for `source`."""
    if style == "replicated":
        return [node("in", "TPUReplicatedInput", ["x"] * replicas + [f"^{source}"])]
    if style == "partitioned":
        join = node("join", "TPUPartitionedInputV2", ["x", f"^{source}"], partition_dims=[])
    else:
        join = node("join", "TPUPartitionedInput", ["x", f"^{source}"], partition_dim=-1)
    return [join, node("in", "TPUReplicatedInput", ["join"] * replicas)]


def step(replicas, *between, last=("first",)):
    nodes = [
        metadata("a", replicas),
        node("first", "Neg", ["x"], "a"),
        *between,
        node("last", "Tanh", [*last], "a"),
        node("out", "TPUReplicatedOutput", ["last"], results=replicas),
    ]
    return graph(nodes, ["out:0", *[f"^{each['name']}" for each in between if "Op" in each["op"]]])


STYLES = pytest.mark.parametrize("style", ["replicated", "partitioned", "partitioned v1"])
REPLICAS = pytest.mark.parametrize("replicas", [1, 2])


@STYLES
@REPLICAS
def test_an_input_may_wait_for_its_own_cluster(style, replicas):
    module, _ = run(
        step(replicas, *inputs_behind("first", style, replicas), last=["in"]), "partition"
    )
    first, last = named(module, "first"), named(module, "last")
    assert first.parent.kind == "tf_device.cluster"
    assert first.block.ops.index(first) < first.block.ops.index(last)


@STYLES
@REPLICAS
def test_an_input_that_waits_for_a_host_op_behind_the_cluster_is_a_cycle(style, replicas):
    host = node("host", "NoOp", ["^first"], results=0)
    found = refusal(step(replicas, host, *inputs_behind("host", style, replicas), last=["in"]))
    assert (found.code, found.nodes) == ("cluster-cycle", ["host", "last", "first"])


@REPLICAS
def test_a_cluster_may_wait_for_its_own_output(replicas):
    early = node("early", "TPUReplicatedOutput", ["first"], results=replicas)
    module, _ = run(step(replicas, early, last=["x", "^early"]), "partition")
    assert named(module, "first").parent is named(module, "last").parent


@REPLICAS
def test_an_edge_from_an_output_stands_for_one_from_its_operand(replicas):
    early = node("early", "TPUReplicatedOutput", ["first"], results=replicas)
    host = node("host", "NoOp", ["^early"], results=0)
    module, _ = run(step(replicas, early, host), "formation")
    assert position(module, "host") > position(module, "last")
    assert refusal(step(replicas, early, host, last=["x", "^host"])).code == "cluster-cycle"


@REPLICAS
def test_a_cluster_may_wait_for_its_own_partitioned_output(replicas):
    early = node("early", "TPUReplicatedOutput", ["first"], results=replicas)
    splits = [
        node(f"split{each}", "TPUPartitionedOutputV2", [f"early:{each}"], partition_dims=[])
        for each in range(replicas)
    ]
    waits = [f"^{each['name']}" for each in splits]
    module, _ = run(step(replicas, early, *splits, last=["x", *waits]), "partition")
    assert named(module, "first").parent is named(module, "last").parent


def test_an_edge_through_an_input_orders_a_host_op():
    host = node("host", "NoOp", ["^in"], results=0)
    source = step(2, *inputs_behind("first", "replicated", 2), host, last=["in"])
    module, _ = run(source, "formation")
    assert position(module, "host") > position(module, "last")


@pytest.mark.parametrize("through", ["^b1", "^in"])
def test_a_cluster_keeps_its_order_when_part_of_it_moves_behind_another(through):
    nodes = [
        *map(metadata, "ab"),
        node("b0", "Neg", ["x"], "b"),
        node("a1", "Neg", ["x"], "a"),
        node("b1", "Neg", ["a1"], "b"),
        node("in", "TPUReplicatedInput", ["x", "^b0", "^b1"]),
        node("b2", "Tanh", ["x", through], "b"),
        node("a2", "Tanh", ["x"], "a"),
        node("b3", "Tanh", ["b0"], "b"),
    ]
    module, _ = run(graph(nodes, ["a2", "b2", "b3"]), "formation")
    assert [op.name for op in named(module, "b0").block.ops[:-1]] == ["b0", "b1", "b2", "b3"]


def test_an_edge_from_the_metadata_orders_nothing():
    nodes = [
        node("first", "Neg", ["x"], "a"),
        metadata("a", inputs=["^first"]),
        node("last", "Tanh", ["first", "^meta_a"], "a"),
    ]
    module, _ = run(graph(nodes, ["last"]), "partition")
    assert named(module, "first").parent is named(module, "last").parent


@pytest.mark.parametrize("pipeline", ["formation", "partition"])
@pytest.mark.parametrize(("inputs", "edge"), [(["a1"], "data"), (["x", "^a1"], "control")])
def test_a_cycle_of_two_clusters_names_their_ops(pipeline, inputs, edge):
    nodes = [
        *map(metadata, "ab"),
        node("a1", "Neg", ["x"], "a"),
        node("b1", "Tanh", ["x"], "b"),
        node("a2", "Neg", ["b1"], "a"),
        node("b2", "Tanh", inputs, "b"),
    ]
    found = refusal(graph(nodes, ["a2", "b2"]), pipeline)
    assert (found.code, found.nodes) == ("cluster-cycle", ["a1", "b2", "b1", "a2"])
    assert f"`a1` -{edge}-> `b2` -same cluster-> `b1` -data-> `a2`" in found.message


def beside_a_cluster(**attrs):
    meta = node("meta", "TPUReplicateMetadata", [], results=0, num_replicas=1, **TPU)
    nodes = [meta, node("y", "Neg", ["x"], **TPU), node("z", "Neg", ["x"], **attrs)]
    return graph(nodes, ["y", "z"])


@pytest.mark.parametrize("pipeline", [f"{ORDERED},{FORMATION}", "partition"])
def test_a_cluster_runs_on_one_type_of_device(pipeline):
    found = refusal(beside_a_cluster(**TPU | {"_xla_compile_device_type": "CPU"}), pipeline)
    assert (found.code, found.nodes) == ("invalid-tag", ["z", "y"])


@pytest.mark.parametrize(
    ("attrs", "parent"),
    [
        ({"_replication_info": "a"}, "tf_device.cluster"),
        ({"_xla_compile_device_type": "CPU"}, "func.func"),
        ({"_xla_compile_device_type": ""}, "func.func"),
    ],
)
def test_one_tag_of_the_two_is_enough_only_for_the_default_pipeline(attrs, parent):
    source = beside_a_cluster(**attrs)
    found = refusal(source, f"{ORDERED},{FORMATION}")
    assert (found.code, found.nodes) == ("invalid-tag", ["z"])
    assert named(run(source, "partition")[0], "z").parent.kind == parent


def test_device_types_may_differ_in_a_block_without_clusters():
    nodes = [node(each, "Neg", ["x"], _xla_compile_device_type=each) for each in ("CPU", "GPU")]
    module, _ = run(graph(nodes, ["CPU", "GPU"]), f"{ORDERED},{FORMATION}")
    assert not module.body.find("tf_device.cluster")


def calling_a_declaration(tag):
    call = node("inner", "PartitionedCall", ["v"], f={"symbol": "declared"})
    args = [{"name": "v", "type": F32}]
    middle = {"name": "middle", "args": args, "body": [call], "return": ["inner"]}
    declared = {"name": "declared", "args": [{"type": F32}], "results": [{"type": F32}]}
    nodes = [
        metadata("a"),
        node("y", "Neg", ["x"], "a"),
        node("outer", "PartitionedCall", ["y"], tag, f={"symbol": "middle"}),
    ]
    return graph(
        nodes, ["outer"], *[each | {"visibility": "private"} for each in (middle, declared)]
    )


def test_a_cluster_cannot_call_a_function_without_a_body():
    found = refusal(calling_a_declaration("a"))
    assert (found.code, found.nodes) == ("missing-callee", ["inner", "outer"])
    assert "`main` → `middle` → `declared`" in found.message


def test_the_host_may_call_a_function_without_a_body():
    functions = answer(calling_a_declaration(""))["graph"]["functions"]
    assert [each["name"] for each in functions] == ["main", "middle", "declared"]
