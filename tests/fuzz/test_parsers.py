"""A quick, seeded slice of each parser's campaign."""

import itertools

import pytest

from tests.fuzz import campaign
from tests.fuzz.targets import TARGETS, Request


@pytest.mark.parametrize("parser", TARGETS)
def test_mutated_input_is_answered_or_refused(parser):
    outcomes = set()
    for request, result in itertools.islice(campaign.attempts(parser, seed=0), 150):
        if isinstance(result, BaseException):
            raise AssertionError(request) from result
        outcomes.add(result)
    assert {
        "answered",
        "MalformedInputError" if parser == "container" else "GraphError",
    } <= outcomes
    assert parser == "container" or len(outcomes) > 2


def test_a_hang_is_a_fault(monkeypatch):
    def spin(*_):
        while True:
            pass

    monkeypatch.setattr(campaign, "partition", spin)
    monkeypatch.setattr(campaign, "HANG_SECONDS", 0.01)
    with pytest.raises(campaign.Hang):
        campaign.outcome(Request(b""))
