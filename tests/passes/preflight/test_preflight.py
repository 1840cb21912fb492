"""What preflight says about whole graphs. Its single mistakes are in cases/preflight/."""

import gzip
import random
from pathlib import Path

import pytest

from partitioner.diagnostics import GraphError
from partitioner.driver import partition
from partitioner.options import Options
from partitioner.passes.pipelines import PIPELINES
from tests.support import as_bytes, refusal, run

FORMATION = "tf-tpu-cluster-formation"
PREPARE = ",".join(PIPELINES["formation"][: PIPELINES["formation"].index(FORMATION)])
PREFLIGHT = f"{PREPARE},assign-topology,preflight"
F32 = "tensor<f32>"
ONE = {"tensor": 1.0, "type": F32}
TESTS = Path(__file__).parents[2]


def node(name, op, *inputs, tag=None, types=(F32,), **attrs):
    attrs |= {"_tpu_replicate": tag} if tag else {}
    return {"name": name, "op": f"tf.{op}", "inputs": inputs, "types": types, "attrs": attrs}


def metadata(replicas, tag="step"):
    return node(f"{tag}_meta", "TPUReplicateMetadata", tag=tag, types=(), num_replicas=replicas)


def graph(nodes, *fetch):
    args = [{"name": "x", "type": F32}]
    function = {"name": "step", "args": args, "graph": nodes, "fetch": fetch}
    return {"version": 1, "functions": [function]}


def diagnostics(source, pipeline=PREFLIGHT, **options):
    try:
        return partition(as_bytes(source), Options(pipeline=pipeline, **options)).warnings
    except GraphError as error:
        return error.diagnostics


def test_one_request_reports_every_cause_once():
    inputs = [node(f"in{i}", "TPUReplicatedInput", "x", "x") for i in range(5)]
    nodes = [
        metadata(32),
        *inputs,
        node("p", "Placeholder", tag="step"),
        node("sum", "AddN", "p", *[each["name"] for each in inputs], tag="step"),
        node("host", "Neg", "sum"),
        node("back", "Neg", "host", tag="step"),
        node("lost", "Neg", "x", tag="stpe"),
    ]
    found = diagnostics(graph(nodes, "host", "back", "lost"), topology="v3-8")
    assert [(each.code, each.severity) for each in found] == [
        ("too-few-cores", "error"),
        ("missing-metadata", "error"),
        ("replica-count", "error"),
        ("cluster-cycle", "error"),
        ("placeholder-in-cluster", "error"),
        ("unreplicated-output", "warning"),
    ]
    cores, _, replicas, cycle, *_ = found
    assert "32 replicas × 1 core = 32 cores, and its 2×2×1×2 topology has 8" in cores.message
    assert replicas.nodes == [each["name"] for each in inputs]
    assert "`sum` -data-> `host` -data-> `back`" in cycle.message
    assert all(each.place for each in found)


def test_a_cycle_that_needs_a_control_edge_is_refused_while_the_edge_is_there():
    nodes = [
        metadata(1),
        node("first", "Neg", "x", tag="step"),
        node("host", "Neg", "first"),
        node("back", "Neg", "x", "^host", tag="step"),
    ]
    (cycle,) = diagnostics(graph(nodes, "back"), "tf-executor-to-functional-conversion")
    assert "`first` -data-> `host` -control-> `back`" in cycle.message


def test_a_misspelt_tag_is_not_blamed_on_its_markers():
    nodes = [
        metadata(2),
        node("in", "TPUReplicatedInput", "x", "x"),
        node("y", "Neg", "in", tag="stpe"),
        node("out", "TPUReplicatedOutput", "y", types=[F32] * 2),
    ]
    assert [each.code for each in diagnostics(graph(nodes, "out:1"))] == ["missing-metadata"]


def test_an_output_for_too_few_replicas():
    nodes = [
        metadata(4),
        node("y", "Neg", "x", tag="step"),
        node("out", "TPUReplicatedOutput", "y", types=[F32] * 2),
    ]
    (found,) = diagnostics(graph(nodes, "out:1"))
    assert "has 2 outputs, and the cluster `step` has 4 replicas" in found.message


def test_ops_without_a_kernel_are_one_cause_and_are_deferred_only_if_alone():
    logs = [node(name, "MatrixLogarithm", "x", tag="step") for name in "ab"]
    source = graph([metadata(1), *logs], "a", "b")
    (found,) = diagnostics(source)
    assert (found.code, found.nodes) == ("no-kernel", ["a", "b"])
    deferring = PREFLIGHT + "{defer-kernels=true}"
    assert diagnostics(source, deferring) == []
    source = graph([metadata(32), *logs], "^a")
    codes = [each.code for each in diagnostics(source, deferring, topology="v3-8")]
    assert codes == ["too-few-cores", "no-kernel"]


def test_dead_nodes_get_no_complaint():
    nodes = [
        metadata(1),
        node("p", "Placeholder", tag="step"),
        node("wrong", "TPUReplicatedInput", "x", "x"),
        node("dead", "AddV2", "p", "wrong", tag="step"),
        node("lost", "Neg", "dead", tag="other"),
        node("y", "Neg", "x", tag="step"),
    ]
    assert diagnostics(graph(nodes, "y")) == []


def test_a_value_that_goes_straight_into_another_cluster_is_a_warning():
    nodes = [metadata(2, "a"), metadata(1, "b"), node("y", "Neg", "x", tag="a")]
    source = graph([*nodes, node("z", "Neg", "y", tag="b")], "z")
    (found,) = diagnostics(source)
    assert (found.code, found.nodes) == ("unreplicated-output", ["y", "z"])
    assert refusal(source, PREFLIGHT, warnings_as_errors=True).severity == "error"


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("topology_is_a_word", ["unreadable-topology"]),
        ("two_cores_and_no_topology", ["missing-topology"]),
        ("output_without_a_marker", ["unreplicated-output"]),
        ("dumped_without_a_tpu", []),
    ],
)
def test_warnings(name, codes):
    source = (TESTS / f"passes/cases/preflight/{name}.mlir").read_text()
    assert [each.code for each in diagnostics(source, "preflight")] == codes


@pytest.mark.parametrize("name", ["mlp_train", "mirrored_variables", "shape_on_host", "v1_graph"])
def test_real_models_get_no_complaint(name):
    data = gzip.decompress((TESTS / f"models/{name}.mlir.gz").read_bytes())
    assert not run(data, PREFLIGHT, topology="v3-8")[1].warnings


def test_preflight_finds_a_cycle_exactly_when_formation_does():
    outcomes = set()
    for seed in range(300):
        draw, nodes = random.Random(seed), []
        for index in range(7):
            earlier = [each["name"] for each in nodes]
            controls = [f"^{name}" for name in earlier if draw.random() < 0.15]
            name, tag = f"n{index}", draw.choice([None, "step"])
            if draw.random() < 0.3:
                nodes.append(node(name, "Const", *controls, tag=tag, value=ONE))
            else:
                nodes.append(
                    node(name, "Neg", draw.choice(["x", "x", *earlier]), *controls, tag=tag)
                )
        source = graph([metadata(1), *nodes], *[each["name"] for each in nodes])
        found = diagnostics(source)
        assert found == diagnostics(source, f"{PREPARE},{FORMATION}"), seed
        outcomes.add(tuple(each.code for each in found))
    assert outcomes == {(), ("cluster-cycle",)}
