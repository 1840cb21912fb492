import json
import re
from pathlib import Path

import pytest

from partitioner.diagnostics import UsageError
from partitioner.dialects.op_table import op_info
from partitioner.placement.groups import GROUPS
from partitioner.placement.targets import read_description


def names(text):
    return [each.name for each in read_description(text).targets]


def test_the_host_comes_first_and_then_the_fastest():
    assert names("") == ["cpu", "tpu"]
    assert names("GPU, tpu") == names('\ufeff["gpu", "cpu",\r\n"tpu"]') == ["cpu", "tpu", "gpu"]


def test_a_built_in_name_gives_the_defaults():
    _, gpu = read_description('[{"name": "gpu", "device": "/gpu:1", "dtypes": ["half"]}]').targets
    assert (gpu.device, gpu.ops, gpu.dtypes, gpu.speed) == ("/device:GPU:1", ("gpu",), ("f16",), 50)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("tpu,npu", "`npu`, which is no built-in"),
        ("tpu,tpu", "two targets with the name"),
        ('{"targets": [', "cannot be read"),
        ('{"target": ["tpu"]}', "unknown field"),
        ('[{"name": "tpu", "speed": 1, "speed": 2}]', "`speed` is given twice"),
        ("[]", "length >= 1"),
        ([{"name": "tpu", "sped": 2}], "unknown field"),
        ([{"name": "tpu", "speed": 0}], "speed"),
        ([{"name": "npu"}], "no `ops`"),
        ([{"name": "my chip", "ops": ["Relu"]}], "names no device"),
        ([{"name": "npu", "ops": ["pointwize"]}], "Did you mean `pointwise`"),
        ([{"name": "tpu", "dtypes": ["real"]}], "no dtype"),
        ([{"name": "tpu", "min_cluster_size": 3, "max_cluster_size": 2}], "above"),
        ([{"name": "cpu", "ops": ["Relu"]}], "limits the host"),
        (["cpu", {"name": "arm", "host": True}], "several hosts"),
        (["tpu", {"name": "gpu", "device": "TPU:0"}], "two targets with the device"),
    ],
)
def test_a_bad_description_is_explained(given, words):
    with pytest.raises(UsageError) as caught:
        read_description(given if isinstance(given, str) else json.dumps(given))
    (diagnostic,) = caught.value.diagnostics
    assert diagnostic.code == "bad-targets"
    assert words in f"{diagnostic.message} {diagnostic.fix}"


def test_groups_hold_no_op_that_tensorflow_lacks():
    kinds = [kind for group in GROUPS.values() for kind in group if kind.startswith("tf.")]
    assert [kind for kind in kinds if op_info(kind) is None] == []


def test_the_manual_s_description_is_valid():
    page = (Path(__file__).parents[2] / "docs/auto.md").read_text()
    assert names(re.search(r"```json\n(.*?)```", page, re.DOTALL)[1]) == ["cpu", "npu", "gpu"]
