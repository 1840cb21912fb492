"""`partitioner.export` on traced functions, and the source lines that TensorFlow itself records."""

import json
import os
import runpy
import subprocess
import sys
import types
from pathlib import Path

import pytest

import partitioner
from partitioner import questions
from service.client.files import read_input

tf = pytest.importorskip("tensorflow")

ROOT = Path(__file__).parents[2]
HERE = "tests/with_tensorflow/test_export.py"


def line_with(mark):
    lines = Path(__file__).read_text().splitlines()
    return next(n for n, line in enumerate(lines, 1) if line.endswith(f"# {mark}"))


def report(data, **options):
    options = partitioner.Options(full_report=True, **options)
    return json.loads(partitioner.partition(data, options).body)["report"]


def first_error(data):
    with pytest.raises(partitioner.GraphError) as caught:
        partitioner.partition(data)
    return caught.value.diagnostics[0]


@pytest.fixture(scope="module")
def strategy():
    class MadeUp(tf.distribute.cluster_resolver.SimpleClusterResolver):
        def get_tpu_system_metadata(self):
            host = "/job:localhost/replica:0/task:0/device:"
            names = ["CPU:0", "TPU_SYSTEM:0", "TPU:0", "TPU:1"]
            found = [types.SimpleNamespace(name=host + n, device_type=n[:-2]) for n in names]
            return tf.tpu.experimental.TPUSystemMetadata(2, 1, 2, None, found)

    tf.config.set_soft_device_placement(True)
    return tf.distribute.TPUStrategy(MadeUp(tf.train.ClusterSpec({})))


def keras_step(keras, strategy, activation=tf.tanh, width=3):
    class Own(keras.layers.Layer):
        def call(self, x):
            return activation(x)

    keras.backend.clear_session()
    with strategy.scope():
        layers = [keras.layers.Input([4]), keras.layers.Dense(width, name="hidden"), Own()]
        model = keras.Sequential([*layers, keras.layers.Dense(1, name="head")], name="net")
        model.compile("adam", "mse")
        model.optimizer.build(model.trainable_variables)
    data = tf.data.Dataset.from_tensors((tf.zeros([4]), tf.zeros([1]))).repeat()
    batches = iter(strategy.experimental_distribute_dataset(data.batch(8, drop_remainder=True)))

    @tf.function
    def train(batches):
        for _ in tf.range(2):
            strategy.run(model.train_step, (next(batches),))

    return partitioner.export(train.get_concrete_function(batches), ROOT)


@pytest.mark.parametrize(("package", "scope"), [("tf_keras", ""), ("keras", "net/")])
def test_a_keras_step_has_its_variables_and_equal_bytes(strategy, package, scope):
    keras = pytest.importorskip(package)
    data = keras_step(keras, strategy)
    assert data == keras_step(keras, strategy)
    assert b"site-packages" not in data
    assert str(ROOT).encode() not in data
    (cluster,) = report(data, pipeline="runtime", topology="v3-8")["clusters"]
    assert {f"{scope}hidden/kernel", f"{scope}head/bias"} <= {
        *cluster["variables_written"]["names"]
    }
    assert cluster["bytes_in"]["unknown_tensors"] == 0
    text = json.loads(questions.diff(data, keras_step(keras, strategy, width=5)).body)["text"]
    assert "4x3xf32 -> 4x5xf32" in text
    assert f"`{scope}hidden/kernel`" in text


@pytest.mark.parametrize("package", ["tf_keras", "keras"])
def test_a_diagnostic_is_at_the_line_of_the_users_layer(strategy, package):
    def activation(x):
        if not tf.is_tensor(x) or tf.distribute.in_cross_replica_context():
            return x
        text = tf.strings.as_string(x)  # in a layer
        return x + tf.stop_gradient(tf.strings.to_number(text))

    data = keras_step(pytest.importorskip(package), strategy, activation)
    data = data.replace(b"allow_soft_placement\x12\x02(\x01", b"allow_soft_placement\x12\x02(\x00")
    assert first_error(data).source == partitioner.SourceLine(HERE, line_with("in a layer"))


