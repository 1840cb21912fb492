"""Runs each tests/passes/cases/<pass>/<name>.mlir.

A case starts with `// passes: PIPELINE` and a comment that says what it shows. The input follows,
and then one of:

    // ----- expected        and the module that must come out; value names do not count
    // ----- unchanged
    // ----- rejected: CODE  the diagnostic's code
"""

from pathlib import Path

import pytest

from tests.support import anonymous_text, load, refusal, run

CASES = Path(__file__).parent / "cases"


@pytest.mark.parametrize(
    "path", sorted(CASES.rglob("*.mlir")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_case(path):
    header, text = path.read_text().split("\n", 1)
    pipeline = header.removeprefix("// passes: ")
    source, outcome = text.split("// ----- ")
    verdict, _, expected = outcome.partition("\n")
    if verdict.startswith("rejected: "):
        load(source)
        assert refusal(source, pipeline).code == verdict.removeprefix("rejected: ")
    else:
        wanted = {"expected": expected, "unchanged": source}[verdict]
        assert anonymous_text(run(source, pipeline)[0]) == anonymous_text(load(wanted))
