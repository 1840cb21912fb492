"""The answer's check spans the passes that give out keys and move copies."""

import json

import pytest

import partitioner.passes.embedding.extract_copies as extract_copies
from partitioner.driver import partition
from partitioner.options import Options
from tests.passes.embedding.test_lowered_steps import step


def checked(replicas):
    options = Options(pipeline="runtime", devices="TPU:0,TPU:1")
    answer = json.loads(partition(step(replicas).encode(), options).body)
    return answer["report"]["check"]["checked"]


@pytest.mark.parametrize("replicas", [1, 2])
def test_a_step_with_keys_and_copies_is_checked(replicas):
    names = {"tf-embedding-program-key", "tf-extract-tpu-copy-with-dynamic-shape-op"}
    assert names <= set(checked(replicas))


def test_a_copy_to_another_core_is_not_passed_as_checked(monkeypatch):
    monkeypatch.setattr(extract_copies, "_executing_core", lambda *_: "/device:TPU:1")
    assert "tf-extract-tpu-copy-with-dynamic-shape-op" not in checked(1)
