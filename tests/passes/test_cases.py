"""Runs each case in tests/passes/cases. case_files.py has their format."""

import pytest

from partitioner.passes.registry import all_passes, parse_pipeline
from tests.passes.case_files import CASES, case_paths, read_case
from tests.support import anonymous_text, load, refusal, run


@pytest.mark.parametrize("path", case_paths(), ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_case(path):
    case = read_case(path)
    if case.code:
        load(case.source)
        assert refusal(case.source, case.pipeline).code == case.code
    else:
        wanted = {"expected": case.expected, "unchanged": case.source}[case.verdict]
        assert anonymous_text(run(case.source, case.pipeline)[0]) == anonymous_text(load(wanted))


@pytest.mark.parametrize("name", all_passes())
def test_every_pass_has_an_example_that_runs_it(name):
    example = read_case(CASES / name / "example.mlir")
    assert name in [each.name for each in parse_pipeline(example.pipeline)]
