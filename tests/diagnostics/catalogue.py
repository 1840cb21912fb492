"""Small requests that each get a diagnostic. docs/diagnostics.md is made from them."""

import functools
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from partitioner.diagnostics import PartitionError
from partitioner.driver import check, partition
from partitioner.limits import Limits
from partitioner.options import Options
from tests.diagnostics import large_inputs
from tests.passes.case_files import case_paths, read_case

HERE = Path(__file__).parent
EMPTY_GRAPH = "func.func @main() { return }"


@dataclass(frozen=True)
class Example:
    code: str
    """Empty for a pass case that is not refused: it is an example of any warning that it gets."""
    input: str = ""
    hex: str = ""
    """The input, if it is not text."""
    made_by: str = ""
    """The function of large_inputs.py that makes the input, if it is too long to show."""
    after: str = ""
    """A second graph: the request is then to check that it means what `input` means."""
    about: str = ""
    content_type: str = ""
    options: dict = field(default_factory=dict)
    limits: dict = field(default_factory=dict)

    @functools.cached_property
    def diagnostics(self):
        text = getattr(large_inputs, self.made_by)() if self.made_by else self.input
        data = bytes.fromhex(self.hex) or (text or EMPTY_GRAPH).encode()
        options, limits = Options(**self.options), Limits(**self.limits)
        try:
            if self.after:
                return check(data, self.after.encode()).diagnostics
            return partition(data, options, self.content_type, limits).warnings
        except PartitionError as error:
            return error.diagnostics


@functools.cache
def listed_examples():
    listed = tomllib.loads((HERE / "examples.toml").read_text())
    return [Example(code, **fields) for code, fields in listed.items()]


def pass_cases():
    cases = map(read_case, case_paths())
    return [Example(each.code, each.source, options={"pipeline": each.pipeline}) for each in cases]
