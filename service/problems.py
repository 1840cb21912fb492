"""Errors as RFC 9457 problem documents."""

from http import HTTPStatus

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

_STATUSES = {
    UsageError: 400,
    MalformedInputError: 400,
    TooLargeError: 413,
    UnsupportedFormatError: 415,
    GraphError: 422,
}


class Problem(msgspec.Struct):
    """Why a request got no graph. `detail` is the first diagnostic's message."""

    type: str
    title: str
    status: int
    detail: str
    diagnostics: list[Diagnostic]


def status_of(error: PartitionError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)


def encode_problem(status: int, diagnostics: list[Diagnostic]) -> bytes:
    title = HTTPStatus(status).phrase
    problem = Problem("about:blank", title, status, diagnostics[0].message, diagnostics)
    return msgspec.json.encode(problem)
