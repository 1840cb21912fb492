"""The page is tested here too, so that it reuses what the examples got."""

import pytest

from scripts import generate_diagnostic_docs
from scripts.diagnostic_codes import find_codes
from tests.diagnostics.catalogue import listed_examples
from tests.diagnostics.service_examples import EXAMPLES, provoke


@pytest.mark.parametrize("example", listed_examples(), ids=lambda each: each.code)
def test_an_example_gets_its_code_and_a_fix(example):
    assert example.code in [each.code for each in example.diagnostics if each.fix]


@pytest.mark.parametrize("code", EXAMPLES)
def test_an_example_of_the_service_gets_its_code(code):
    assert provoke(code).code == code


def test_the_page_of_diagnostics_is_complete_and_current():
    text, missing = generate_diagnostic_docs.generate()
    assert not missing
    is_current = generate_diagnostic_docs.TARGET.read_text() == text
    assert is_current, "Run python -m scripts.generate_diagnostic_docs"


def test_the_scan_follows_helpers_subclasses_defaults_and_variables(tmp_path):
    source = tmp_path / "source.py"
    source.write_text("""
class Grandchild(Child): ...
class Child(Error): ...
class Error:
    def __init__(self, code, message): ...
class Record:
    code: str
def helper(op, code="by-default"):
    chosen, fix = "by-variable", "not-a-code"
    Grandchild(chosen, "nor-this")
    self.helper("nor-that", "first" if op else "second")
    Record("by-field")
    unknown(code="by-keyword")
""")
    wanted = ["by-default", "by-field", "by-keyword", "by-variable", "first", "second"]
    assert list(find_codes([source])) == wanted
