"""What becomes of TF1's control flow. tests/with_tensorflow compares the numbers."""

import gzip
import random
from pathlib import Path

import pytest

from partitioner.analysis.aliases import Aliases, may_overlap
from partitioner.dialects import device, executor, tf
from partitioner.dialects.protos import parse_message
from partitioner.driver import partition
from partitioner.options import Options
from tests.support import load, named, refusal, run

MODELS = Path(__file__).parents[2] / "models"
DTYPES = {"f": "DT_FLOAT", "b": "DT_BOOL"}
TAG = 'attr { key: "_tpu_replicate" value { s: "step" } }'
SCALAR = 'attr { key: "shape" value { shape {} } }'


def node(name, op, inputs="", more="", dtype="f"):
    key = "dtype" if op in ("Placeholder", "VariableV2") else "T"
    typed = f'attr {{ key: "{key}" value {{ type: {DTYPES[dtype]} }} }}' if dtype else ""
    listed = " ".join(f'input: "{each}"' for each in inputs.split())
    return f'node {{ name: "{name}" op: "{op}" {listed} {typed} {more} }}\n'


def number(key, value):
    return f'attr {{ key: "{key}" value {{ i: {value} }} }}'


def frame(is_constant="false"):
    return (
        'attr { key: "frame_name" value { s: "train/while_context" } }'
        f'attr {{ key: "is_constant" value {{ b: {is_constant} }} }}'
    )


INPUTS = node("x", "Placeholder", "", SCALAR) + node("p", "Placeholder", "", SCALAR, "b")
VARIABLE = node("v", "VariableV2", "", SCALAR)


def loop(body, start="x", more=""):
    """The body takes `value`, and ends in `next`."""
    return (
        node("enter", "Enter", start, frame() + more)
        + node("limit", "Enter", "x", frame("true") + more)
        + node("merge", "Merge", "enter back", number("N", 2) + more)
        + node("less", "Less", "merge limit", more)
        + node("go", "LoopCond", "less", more, "")
        + node("switch", "Switch", "merge go", more)
        + node("value", "Identity", "switch:1", more)
        + body
        + node("back", "NextIteration", "next", more)
        + node("y", "Exit", "switch", more)
    )


def cluster(given, after=""):
    return (
        node("metadata", "TPUReplicateMetadata", after, number("num_replicas", 1) + TAG, "")
        + node("in", "TPUReplicatedInput", given, number("N", 1))
        + node("tpu", "Neg", "in ^metadata", TAG)
        + node("out", "TPUReplicatedOutput", "tpu", number("num_replicas", 1))
    )


def partitioned(source, fetches="y", pipeline="partition"):
    return load(partition(source.encode(), Options(pipeline, "mlir", fetches=fetches)).body)


def test_a_loop_keeps_the_names_of_its_frame_and_its_exit():
    module, _ = run(INPUTS + loop(node("next", "Exp", "value")), "functionalize-control-flow")
    assert named(module, "y").operands[0].op is named(module, "train")
    assert named(module, "next").enclosing(tf.WHILE_REGION) is named(module, "train")
    assert not module.body.find(*executor.V1_CONTROL_FLOW)


def test_a_frame_may_hold_a_cluster():
    module = partitioned(INPUTS + loop(cluster("value", "^value") + node("next", "Exp", "out")))
    (found,) = module.body.find(device.CLUSTER)
    assert found.enclosing(tf.WHILE_REGION)
    assert not found.body.find("tf.Exp")


def test_a_branch_may_hold_a_cluster():
    source = INPUTS + node("s", "Switch", "x p") + node("pivot", "Identity", "s:1")
    source += cluster("pivot", "^pivot") + node("y", "Merge", "s out", number("N", 2))
    (found,) = partitioned(source).body.find(device.CLUSTER)
    assert found.block is found.parent.regions[0]
    assert found.parent.kind == tf.IF_REGION


@pytest.mark.parametrize("seed", range(4))
def test_a_gradient_in_a_cluster_has_two_loops_in_any_order_of_nodes(seed):
    data = gzip.decompress((MODELS / "v1_loop_graph.pb.gz").read_bytes())
    graph = parse_message("tensorflow.GraphDef", data)
    nodes = list(graph.node)
    random.Random(seed).shuffle(nodes)
    data = type(graph)(node=nodes).SerializeToString()
    module = load(partition(data, Options("partition", "mlir", fetches="loss")).body)
    (found,) = module.body.find(device.CLUSTER)
    forward, backward = found.body.find(tf.WHILE_REGION)
    assert forward.regions[1].find("tf.StackPushV2")
    assert backward.regions[1].find("tf.StackPopV2")


