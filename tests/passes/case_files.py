"""Reads tests/passes/cases/<pass>/<name>.mlir.

A case starts with `// passes: PIPELINE` and a comment that says what it shows. The input follows,
and then one of:

    // ----- expected        and the module that must come out; value names do not count
    // ----- unchanged
    // ----- rejected: CODE  the diagnostic's code
"""

from pathlib import Path
from typing import NamedTuple

CASES = Path(__file__).parent / "cases"


class Case(NamedTuple):
    pipeline: str
    source: str
    verdict: str
    expected: str

    @property
    def code(self):
        """That of the diagnostic with which the case is refused, or ""."""
        return self.verdict.partition("rejected: ")[2]


def case_paths():
    return sorted(CASES.rglob("*.mlir"))


def read_case(path):
    header, text = path.read_text().split("\n", 1)
    source, outcome = text.split("// ----- ")
    verdict, _, expected = outcome.partition("\n")
    return Case(header.removeprefix("// passes: "), source, verdict, expected)
