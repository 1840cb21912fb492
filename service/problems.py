"""Errors as RFC 9457 problem documents."""

from http import HTTPStatus
from typing import Literal

import msgspec

from partitioner.diagnostics import (
    Diagnostic,
    GraphError,
    MalformedInputError,
    PartitionError,
    TooLargeError,
    UnsupportedFormatError,
    UsageError,
)

MEDIA_TYPE = "application/problem+json"

Kind = Literal["usage", "input", "unavailable", "internal"]


class UnavailableError(PartitionError):
    """The service could not do the work, and may be able to later."""


class OutOfTimeError(PartitionError):
    """The work passed its time limit, and would again."""


class StalledError(PartitionError):
    """The client stopped sending its body."""


_CLASSES: dict[type[PartitionError], tuple[int, Kind]] = {
    UsageError: (400, "usage"),
    MalformedInputError: (400, "input"),
    StalledError: (408, "unavailable"),
    TooLargeError: (413, "input"),
    UnsupportedFormatError: (415, "input"),
    GraphError: (422, "input"),
    UnavailableError: (503, "unavailable"),
    OutOfTimeError: (504, "unavailable"),
}


class Problem(msgspec.Struct):
    """Why a request got no graph. `detail` is the first diagnostic's message."""

    type: str
    title: str
    status: int
    detail: str
    kind: Kind
    diagnostics: list[Diagnostic]


def new_problem(status: int, kind: Kind, diagnostics: list[Diagnostic]) -> Problem:
    title = HTTPStatus(status).phrase
    return Problem("about:blank", title, status, diagnostics[0].message, kind, diagnostics)


def problem_of(error: PartitionError) -> Problem:
    matches = (found for base, found in _CLASSES.items() if isinstance(error, base))
    status, kind = next(matches, None) or (500, "internal")
    return new_problem(status, kind, error.diagnostics)
