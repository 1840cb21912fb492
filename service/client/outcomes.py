"""What became of an input, and the exit code for that."""

import enum
import os
from typing import NamedTuple

from partitioner.diagnostics import Diagnostic, PartitionError
from service.crashes import reached_memory_limit

PROGRAM = "tpu-partitioner"


class Exit(enum.IntEnum):
    OK = 0
    BAD_GRAPH = 1
    BAD_USAGE = 2
    SYSTEM = 3
    INTERNAL = 4
    UNAVAILABLE = 5
    OVER_BUDGET = 6
    DIFFERS = 7
    CANNOT_TELL = 8
    INTERRUPTED = 130  # These two are what a shell reports for SIGINT and SIGPIPE.
    CLOSED_PIPE = 141


EXIT_OF_KIND = {
    "input": Exit.BAD_GRAPH,
    "usage": Exit.BAD_USAGE,
    "internal": Exit.INTERNAL,
    "unavailable": Exit.UNAVAILABLE,
}


class Outcome(NamedTuple):
    source: str
    code: Exit
    diagnostics: list[Diagnostic]
    body: bytes | None = None
    file: str = ""
    """The input, if that is one file or folder."""


def failure(source: str, error: Exception) -> Outcome:
    from service.faults import internal_error
    from service.problems import problem_of

    if isinstance(error, OSError):
        found = Diagnostic("system", "error", f"{error.strerror or error}.", [], "")
        return Outcome(str(error.filename or source), Exit.SYSTEM, [found])
    if not isinstance(error, PartitionError) and reached_memory_limit(os.getpid()):
        error = MemoryError()  # Compiled code may raise another in its place.
    problem = problem_of(error if isinstance(error, PartitionError) else internal_error(error))
    return Outcome(source, EXIT_OF_KIND[problem.kind], problem.diagnostics)