def test_a_value_of_one_branch_reaches_a_later_one():
    source = INPUTS + node("s", "Switch", "x p") + node("kept", "Exp", "s:1")
    source += node("m", "Merge", "s kept", number("N", 2)) + node("t", "Switch", "m p")
    source += node("late", "Mul", "t:1 kept") + node("y", "Merge", "t late", number("N", 2))
    module = partitioned(source)
    first, second = module.body.find(tf.IF_REGION)
    assert named(module, "late").parent is second
    assert named(module, "late").operands[1].op is first
    assert first.regions[1].find("tf.FakeParam")


def test_a_node_that_needs_both_branches_is_removed():
    source = INPUTS + node("s", "Switch", "x p") + node("never", "Add", "s s:1")
    source += node("m", "Merge", "never s:1", number("N", 2)) + node("live", "Exp", "m")
    module = partitioned(source + node("y", "Merge", "s live", number("N", 2)))
    assert named(module, "live").parent.kind == tf.IF_REGION
    assert not module.body.find("tf.Add", executor.GRAPH)


def test_the_gradient_of_an_array_is_no_other_variable():
    module = load("""func.func @main(%n: tensor<i32>, %v: tensor<*x!tf_type.resource>) {
      %a:2 = "tf.TensorArrayV3"(%n) {dtype = f32}
        : (tensor<i32>) -> (tensor<*x!tf_type.resource>, tensor<f32>)
      %g:2 = "tf.TensorArrayGradV3"(%a#0, %a#1) {source = "gradients"}
        : (tensor<*x!tf_type.resource>, tensor<f32>) -> (tensor<*x!tf_type.resource>, tensor<f32>)
      return
    }""")
    (main,), variables = module.functions, Aliases(module).variables
    array, gradient = (variables(op.results[0]) for op in main.body.ops[:2])
    assert may_overlap(gradient, array)
    assert not may_overlap(gradient, variables(main.args[1]))


WRITES = node("ref", "RefEnter", "v", frame("true")) + node("write", "AssignAdd", "ref value")
WRITES += node("next", "Exp", "value ^write")


@pytest.mark.parametrize("pipeline", ["partition", "bridge", "auto"])
def test_a_loop_that_writes_a_reference_stays_beside_a_cluster(pipeline):
    source = INPUTS + VARIABLE + cluster("x") + loop(WRITES, "out")
    module = partitioned(source, pipeline=pipeline)
    (part,) = module.body.find(executor.GRAPH)
    assert part.body.find("tf.AssignAdd")
    assert module.body.find(device.CLUSTER, device.CLUSTER_FUNC)
    assert run(module_text(source, pipeline), "functionalize-control-flow")[1].decisions == []


def module_text(source, pipeline):
    return partition(source.encode(), Options(pipeline, "mlir", fetches="y")).body


def test_lowering_puts_such_a_loop_back():
    source = INPUTS + VARIABLE + cluster("x") + loop(WRITES, "out")
    options = Options("runtime", "graphdef", fetches="y", topology="v3-8")
    graph = parse_message("tensorflow.GraphDef", partition(source.encode(), options).body)
    ops = {each.name: each.op for each in graph.node}
    assert (ops["ref"], ops["write"], ops["back"]) == ("RefEnter", "AssignAdd", "NextIteration")
    assert "TPUExecute" in ops.values()


def test_such_a_loop_is_refused_by_its_frame_if_it_holds_a_cluster():
    body = WRITES.replace('"value" input: "^write"', '"out" input: "^write"')
    found = refusal(INPUTS + VARIABLE + loop(body + cluster("value", "^value")), fetches="y")
    assert found.code == "v1-control-flow"
    assert "`train/while_context`" in found.message
    assert "`write` needs a reference variable" in found.message


@pytest.mark.parametrize(
    "source",
    [
        node("y", "Merge", "x x", number("N", 2)),
        node("s", "Switch", "x p") + node("y", "Neg", "s"),
        node("s", "Switch", "x p") + node("y", "Add", "s s:1"),
        node("y", "Exit", "x"),
        node("y", "Enter", "x", frame()),
        loop(node("next", "Exp", "merge")),
        loop(node("next", "Exp", "x")),
        loop(node("next", "Add", "value enter")),
        loop(node("next", "Add", "value x")),
        loop(node("late", "Enter", "y", frame("true")) + node("next", "Add", "value late")),
    ],
)
def test_what_has_no_structured_form_keeps_its_nodes(source):
    before = load(INPUTS + source).body.find(*executor.V1_CONTROL_FLOW)
    after = partitioned(INPUTS + source).body.find(*executor.V1_CONTROL_FLOW)
    assert sorted(op.kind for op in after) == sorted(op.kind for op in before)


def test_a_whole_graph_with_initializers_is_not_written_as_one_step():
    source = INPUTS + loop(node("next", "Exp", "value"))
    held = 'attr { key: "dtype" value { type: DT_FLOAT } }'
    source += node("v", "VarHandleOp", "", held + SCALAR, "")
    source += node("probe", "VarIsInitializedOp", "v", "", "")
    source += node("init", "AssignVariableOp", "v x", held, "")
    assert refusal(source, format="graphdef").code == "initializers-in-step"
