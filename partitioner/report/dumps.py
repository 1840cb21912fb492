"""The graph after each pass."""

import msgspec

from partitioner.diagnostics import TooLargeError
from partitioner.formats.mlir.writer import write_mlir
from partitioner.ir import Module

MOST_CHARACTERS = 256 << 20


class Dump(msgspec.Struct):
    after: str
    """The pass, or `input`."""
    mlir: str | None
    """None if the pass changed nothing."""


class Dumper:
    def __init__(self) -> None:
        self.dumps: list[Dump] = []
        self._last, self._room = "", MOST_CHARACTERS

    def see(self, module: Module, last_pass: str, next_pass: str) -> None:
        text = write_mlir(module)
        is_new = text != self._last
        self.dumps.append(Dump(last_pass or "input", text if is_new else None))
        self._last, self._room = text, self._room - is_new * len(text)
        if self._room < 0:
            message = f"The dumps are larger than {MOST_CHARACTERS >> 20} MB."
            raise TooLargeError("too-large", message, "Dump a shorter pipeline.")
