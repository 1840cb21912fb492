"""What the rewrites of `prepare` keep, and what the verifier refuses before them."""

import gzip
import random
from pathlib import Path

import pytest

from partitioner.ir.topological import predecessors
from tests.support import answer, load, refusal, run

MODELS = Path(__file__).parents[2] / "models"
IMAGE, VECTOR = "tensor<4x4x4x4xf32>", "tensor<4xf32>"
NHWC, NCHW = (f"tf-layout-assignment{{force-data-format={each}}}" for each in ("NHWC", "NCHW"))
NORM = ([IMAGE, *[VECTOR] * 4], [IMAGE, *[VECTOR] * 4])
OPS = [
    ("StopGradient", "", [IMAGE], [IMAGE]),
    ("Relu", "", [IMAGE], [IMAGE]),
    ("AddV2", "", [IMAGE] * 2, [IMAGE]),
    ("RsqrtGrad", "", [IMAGE] * 2, [IMAGE]),
    ("BiasAdd", "", [IMAGE, VECTOR], [IMAGE]),
    ("BiasAddGrad", "", [IMAGE], [VECTOR]),
    ("FusedBatchNorm", "is_training = true", *NORM),
    ("FusedBatchNormV2", "is_training = false", *NORM),
    (
        "FusedBatchNormGrad",
        "is_training = false",
        [IMAGE, *NORM[0][:4]],
        NORM[1][:3] + [VECTOR] * 2,
    ),
]
WITNESS = "tf.Witness"


def random_graph(seed):
    """Ops that get rewritten, among witnesses that no pass knows."""
    rng = random.Random(seed)
    values, lines = {IMAGE: ["%x"], VECTOR: ["%v"]}, []
    for index in range(30):
        kind, attrs, inputs, outputs = rng.choice(OPS)
        if rng.random() < 0.35:
            inputs, outputs = [rng.choice([IMAGE, VECTOR])], [IMAGE, VECTOR]
            kind, attrs = WITNESS[3:], f"id = {index}"
        operands = ", ".join(rng.choice(values[type][-3:]) for type in inputs)
        waits = f"(%c{rng.randrange(index)})" if index and rng.random() < 0.25 else ""
        lines.append(
            f'%n{index}:{len(outputs)}, %c{index} = tf_executor.island{waits} wraps "tf.{kind}"'
            f"({operands}) {{{attrs}}} : ({', '.join(inputs)}) -> ({', '.join(outputs)})"
        )
        for position, type in enumerate(outputs):
            if position == 0 or rng.random() < 0.4:
                values[type].append(f"%n{index}#{position}")
    body = "\n".join(lines)
    return f"""func.func @main(%x: {IMAGE}, %v: {VECTOR}) {{
      tf_executor.graph {{ {body}
        tf_executor.fetch }}
      return }}"""


def order_of_witnesses(module):
    earlier = {}
    for op in module.functions[0].body.first.body.ops:
        earlier[op] = {each for source in predecessors(op) for each in earlier[source]}
        if op.kind == WITNESS:
            earlier[op].add(op.attrs["id"])
    return {op.attrs["id"]: ids for op, ids in earlier.items() if op.kind == WITNESS}


@pytest.mark.parametrize("pipeline", ["prepare", f"{NCHW},prepare", f"{NCHW},{NHWC},prepare"])
@pytest.mark.parametrize("seed", range(25))
def test_other_nodes_wait_for_just_what_they_did(seed, pipeline):
    text = random_graph(seed)
    module, context = run(text, pipeline)
    assert context.decisions
    assert order_of_witnesses(module) == order_of_witnesses(load(text))


def test_a_real_model_is_partitioned_and_checked_in_another_layout():
    model = gzip.decompress((MODELS / "resnet50_train.mlir.gz").read_bytes())
    module, context = run(model, f"{NCHW},prepare,partition")
    assert {op.attrs["data_format"] for op in module.body.find("tf.Conv2D")} == {"NCHW"}
    assert all(op.enclosing("tf_device.cluster") for op in module.body.find("tf.Transpose"))
    assert any(each.by == "cancel-transposes" for each in context.decisions)
    assert not context.warnings


def test_an_op_that_stays_says_why():
    text = """func.func @main(%x: tensor<*xf32>) -> tensor<*xf32> {
      %checked = "tf.CheckNumerics"(%x) {message = ""} : (tensor<*xf32>) -> tensor<*xf32>
      %y = "tf.BiasAddGrad"(%checked) : (tensor<*xf32>) -> tensor<*xf32>
      return %y : tensor<*xf32> }"""
    (decision,) = run(text, "prepare")[1].decisions
    assert (decision.action, decision.reason) == ("kept", "the rank of its input is not known")
    assert refusal(text, "tf-layout-assignment{force-data-format=HWCN}").code == "bad-option"


def blocks(kind, shape, block, margins, result="*"):
    x, y = f"tensor<{shape}xf32>", f"tensor<{result}xf32>"
    b, m = f"tensor<{len(block)}xi32>", f"tensor<{len(margins)}x{len(margins[0])}xi32>"
    return f"""func.func @main(%x: {x}) -> {y} {{
      %b = "tf.Const"() {{value = dense<{block}> : {b}}} : () -> {b}
      %m = "tf.Const"() {{value = dense<{margins}> : {m}}} : () -> {m}
      %y = "tf.{kind}"(%x, %b, %m) : ({x}, {b}, {m}) -> {y}
      return %y : {y} }}"""


