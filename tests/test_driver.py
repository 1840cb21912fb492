"""Whole requests through the default pipeline."""

import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks import graphs
from partitioner.dialects import device, tf
from tests.support import answer, kinds, load, refusal, run

ROOT = Path(__file__).parent.parent


def example():
    return json.loads((ROOT / "examples/step.json").read_text())


def node(graph, name):
    return next(each for each in graph["functions"][0]["graph"] if each["name"] == name)


def model(name):
    return gzip.decompress((ROOT / f"tests/models/{name}.mlir.gz").read_bytes())


def test_the_example_hoists_a_shape_and_sinks_a_write():
    body = run(example(), "partition")[0].functions[0].body
    assert kinds(body) == [tf.SHAPE, device.REPLICATE, tf.ASSIGN]
    (cluster,) = body.find(device.CLUSTER)
    assert kinds(cluster.body) == ["tf.Relu"]
    assert cluster.attrs["num_cores_per_replica"] == 1
    response = answer(example())
    report = response["report"]
    assert [each["node"] for each in report["hoisted"]] == ["size"]
    assert [each["node"] for each in report["sunk"]] == ["save"]
    summary = {key: report["clusters"][0][key] for key in ("replicas", "ops", "inputs", "outputs")}
    assert summary == {"replicas": 2, "ops": 1, "inputs": 1, "outputs": 1}
    assert response["diagnostics"] == []


def test_a_response_can_be_sent_again():
    once = answer(example())
    assert answer(once)["graph"] == answer(once["graph"])["graph"] == once["graph"]


@pytest.mark.parametrize(
    ("name", "writes"),
    [("mlp_train", 5), ("resnet50_train", 429), ("mirrored_variables", 0), ("v1_graph", 0)],
)
def test_writes_of_real_models_sink(name, writes):
    module, context = run(model(name), "partition")
    assert sum(each.action == "sunk" for each in context.decisions) == writes
    (cluster,) = module.body.find(device.CLUSTER)
    assert not [op for op in cluster.body.walk() for each in op.operands if each.type.is_resource]


def test_an_unknown_op_is_kept_with_a_warning():
    graph = example()
    node(graph, "y").update(op="tf.Reluu", types=["tensor<*xf32>"])
    response = answer(graph)
    (warning,) = response["diagnostics"]
    assert (warning["code"], warning["nodes"]) == ("unknown-op", ["y"])
    assert warning["place"] == {"pointer": "/functions/0/graph/3"}
    assert "tf.Relu" in warning["fix"]
    assert "tf.Reluu" in json.dumps(response["graph"])


def test_an_unknown_op_whose_output_is_used_must_list_its_types():
    graph = example()
    node(graph, "y")["op"] = "tf.Reluu"
    error = refusal(graph)
    assert (error.code, error.nodes) == ("missing-types", ["y"])
    assert "`tf.Relu`" in error.fix


@pytest.mark.parametrize("kind", ["tf.MyOp", "tf.TemporaryVariable", "tf.ReaderReadV2"])
def test_a_node_without_types_whose_outputs_nothing_uses_is_read(kind):
    nodes = [{"name": "n", "op": kind}]
    graph = {"version": 1, "functions": [{"name": "f", "graph": nodes, "fetch": ["^n"]}]}
    written = answer(graph, "none")["graph"]
    assert node(written, "n")["op"] == kind
    assert answer(written, "none")["graph"] == written


def test_an_op_without_outputs_gains_none_on_its_way_through_json():
    text = 'func.func @f() {\n"tf.ReaderReadV2"() : () -> ()\nreturn\n}'
    written = answer(text, "none", format="json")["graph"]
    assert load(written).functions[0].body.first.results == []


def test_a_pruned_write_gets_a_warning():
    graph = example()
    graph["functions"][0] |= {"name": "step", "fetch": ["sizes:0"]}
    (warning,) = answer(graph)["diagnostics"]
    assert (warning["code"], warning["nodes"]) == ("pruned-effect", ["save"])


def test_a_wrong_replica_count_names_the_node():
    graph = example()
    node(graph, "meta")["attrs"]["num_replicas"] = 3
    error = refusal(graph)
    assert (error.code, error.nodes) == ("replica-count", ["x"])
    assert "2 inputs" in error.message
    assert "3 replicas" in error.message


def test_a_misspelt_tag_is_refused():
    graph = example()
    node(graph, "save")["attrs"]["_tpu_replicate"] = "stepp"
    error = refusal(graph)
    assert (error.code, error.nodes) == ("missing-metadata", ["save"])


def test_a_cycle_through_the_host_shows_its_path():
    graph = example()
    host = {"name": "host", "op": "tf.Neg", "inputs": ["y"], "types": ["tensor<?x4xf32>"]}
    graph["functions"][0]["graph"].append(host)
    node(graph, "save")["inputs"].append("^host")
    error = refusal(graph)
    assert error.code == "cluster-cycle"
    assert "`y` -data-> `host` -control-> `save`" in error.message


def test_the_bytes_do_not_depend_on_the_process():
    script = (
        "import sys; from partitioner.driver import partition;"
        "sys.stdout.buffer.write(partition(sys.stdin.buffer.read()).body)"
    )
    bodies = {
        subprocess.check_output(
            [sys.executable, "-c", script],
            input=model("dynamic_batch"),
            env=os.environ | {"PYTHONHASHSEED": seed},
            cwd=ROOT,
        )
        for seed in "123"
    }
    assert len(bodies) == 1


def test_depth_needs_no_recursion():
    assert answer(graphs.chain(5000))["report"]["clusters"][0]["ops"] == 5000


def test_many_clusters_and_many_replicas():
    assert answer(graphs.many_clusters(100, 2))["report"]["counts"]["sunk"] == 100
    assert answer(graphs.training(50, 1024))["report"]["clusters"][0]["replicas"] == 1024


@pytest.mark.parametrize(
    ("option", "unread_by", "read_by"),
    [
        ({"targets": "gpu,cpu"}, "partition", "auto"),
        ({"topology": "v3-8"}, "formation", "partition"),
        ({"devices": "/device:TPU:0,/device:TPU:1"}, "bridge", "runtime"),
    ],
)
def test_an_option_that_no_pass_reads_gets_a_warning(option, unread_by, read_by):
    (warning,) = answer(example(), unread_by, **option)["diagnostics"]
    assert (warning["code"], warning["severity"]) == ("unused-option", "warning")
    assert f"`{next(iter(option))}`" in warning["message"]
    assert read_by in warning["fix"]
    assert answer(example(), read_by, **option)["diagnostics"] == []
