"""A newcomer's typical slips get a fix that names what was meant."""

from pathlib import Path

import pytest

from partitioner import Options, PartitionError, partition

STEP = (Path(__file__).parents[2] / "examples/step.json").read_text()


def fix_for(source, **options):
    with pytest.raises(PartitionError) as caught:
        partition(source.encode(), Options(**options))
    return caught.value.diagnostics[0].fix


@pytest.mark.parametrize(
    ("right", "typed", "hint"),
    [
        ('"tf.Relu"', '"Relu"', "`tf.Relu`"),
        ('"tf.Relu"', '""', "`tf.MatMul`"),
        ('"inputs"', '"input"', "`inputs`"),
        ('"attrs"', '"attr"', "`attrs`"),
        ('"graph"', '"nodes"', "`graph`"),
        ('"inputs"', '"nodes"', "json-format.md"),
    ],
)
def test_a_slip_in_the_json_graph(right, typed, hint):
    assert hint in fix_for(STEP.replace(right, typed))


def test_a_slip_in_a_slice():
    assert "such as v6e-8," in fix_for(STEP, topology="v6e_8")
