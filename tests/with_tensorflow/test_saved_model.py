"""TensorFlow loads a SavedModel's checkpoint, assets and tables into the GraphDef that we write."""

import shutil

import pytest

pytest.importorskip("tensorflow")

import tensorflow as tf
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

from partitioner.driver import partition
from partitioner.options import Options

v1 = tf.compat.v1
PIPELINES = ["none", "partition", "bridge"]


def tables(words):
    pairs = tf.lookup.KeyValueTensorInitializer(["a", "b"], [10.0, 20.0])
    lines = tf.lookup.TextFileInitializer(str(words), tf.string, -2, tf.int64, -1)
    return tf.lookup.StaticHashTable(pairs, 0.0), tf.lookup.StaticHashTable(lines, -1)


def score(key, weight, first, second):
    return weight * first.lookup(key) + tf.cast(second.lookup(key), tf.float32)


def save_module(folder, words):
    module = tf.Module()
    module.weight, module.calls = tf.Variable(0.0), tf.Variable(0.0)
    module.tables = tables(words)
    module.weight.assign(3.0)

    @tf.function(input_signature=[tf.TensorSpec([], tf.string)])
    def serve(key):
        calls = module.calls.assign_add(100.0)
        return {"y": score(key, module.weight, *module.tables) + calls}

    tf.saved_model.save(module, str(folder), {"serving_default": serve, "other": serve})


def save_session(folder, words):
    with tf.Graph().as_default(), v1.Session() as session:
        key = v1.placeholder(tf.string, [])
        weight, calls = (v1.get_variable(n, initializer=0.0, use_resource=True) for n in "wc")
        with tf.control_dependencies([calls.assign_add(100.0)]):
            count = calls.read_value()
        y = score(key, weight, *tables(words)) + count
        session.run(v1.global_variables_initializer())
        session.run(weight.assign(3.0))
        init = v1.tables_initializer()
        v1.saved_model.simple_save(session, str(folder), {"key": key}, {"y": y}, init)


@pytest.fixture(scope="module", params=[save_module, save_session])
def saved(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("saved")
    (root / "words.txt").write_text("z\na\nb\n")
    request.param(root / "model", root / "words.txt")
    return root / "model"


@pytest.mark.parametrize("pipeline", PIPELINES)
def test_the_written_graph_loads_with_the_checkpoint(saved, pipeline, tmp_path):
    data = (saved / "saved_model.pb").read_bytes()
    model = SavedModel.FromString(data)
    meta = model.meta_graphs[0]
    meta.graph_def.ParseFromString(partition(data, Options(pipeline, "graphdef")).body)
    # These collections name the variables' own initializers, which loading does not run.
    for name in ("variables", "trainable_variables"):
        meta.collection_def.pop(name, None)
    folder = shutil.copytree(saved, tmp_path / "model")
    (folder / "saved_model.pb").write_bytes(model.SerializeToString())
    signature = meta.signature_def["serving_default"]
    y, key = signature.outputs["y"].name, signature.inputs["key"].name
    with tf.Graph().as_default(), v1.Session() as session:
        v1.saved_model.load(session, ["serve"], str(folder))
        assert [session.run(y, {key: each}) for each in "ab"] == [131.0, 262.0]