@pytest.mark.parametrize(
    ("op", "problem"),
    [
        (("BatchToSpaceND", "4x3", [0], [[0, 0]]), "has 0 in its block shape"),
        (("BatchToSpaceND", "*", [2], [[-1, 0]]), "has -1 among its crops"),
        (("BatchToSpaceND", "3x3", [2], [[0, 0]]), "cannot divide a batch of 3"),
        (("BatchToSpaceND", "4x3", [2], [[4, 3]]), "crops 7 from dimension 1"),
        (("BatchToSpaceND", "4x3", [2, 2], [[0, 0]]), "has crops of the type"),
        (("BatchToSpaceND", "4x3", [2], [[0, 0]], "2x5"), "makes tensor<2x6xf32>"),
        (("SpaceToBatchND", "4x3", [2], [[0, 0, 1]]), "has paddings of the type"),
        (("SpaceToBatchND", "?x3", [2], [[1, 1]]), "pads dimension 1 to 5"),
        (("SpaceToBatchND", "4", [2], [[0, 0]]), "has a block of 1 dimension"),
    ],
)
def test_blocks_that_do_not_fit_are_refused(op, problem):
    assert problem in refusal(blocks(*op), "none").message


def test_blocks_of_unknown_shape_are_taken():
    assert answer(blocks("SpaceToBatchND", "*", [2], [[0, 1]]), "prepare")["diagnostics"] == []


def test_an_expanded_node_joins_its_cluster_and_waits_for_the_inputs_that_it_ignores():
    tag, inputs, outputs = '_tpu_replicate = "step"', ", ".join(NORM[0]), ", ".join(NORM[1])
    handle = f"tensor<!tf_type.resource<{VECTOR}>>"
    text = f"""func.func @main(%a: {IMAGE}, %b: {IMAGE}, %v: {VECTOR}, %h: {handle}) {{
      tf_executor.graph {{
        %c0 = tf_executor.island wraps "tf.TPUReplicateMetadata"()
          {{{tag}, num_replicas = 2}} : () -> ()
        %x, %c1 = tf_executor.island wraps "tf.TPUReplicatedInput"(%a, %b)
          : ({IMAGE}, {IMAGE}) -> {IMAGE}
        %w, %c2 = tf_executor.island wraps "tf.TPUReplicatedInput"(%v, %v)
          : ({VECTOR}, {VECTOR}) -> {VECTOR}
        %old, %c3 = tf_executor.island wraps "tf.ReadVariableOp"(%h)
          {{{tag}}} : ({handle}) -> {VECTOR}
        %n:5, %c4 = tf_executor.island wraps "tf.FusedBatchNorm"(%x, %v, %v, %old, %w)
          {{{tag}}} : ({inputs}) -> ({outputs})
        %c5 = tf_executor.island wraps "tf.AssignVariableOp"(%h, %n#1)
          {{{tag}}} : ({handle}, {VECTOR}) -> ()
        tf_executor.fetch %c5 : !tf_executor.control }}
      return }}"""
    prepared, _ = run(text, "prepare")
    (write,) = prepared.body.find("tf.AssignVariableOp")
    assert "tf.ReadVariableOp" in [op.kind for op in write.operands[1].op.controls]
    module, _ = run(text, "prepare,partition")
    assert module.body.find("tf.Mean")[0].enclosing("tf_device.cluster")


def test_new_constants_are_tied_to_the_frame_of_a_tf1_loop():
    text = f"""func.func @main(%x: {IMAGE}) {{
      tf_executor.graph {{
        %inside, %c0 = tf_executor.Enter %x frame "loop" : {IMAGE}
        %sum, %c1 = tf_executor.island wraps "tf.BiasAddGrad"(%inside) : ({IMAGE}) -> {VECTOR}
        tf_executor.fetch }}
      return }}"""
    (axes,) = run(text, "prepare")[0].body.find("tf.Const")
    assert [op.kind for op in axes.controls] == ["tf_executor.Enter"]


def test_an_island_waits_for_the_inputs_that_its_ops_no_longer_use():
    inputs, outputs = ", ".join(NORM[0]), ", ".join(NORM[1])
    text = f"""func.func @main(%x: {IMAGE}, %v: {VECTOR}) {{
      tf_executor.graph {{
        %old, %c0 = tf_executor.island wraps "tf.Witness"() {{id = 0}} : () -> {VECTOR}
        %y, %c1 = tf_executor.island {{
          %n:5 = "tf.FusedBatchNorm"(%x, %v, %v, %old, %v) : ({inputs}) -> ({outputs})
          %r = "tf.Relu"(%n#0) : ({IMAGE}) -> {IMAGE}
          tf_executor.yield %r : {IMAGE} }}
        %c2 = tf_executor.island wraps "tf.Witness"(%y) {{id = 1}} : ({IMAGE}) -> ()
        tf_executor.fetch }}
      return }}"""
    module, _ = run(text, "prepare")
    assert module.body.find("tf.Mean")
    assert order_of_witnesses(module)[1] == {0, 1}
