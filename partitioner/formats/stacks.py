"""Finds the user's own line in the Python stack that made a node."""

import functools
import re
from collections.abc import Iterable

from partitioner.diagnostics import SourceLine

_FRAMEWORK = re.compile(
    r"(?:^|/)(?:tensorflow/(?:python|core|compiler|dtensor)|(?:tf_)?keras/src|absl)/"
    r"|-packages/(?:tf_)?keras/|/lib/python[\d.]+/(?!(?:site|dist)-packages/)"
    r"|^<(?:frozen |embedded)|__autograph_generated_file|^$"
)
_INSTALLED = re.compile(r"(?:^|/)(?:site|dist)-packages/")


def users_line(frames: Iterable[tuple[str, int]]) -> SourceLine | None:
    """The innermost file and line that are the user's. `frames` starts with the innermost.

    An installed package counts only if the stack has nothing else, and the framework never does.
    """
    installed = None
    for file, line in frames:
        if line > 0 and not _matches(_FRAMEWORK, file):
            if not _matches(_INSTALLED, file):
                return SourceLine(file, line)
            installed = installed or SourceLine(file, line)
    return installed


@functools.lru_cache(maxsize=1024)
def _matches(pattern: re.Pattern[str], file: str) -> bool:
    return pattern.search(file.replace("\\", "/")) is not None
