"""The second summary of a loop starts from the slots that the first one found."""

import pytest

from partitioner.check import clusters, coverage
from tests.check.test_end_to_end import is_caught, is_verified, nested_loops
from tests.check.test_watcher import break_pass

PIPELINE = "tf-tpu-cleanup-cluster-attributes"


@pytest.mark.parametrize(("pipeline", "loops"), [(PIPELINE, 1), (coverage.REFINING, 0)])
def test_slots_are_passed_on_unless_types_are_refined(monkeypatch, pipeline, loops):
    given, summarize = [], clusters.summarize

    def recording(functions, names, table, reading):
        given.append(len(reading.slots))
        return summarize(functions, names, table, reading)

    monkeypatch.setattr(clusters, "summarize", recording)
    assert is_verified(nested_loops(1), pipeline)
    assert given == [0, loops]


def test_a_write_that_a_loop_has_lost_is_caught(monkeypatch):
    break_pass(monkeypatch, PIPELINE, lambda m: m.body.find("tf.AssignAddVariableOp")[0].erase())
    assert is_caught(nested_loops(1), PIPELINE)


@pytest.mark.parametrize("pipeline", [PIPELINE, coverage.LIFTING])
def test_a_wrong_guess_raises_no_alarm(monkeypatch, pipeline):
    summarize = clusters.summarize

    def with_too_many_slots(*arguments):
        summaries = summarize(*arguments)
        for summary in summaries.values():
            for key, (varying, handles) in summary.slots.items():
                extra = min(summary.names.keys() - set(handles))
                summary.slots[key] = {*varying, len(key[1]) + len(handles)}, [*handles, extra]
        return summaries

    monkeypatch.setattr(clusters, "summarize", with_too_many_slots)
    assert is_verified(nested_loops(1), pipeline)
