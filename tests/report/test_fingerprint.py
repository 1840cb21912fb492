import gzip
import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.explain.graphs import F32, constant, node, step
from tests.support import answer

ROOT = Path(__file__).parents[2]
MODELS = ROOT / "tests/models"


def fingerprint(source, pipeline="partition"):
    clusters = answer(source, pipeline)["report"]["clusters"]
    assert clusters
    assert all(each["fingerprint"] for each in clusters)
    return [each["fingerprint"] for each in clusters]


def model(name):
    return gzip.decompress((MODELS / name).read_bytes())


def shuffled(graph, seed):
    graph = json.loads(json.dumps(graph))
    for function in graph["functions"]:
        random.Random(seed).shuffle(function.get("graph", []))
    return graph


@pytest.mark.parametrize(
    "change",
    [
        node("y", "Sub", "moved", "noise"),
        node("moved", "Sub", "read", "scaled"),
        node("moved", "Sub", "scaled", "x"),
        node("noise", "RandomUniform", "size", seed=7),
        constant("two", [2.0, 2.0, 2.0, 3.0], host=True),
        node("update", "AssignSubVariableOp", "w", "y", types=[]),
    ],
    ids=lambda each: f"{each['name']}-{each['op']}",
)
def test_it_changes_with_the_computation(change):
    assert fingerprint(step(change)) != fingerprint(step())


def test_a_type_counts_unless_inference_finds_it_anyway():
    vague = node("scaled", "Mul", "x", "two", types=["tensor<?xf32>"])
    assert fingerprint(step(vague)) == fingerprint(step())
    graph = step()
    wider = json.dumps(graph).replace("f32", "f64")
    assert fingerprint(wider) != fingerprint(graph)


def test_a_pure_op_that_nothing_needs_does_not_count_and_what_it_takes_may():
    def cluster(*lines):
        return (
            "func.func @main(%x: tensor<f32>) -> tensor<f32> {\n"
            '%y = "tf_device.cluster"() ({\n'
            + "".join(f"{line} -> tensor<f32>\n" for line in lines)
            + "tf_device.return %x : tensor<f32>\n}) : () -> tensor<f32>\n"
            "return %y : tensor<f32>\n}"
        )

    def of(*lines):
        return fingerprint(cluster(*lines), "tf-device-constant-sinking")

    square = '%b = "tf.Mul"(%a, %a) : (tensor<f32>, tensor<f32>)'
    pure, acting = (
        '%a = "tf.Neg"(%x) : (tensor<f32>)',
        '%a = "tf.InfeedDequeue"() {shape = #tf_type.shape<>} : ()',
    )
    assert of(pure, square) == of() != of(acting, square) == of(acting)


def test_it_changes_with_the_replicas():
    assert fingerprint(step(replicas=4)) != fingerprint(step())


def test_the_numbers_that_tracing_gives_functions_do_not_count():
    text = model("loop_train.mlir.gz")
    renamed = re.sub(rb"(while_cond_(true|false)_\d+)", rb"\g<1>7", text)
    assert renamed != text
    assert fingerprint(renamed) == fingerprint(text)


def test_one_draw_used_twice_is_not_two_draws():
    other = node("other", "RandomUniform", "size")
    twice = [node("scaled", "Mul", "x", "noise")]
    two = [other, node("scaled", "Mul", "x", "other")]
    assert fingerprint(step(*twice)) != fingerprint(step(*two))


def test_the_order_of_effects_counts():
    def printing(first, second):
        changes = [
            node(first, "OutfeedEnqueue", first[1:], types=[]),
            node(second, "OutfeedEnqueue", second[1:], f"^{first}", types=[]),
        ]
        return fingerprint(step(*changes, fetch=[f"^{second}"]))

    assert printing("_y", "_moved") != printing("_moved", "_y")


def test_names_and_host_code_do_not_count():
    text = json.dumps(step(node("total", "Div", "out:1", "two", host=True)))
    for name in ("step", "train", "noise", "moved", "w", "x"):
        text = text.replace(f'"{name}"', f'"{name}_renamed"')
    assert fingerprint(text) == fingerprint(step())


@pytest.mark.parametrize("literal", ["2.000000e+00", "[2., 2.0, 2.0, 2.00000001]", '"0x00000040"'])
def test_the_spelling_of_a_constant_does_not_count(literal):
    two = node("two", "Const", host=True, value={"mlir": f"dense<{literal}> : {F32}"})
    assert fingerprint(step(two)) == fingerprint(step())


