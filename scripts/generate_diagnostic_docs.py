"""Writes docs/diagnostics.md from what the examples in tests/diagnostics really get.

python -m scripts.generate_diagnostic_docs [--check]

With --check it writes nothing, and fails if a code has no example or the page is out of date.
"""

import argparse
import sys
from pathlib import Path

from partitioner.diagnostics import Diagnostic
from scripts.diagnostic_codes import find_codes
from tests.diagnostics import service_examples
from tests.diagnostics.catalogue import Example, listed_examples, pass_cases

ROOT = Path(__file__).resolve().parent.parent
TARGET = ROOT / "docs/diagnostics.md"

INTRODUCTION = """\
# Diagnostics

Every error and warning has a stable `code`, a message, the names of your nodes, a fix and, where
there is one, a place in the input. The option `warnings_as_errors` refuses a graph that gets a
warning.

The pass [preflight](passes.md#preflight) reports all the TPU mistakes that it can find in one
request, once for each cause. Input that cannot be read or verified stops at its first error.

A code can have several messages. Each one below is what its example really gets.
`python -m scripts.generate_diagnostic_docs` writes this page from the examples in
`tests/diagnostics/` and the pass cases. With `--check`, it lists the codes that have no example."""

Entry = tuple[Diagnostic, str]
"""A diagnostic, and what causes it, in Markdown."""


def _shown(example: Example) -> str:
    settings = [f"`{key}={value}`" for key, value in (example.options | example.limits).items()]
    settings += [f"`Content-Type: {example.content_type}`"] if example.content_type else []
    source = example.input.strip()
    language = "json" if source.startswith("{") else "mlir"
    parts = [example.about, f"With {', '.join(settings)}." if settings else ""]
    parts.append(f"```{language}\n{source}\n```" if source else "")
    if example.after:
        parts += ["Checked against:", f"```mlir\n{example.after.strip()}\n```"]
    return "\n\n".join(filter(None, parts))


def _graph_entries() -> dict[str, Entry]:
    """A listed example wins, and then the shortest pass case."""
    entries: dict[str, Entry] = {}
    for example in listed_examples() + sorted(pass_cases(), key=lambda each: len(each.input)):
        for each in example.diagnostics:
            if each.code == example.code or not example.code:
                entries.setdefault(each.code, (each, _shown(example)))
    return entries


def _section(diagnostic: Diagnostic, cause: str) -> str:
    said = f"{diagnostic.severity}: {diagnostic.message}"
    said += f"\nfix: {diagnostic.fix}" if diagnostic.fix else ""
    example = f"<details><summary>Example</summary>\n\n{cause}\n\n</details>"
    return f"### {diagnostic.code}\n\n```text\n{said}\n```\n\n{example}"


def page(groups: dict[str, dict[str, Entry]]) -> str:
    parts = [INTRODUCTION]
    for title, entries in groups.items():
        parts += [f"## {title}", ", ".join(f"[{code}](#{code})" for code in sorted(entries))]
        parts += [_section(*entries[code]) for code in sorted(entries)]
    return "\n\n".join(parts) + "\n"


def generate() -> tuple[str, list[str]]:
    """The page, and a line for each code that has no example."""
    graphs = _graph_entries()
    service = {
        code: (service_examples.provoke(code), about)
        for code, (about, _) in service_examples.EXAMPLES.items()
        if code not in graphs
    }
    text = page({"Graphs and options": graphs, "The service and the command": service})
    sources = sorted([*ROOT.glob("partitioner/**/*.py"), *ROOT.glob("service/**/*.py")])
    problems = [
        f"{path.relative_to(ROOT)}: `{code}` has no example in tests/diagnostics or a pass case."
        for code, path in find_codes(sources).items()
        if code not in graphs and code not in service
    ]
    return text, problems


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    text, problems = generate()
    if not check:
        TARGET.write_text(text)
    elif TARGET.read_text() != text:
        problems.append("docs/diagnostics.md is out of date: run this without --check.")
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if check and problems else 0


if __name__ == "__main__":
    sys.exit(main())
