import gzip
from pathlib import Path

import msgspec
import pytest

from partitioner.analysis.transfers import find_transfers
from partitioner.ir.types import named_type, size_in_bytes, tensor_type
from tests.support import run

MODEL = Path(__file__).parents[1] / "models" / "multi_device.mlir.gz"
SOURCE = """!t = tensor<2x3xf32>
func.func @main(%x: !t {tf.device = "/cpu:0"}) -> !t {
  %a = "tf.Neg"(%x) {device = "/gpu:0"} : (!t) -> !t loc("a")
  %same = "tf.Neg"(%a) {device = "/job:w/device:GPU:0"} : (!t) -> !t
  %b = "tf.AddV2"(%a, %a) {device = "/gpu:1"} : (!t, !t) -> !t
  %c = "tf.AddV2"(%a, %b) {device = "/device:GPU:1"} : (!t, !t) -> !t
  %anywhere = "tf.Neg"(%c) : (!t) -> !t
  return %anywhere : !t
}"""


@pytest.mark.parametrize("pipeline", ["none", "partition-by-device"])
def test_a_value_is_sent_once_to_each_other_device(pipeline):
    found = msgspec.to_builtins(find_transfers(run(SOURCE, pipeline)[0]))
    assert [(each["value"], each["from"], each["to"], each["bytes"]) for each in found] == [
        ("x", "/device:CPU:0", "/device:GPU:0", 24),
        ("a", "/device:GPU:0", "/device:GPU:1", 24),
    ]


@pytest.mark.parametrize(
    ("element", "shape", "size"),
    [
        ("bf16", (4,), 8),
        ("i1", (4,), 4),
        ("ui64", (), 8),
        ("complex<f32>", (2,), 16),
        ("f8E5M2", (2,), 2),
        ("!tf_type.qint32", (2,), 8),
        ("!tf_type.string", (2,), None),
        ("f32", (-1, 2), None),
        ("f32", None, None),
    ],
)
def test_size(element, shape, size):
    assert size_in_bytes(tensor_type(named_type(element), shape)) == size


def test_a_traced_model_gets_one_launch_for_each_device():
    module, _ = run(gzip.decompress(MODEL.read_bytes()), "formation,partition-by-device")
    devices = [launch.attrs["device"] for launch in module.body.find("tf_device.launch")]
    assert len(devices) == len(set(devices)) == 7
    assert len(find_transfers(module)) == 8