def test_a_callee_counts_by_its_content():
    def calling(name, op):
        graph = step(node("scaled", "PartitionedCall", "x", f={"symbol": name}))
        body = {"graph": [node("n", op, "a", host=True)], "fetch": ["n"]}
        args = [{"name": "a", "type": F32}]
        graph["functions"].append({"name": name, "visibility": "private", "args": args, **body})
        return fingerprint(graph, "formation,tf-device-constant-sinking")

    assert calling("f", "Neg") == calling("g", "Neg") != calling("f", "Abs")


@pytest.mark.parametrize("pipeline", ["partition", "bridge"])
@pytest.mark.parametrize("name", ["mlp_train", "loop_train", "mirrored_variables", "v1_graph"])
def test_the_listing_order_does_not_count(name, pipeline):
    graph = answer(model(f"{name}.mlir.gz"), "none")["graph"]
    expected = fingerprint(model(f"{name}.mlir.gz"), pipeline)
    assert [fingerprint(shuffled(graph, seed), pipeline) for seed in range(4)] == [expected] * 4


def test_outputs_that_look_alike_are_told_apart_in_any_order():
    """Each variable has two outputs, and all variables look the same."""
    names = [f"v{index}" for index in range(5)]
    changes = []
    for name in names:
        changes.append(node(f"{name}/read", "ReadVariableOp", name))
        for op in ("Neg", "Abs"):
            changes.append(node(f"{name}/{op}", op, f"{name}/read"))
            out = ("TPUReplicatedOutput", f"{name}/{op}")
            changes.append(node(f"{name}/{op}/out", *out, types=[F32] * 2, host=True))
    graph = step(*changes, fetch=[each["name"] for each in changes if each["name"].endswith("out")])
    args = graph["functions"][0]["args"]
    args += [{**args[-1], "name": name} for name in names]
    assert len({fingerprint(shuffled(graph, seed))[0] for seed in range(8)}) == 1


LOOP = """func.func @main(%a: tensor<i32>) -> tensor<i32> {
  %c = "tf_device.cluster"() ({
    %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
    %w:2 = "tf.WhileRegion"(GIVEN) ({
    ^bb0(ARGS):
      %go = "tf.Less"(%i, %n) : (tensor<i32>, tensor<i32>) -> tensor<i1>
      "tf.Yield"(%go) : (tensor<i1>) -> ()
    }, {
    ^bb0(ARGS):
      %next = "tf.AddV2"(%i, %one) : (tensor<i32>, tensor<i32>) -> tensor<i32>
      "tf.Yield"(YIELDED) : (tensor<i32>, tensor<i32>) -> ()
    }) {is_stateless = true} : (tensor<i32>, tensor<i32>) -> (tensor<i32>, tensor<i32>)
    tf_device.return RESULT : tensor<i32>
  }) : () -> tensor<i32>
  return %c : tensor<i32>
}"""


def test_a_loops_variables_may_be_reordered_but_not_mixed_up():
    def loop(*swapped):
        choices = {
            "GIVEN": ["%one", "%a"],
            "ARGS": ["%i: tensor<i32>", "%n: tensor<i32>"],
            "YIELDED": ["%next", "%n"],
        }
        text = LOOP.replace("RESULT", "%w#1" if "RESULT" in swapped else "%w#0")
        for name, pair in choices.items():
            text = text.replace(name, ", ".join(pair[::-1] if name in swapped else pair))
        return fingerprint(text, "tf-device-constant-sinking")[0]

    parts = ("GIVEN", "ARGS", "YIELDED", "RESULT")
    assert loop(*parts) == loop()
    assert len({loop(), *map(loop, parts)}) == 5


def test_it_is_the_same_in_another_process():
    command = [sys.executable, "-m", "service", "run", MODELS / "loop_train.mlir.gz"]
    output = subprocess.check_output(command, cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": "5"})
    (cluster,) = json.loads(output)["report"]["clusters"]
    assert [cluster["fingerprint"]] == fingerprint(model("loop_train.mlir.gz"))


def test_unfinished_clusters_have_none():
    assert answer(step(), "formation")["report"]["clusters"][0]["fingerprint"] is None
