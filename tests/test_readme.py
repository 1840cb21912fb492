"""The README shows what the product answers."""

import re
from pathlib import Path

from partitioner.driver import partition
from partitioner.options import Options

ROOT = Path(__file__).parent.parent
README = (ROOT / "README.md").read_text()


def test_each_line_of_the_result_starts_a_line_of_the_answer():
    answer = partition((ROOT / "examples/step.json").read_bytes(), Options(format="mlir")).body
    lines = iter(line.strip() for line in answer.decode().splitlines())
    (shown,) = re.findall(r"```mlir\n(.*?)```", README, re.DOTALL)
    for line in shown.splitlines():
        start = line.partition("//")[0].strip()
        assert any(each.startswith(start) for each in lines), start


def test_every_page_is_listed():
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in README] == []
