"""What a user is told about an exception that nobody expected."""

import traceback
from pathlib import Path

from partitioner.diagnostics import InternalError


def describe_fault(cause: BaseException) -> str:
    """Names the exception and its line, but not its text, which may quote a graph."""
    frames = traceback.extract_tb(cause.__traceback__)
    where = f" at {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    return type(cause).__name__ + where


def internal_error(cause: Exception) -> InternalError:
    if isinstance(cause, MemoryError):
        fix = "Give the process more memory, or send a smaller graph."
        return InternalError("out-of-memory", "There is not enough memory for this graph.", fix)
    message = f"The partitioner failed, which is an internal error ({describe_fault(cause)})."
    return InternalError("internal", message, "Please report it, with the graph.")
