"""What the product says when something is wrong: a code, the user's nodes, a place and a fix."""

from collections.abc import Callable, Sequence
from typing import Literal, Protocol

import msgspec

NO_LOCATION = -1
_MOST_NODES = 50


class Place(msgspec.Struct, frozen=True, omit_defaults=True):
    """A spot in the input: a JSON pointer, or a line and a column counted from 1."""

    pointer: str | None = None
    line: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        return self.pointer if self.pointer is not None else f"{self.line}:{self.column}"


class SourceLine(msgspec.Struct, frozen=True):
    """The line of the user's program that made a node."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Diagnostic(msgspec.Struct, omit_defaults=True):
    """One error or warning. `code` is stable; the texts are for people."""

    code: str
    severity: Literal["error", "warning"]
    message: str
    nodes: list[str]
    fix: str
    place: Place | None = None
    source: SourceLine | None = None


class Subject(Protocol):
    """What a diagnostic can be about: in practice, an operation."""

    origin: str
    source_location: int


class Finding:
    """A diagnostic with a source location, which only the input's reader can resolve."""

    def __init__(
        self,
        code: str,
        message: str,
        fix: str,
        subjects: Sequence[Subject] = (),
        severity: Literal["error", "warning"] = "error",
    ) -> None:
        nodes = list(dict.fromkeys(subject.origin for subject in subjects if subject.origin))
        self.diagnostic = Diagnostic(code, severity, message, nodes[:_MOST_NODES], fix)
        located = [each.source_location for each in subjects if each.source_location != NO_LOCATION]
        self.source_locations = located[:_MOST_NODES]
        self.source_location = located[0] if located else NO_LOCATION

    def find_source(self, line_of: Callable[[int], SourceLine | None]) -> None:
        """Gives the diagnostic the line of its first subject that has one."""
        if self.diagnostic.source is None:
            self.diagnostic.source = next(filter(None, map(line_of, self.source_locations)), None)


class PartitionError(Exception):
    """A request that gets no graph. The subclass says whose fault that is."""

    def __init__(self, code: str, message: str, fix: str, *subjects: Subject) -> None:
        super().__init__(message)
        self.findings = [Finding(code, message, fix, subjects)]

    @classmethod
    def of(cls, findings: Sequence[Finding]) -> "PartitionError":
        """One error that carries several findings."""
        first = findings[0].diagnostic
        error = cls(first.code, first.message, first.fix)
        error.findings = list(findings)
        return error

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return [finding.diagnostic for finding in self.findings]

    def at(self, place: Place, node: str = "") -> "PartitionError":
        """Sets the place, and the node if there is none yet, for errors raised while reading."""
        diagnostic = self.findings[0].diagnostic
        diagnostic.place = place
        if node and not diagnostic.nodes:
            diagnostic.nodes = [node]
        return self


class UsageError(PartitionError):
    """A bad option or an unknown pass."""


class MalformedInputError(PartitionError):
    """Bytes that are not the JSON or the text that they claim to be."""


class UnsupportedFormatError(PartitionError):
    """A content type that no reader takes."""


class TooLargeError(PartitionError):
    """Input past a size limit."""


class GraphError(PartitionError):
    """A graph that is invalid or cannot be partitioned."""


class InternalError(PartitionError):
    """A fault of the product, caught before a wrong graph could leave it."""


def quote(text: str, limit: int = 200) -> str:
    """A user's text for a message: in backticks, on one line, and of bounded length."""
    if len(text) > limit:
        text = text[:limit] + "…"
    return f"`{text if text.isprintable() else repr(text)[1:-1]}`"


def count(number: int, noun: str) -> str:
    """`1 input`, `2 inputs`."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
