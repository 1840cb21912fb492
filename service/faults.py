"""What a user is told about an exception that nobody expected."""

import traceback
from pathlib import Path

from partitioner.diagnostics import InternalError


def internal_error(cause: Exception) -> InternalError:
    """Names the exception and its line, but not its text, which may quote a graph."""
    if isinstance(cause, MemoryError):
        fix = "Give the process more memory, or send a smaller graph."
        return InternalError("out-of-memory", "There is not enough memory for this graph.", fix)
    frame = traceback.extract_tb(cause.__traceback__)[-1]
    where = f"{type(cause).__name__} at {Path(frame.filename).name}:{frame.lineno}"
    message = f"The partitioner failed, which is a fault of ours ({where})."
    return InternalError("internal", message, "Please report it, with the graph.")
