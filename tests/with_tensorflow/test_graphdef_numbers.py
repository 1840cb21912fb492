"""TensorFlow runs what we write, on virtual CPU devices, and gets the original's numbers."""

import pytest

pytest.importorskip("tensorflow")

import numpy as np
import tensorflow as tf

from partitioner.driver import partition
from partitioner.options import Options

v1 = tf.compat.v1
CPUS = [f"/job:localhost/replica:0/task:0/device:CPU:{index}" for index in range(4)]
T = "tensor<2xf32>"
HANDLE = f"tensor<!tf_type.resource<{T}>>"


def written(source, pipeline, **options):
    options = Options(pipeline, "graphdef", **options)
    return v1.GraphDef.FromString(partition(source, options).body)


def steps(graph_def, variables, feeds, fetches):
    """What three runs give, and the variables after them."""
    with tf.Graph().as_default():
        tf.graph_util.import_graph_def(graph_def, name="")
        writes, reads = [], []
        for name, (device, value) in variables.items():
            with tf.device(device):
                handle = tf.raw_ops.VarHandleOp(
                    dtype="float32", shape=value.shape, shared_name=name
                )
                writes.append(tf.raw_ops.AssignVariableOp(resource=handle, value=value))
                reads.append(tf.raw_ops.ReadVariableOp(resource=handle, dtype="float32"))
        with v1.Session(config=v1.ConfigProto(device_count={"CPU": len(CPUS)})) as session:
            session.run(writes)
            return [session.run(fetches, feeds) for _ in range(3)], session.run(reads)


def multi_device_step():
    """Two towers share a weight. One has a loop and a branch. `train` updates, and counts."""
    with tf.Graph().as_default() as graph:
        x = v1.placeholder(tf.float32, [4, 3], name="x")
        with tf.device(CPUS[0]):
            weight = v1.get_variable("weight", [3, 3], use_resource=True)
            count = v1.get_variable("count", [], use_resource=True)
        with tf.device(CPUS[1]):
            left = tf.reduce_sum(tf.tanh(x[:2] @ weight))
        with tf.device(CPUS[2]):
            y = x[2:] @ weight
            _, y = tf.while_loop(lambda i, _: i < 3, lambda i, y: (i + 1, tf.sin(y)), (0, y))
            right = tf.cond(y[0, 0] > 0, lambda: tf.reduce_sum(y), lambda: tf.reduce_max(y))
        with tf.device(CPUS[3]):
            loss = tf.add(left, right, name="loss")
        (gradient,) = tf.gradients(loss, weight)
        with tf.control_dependencies([loss]):
            update = weight.assign_sub(0.1 * gradient, read_value=False)
        with tf.control_dependencies([update]):
            count.assign_add(1.0, name="train", read_value=False)
    return graph.as_graph_def()


@pytest.mark.parametrize("pipeline", ["none", "partition", "bridge"])
@pytest.mark.parametrize("fetches", [["loss:0", "train"], ["train"]])
def test_a_step_on_four_devices(pipeline, fetches):
    random = np.random.default_rng(0)
    start = random.normal(size=(3, 3)).astype("f")
    variables = {"weight": (CPUS[0], start), "count": (CPUS[0], np.float32(0))}
    feeds = {"x:0": random.normal(size=(4, 3))}
    original = multi_device_step()
    ours = written(original.SerializeToString(), pipeline, fetches="loss,^train")
    assert {each.device for each in ours.node} >= set(CPUS)
    expected = steps(original, variables, feeds, fetches)
    assert expected[1][1] == 3 and not np.allclose(expected[1][0], start)
    np.testing.assert_equal(steps(ours, variables, feeds, fetches), expected)


REPLICATE = f"""
func.func @main(%a: {T}, %b: {T}) -> ({T}, {T}) {{
  %scale = "tf.VarHandleOp"() {{shared_name = "scale", device = "{CPUS[0]}"}} : () -> {HANDLE}
  %last = "tf.VarHandleOp"() {{shared_name = "last", device = "{CPUS[0]}"}} : () -> {HANDLE}
  %old = "tf.ReadVariableOp"(%last) : ({HANDLE}) -> {T}
  %y:2 = tf_device.replicate([%a, %b] as %x: {T})
      {{n = 2 : i32, devices = {{CORE = ["{CPUS[1]}", "{CPUS[2]}"]}}}} {{
    %s = "tf.ReadVariableOp"(%scale) : ({HANDLE}) -> {T}
    %shape = "tf.Shape"(%x) : ({T}) -> tensor<1xi32>
    %size = "tf.Cast"(%shape) : (tensor<1xi32>) -> tensor<1xf32>
    %k = "tf.Mul"(%s, %size) : ({T}, tensor<1xf32>) -> {T}
    %out:2 = "tf_device.launch"() ({{
      %new = "tf.AddV2"(%old, %k) : ({T}, {T}) -> {T}
      %product = "tf.Mul"(%x, %new) : ({T}, {T}) -> {T}
      tf_device.return %product, %new : {T}, {T}
    }}) {{device = "CORE"}} : () -> ({T}, {T})
    "tf.AssignVariableOp"(%last, %out#1) : ({HANDLE}, {T}) -> ()
    tf_device.return %out#0 : {T}
  }}
  return %y#0, %y#1 : {T}, {T}
}}"""
HOIST, SINK = "tf-replicate-invariant-op-hoisting", "tf-hoist-replicate-invariant-resource-writes"


@pytest.mark.parametrize(
    ("pipeline", "shapes", "writes"),
    [("none", 2, 2), (HOIST, 1, 2), (SINK, 2, 1), (f"{SINK},{HOIST}", 1, 1)],
)
def test_a_replicate_with_hoisted_and_sunk_ops(pipeline, shapes, writes):
    ours = written(REPLICATE.encode(), pipeline)
    ops = [each.op for each in ours.node]
    assert (ops.count("Shape"), ops.count("AssignVariableOp")) == (shapes, writes)
    assert [each.device for each in ours.node if each.op == "AddV2"] == CPUS[1:3]
    a, b, scale, last = np.float32([[1, 2], [3, 4], [5, 6], [7, 8]])
    variables = {"scale": (CPUS[0], scale), "last": (CPUS[0], last)}
    outputs, after = steps(ours, variables, {"a:0": a, "b:0": b}, ["output_0:0", "output_1:0"])
    lasts = [last + 2 * scale * step for step in (1, 2, 3)]
    np.testing.assert_equal(outputs, [[a * each, b * each] for each in lasts])
    np.testing.assert_equal(after, [scale, lasts[-1]])


@pytest.mark.parametrize(
    "dtype",
    [
        tf.bfloat16,
        tf.float16,
        tf.dtypes.experimental.float8_e4m3fn,
        tf.dtypes.experimental.float8_e5m2,
    ],
)
def test_small_floats_are_rounded_as_tensorflow_rounds_them(dtype):
    random = np.random.default_rng(0)
    values = np.float32(random.normal(size=500) * 2.0 ** random.integers(-20, 6, 500))
    spelling = {"bfloat16": "bf16", "float16": "f16"}.get(dtype.name, "f8" + dtype.name[7:].upper())
    type, literal = f"tensor<500x{spelling}>", ", ".join(f"{each:.17e}" for each in values.tolist())
    body = f'%c = "tf.Const"() {{value = dense<[{literal}]> : {type}}} : () -> {type}'
    (node,) = written(f"func.func @main() {{ {body}\n return }}".encode(), "none").node
    assert node.attr["value"].tensor.tensor_content == values.astype(dtype.as_numpy_dtype).tobytes()