def test_nested_functions_and_custom_gradients_give_equal_bytes():
    def trace():
        weights = tf.Variable([1.0, 2.0], name="weights")

        @tf.custom_gradient
        def halved(x):
            return x, lambda gradient: gradient / 2

        @tf.function
        def inner(x):
            return tf.cond(x[0] > 0, lambda: halved(x * weights), lambda: x)

        def step(x):
            with tf.GradientTape() as tape:
                y = inner(x)
            weights.assign_sub(tape.gradient(y, weights))
            return y

        @tf.function
        def train(x):
            return tf.compat.v1.tpu.replicate(step, [[x], [x]])

        return partitioner.export(train.get_concrete_function(tf.TensorSpec([2])))

    data = trace()
    assert data == trace()
    assert report(data)["clusters"][0]["variables_written"]["names"] == ["weights"]


def test_inputs_and_outputs_keep_their_order_and_effects_are_run():
    total = tf.Variable(0.0, name="total")

    @tf.function
    def step(values, given):
        total.assign_add(values[0][0])
        given.assign_add([1, 1, 1])
        tf.sin(values[0])
        return values[::-1]

    specs = [tf.TensorSpec([n]) for n in range(1, 13)]
    data = partitioner.export(step.get_concrete_function(specs, tf.Variable([1, 2, 3])))
    options = partitioner.Options(pipeline="none")
    (main,) = json.loads(partitioner.partition(data, options).body)["graph"]["functions"]
    held = [f"tensor<!tf_type.resource<tensor<{each}>>>" for each in ("3xi32", "f32")]
    assert [arg["type"] for arg in main["args"]] == [
        f"tensor<{n}xf32>" for n in range(1, 13)
    ] + held
    nodes = {node["name"]: node for node in main["graph"]}
    returned = [nodes[name]["types"][0] for name in main["fetch"] if name[0] != "^"]
    assert returned == [f"tensor<{n}xf32>" for n in range(12, 0, -1)]
    kinds = [node["op"] for node in nodes.values()]
    assert (kinds.count("tf.AssignAddVariableOp"), kinds.count("tf.Sin")) == (2, 0)


def test_tensorflows_own_records_give_the_line(tmp_path):
    def step(x):
        return tf.strings.to_number(tf.strings.as_string(x))  # recorded

    def run(x):
        return tf.compat.v1.tpu.replicate(step, [[x]])[0][0]

    module = tf.Module()
    module.run = tf.function(run, [tf.TensorSpec([2])])
    tf.config.set_soft_device_placement(False)
    function = module.run.get_concrete_function()
    tf.saved_model.save(
        module, tmp_path, function, tf.saved_model.SaveOptions(save_debug_info=True)
    )
    text = tf.mlir.experimental.convert_function(function, pass_pipeline="", show_debug_info=True)
    for data in (read_input(str(tmp_path)), text.encode()):
        assert first_error(data).source == partitioner.SourceLine(__file__, line_with("recorded"))


def test_the_example_gives_the_same_bytes_from_any_folder(tmp_path):
    for seed in "12":
        (folder := tmp_path / seed).mkdir()
        (folder / "step.py").write_text((ROOT / "examples/export_step.py").read_text())
        environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONHASHSEED": seed}
        subprocess.check_call([sys.executable, "step.py", "step.pb"], cwd=folder, env=environment)
    data = (tmp_path / "1/step.pb").read_bytes()
    assert data == (tmp_path / "2/step.pb").read_bytes()
    assert report(data)["clusters"][0]["variables_written"]["names"] == ["weights"]


def test_the_readmes_mistake_is_exported_from_its_script(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr(sys, "argv", ["mistake.py", str(tmp_path / "new.pb")])
    tf.config.set_soft_device_placement(False)
    step = runpy.run_path(str(ROOT / "examples/mistake.py"))["step"]
    stored = (ROOT / "examples/mistake.pb").read_bytes()
    assert first_error((tmp_path / "new.pb").read_bytes()) == first_error(stored)
    with pytest.raises(tf.errors.InvalidArgumentError, match="compile-time constant"):
        tf.function(lambda: step(tf.random.uniform([8])), jit_compile=True)()
