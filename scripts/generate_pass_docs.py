"""Writes docs/passes.md from the passes' docstrings and their `example.mlir` test cases.

python -m scripts.generate_pass_docs
"""

import json
from pathlib import Path

from partitioner.passes.base import Pass
from partitioner.passes.pipelines import PIPELINES
from partitioner.passes.registry import all_passes, manual_of, options_of
from tests.passes.case_files import CASES, read_case

ROOT = Path(__file__).resolve().parent.parent
TARGET = ROOT / "docs/passes.md"

INTRODUCTION = """\
# Passes

`pipeline` takes the name of a pipeline, or passes with tf-opt's options: `a,b{x=true y=1,2}`.
Pipelines and passes can be mixed. A pass whose name starts with `tf-` does the work of
TensorFlow's pass of that name.

`python -m scripts.generate_pass_docs` writes this page. Every example is a test case.

## Pipelines
"""


def _pipeline(name: str, steps: list[str]) -> str:
    names = [step.partition("{")[0] for step in steps]
    links = [f"`{each}`" if each in PIPELINES else f"[{each}](#{each})" for each in names]
    return f"| `{name}` | {', '.join(links) or 'None: the graph is read, verified and written.'} |"


def _example(name: str) -> list[str]:
    case = read_case(CASES / name / "example.mlir")
    pipeline, before, verdict, after = case
    blocks = ["Before:" if pipeline == name else f"Before `{pipeline}`:", f"```mlir\n{before}```"]
    if verdict == "expected":
        return [*blocks, "After:", f"```mlir\n{after}```"]
    if verdict == "unchanged":
        return [*blocks, "It is left as it is."]
    return [*blocks, f"It is refused, with the code `{case.code}`."]


def _section(name: str, kind: type[Pass]) -> str:
    options = [f"`{option}` (default `{json.dumps(v)}`)" for option, v in options_of(kind).items()]
    parts = [f"### {name}", manual_of(kind)]
    parts += [f"Options: {', '.join(options)}."] if options else []
    return "\n\n".join(
        [*parts, "<details><summary>Example</summary>", *_example(name), "</details>"]
    )


def page() -> str:
    table = ["| name | steps |", "|---|---|", *[_pipeline(*each) for each in PIPELINES.items()]]
    stages: dict[str, list[str]] = {}
    for name, kind in all_passes().items():
        stages.setdefault(kind.__module__.split(".")[2], []).append(_section(name, kind))
    parts = [INTRODUCTION.rstrip(), "\n".join(table)]
    for stage, sections in sorted(stages.items()):
        parts += [f"## {stage.replace('_', ' ').capitalize()}", *sections]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    TARGET.write_text(page())
