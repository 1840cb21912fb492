"""MLIR locations, and the node names and source lines that TensorFlow keeps in them."""

import itertools
import re

from partitioner.diagnostics import SourceLine
from partitioner.formats.mlir.scanner import STRING, SUFFIX_ID, Scanner
from partitioner.formats.stacks import users_line

# Neither a file (followed by a line number) nor an op type (which TensorFlow ends with a colon).
_NAME = re.compile(rf"({STRING})(\s*:)?")
_PLAIN_NAME = re.compile(STRING)
_PART = re.compile(rf"({STRING})(?:\s*:\s*([0-9]{{1,9}}))?|#{SUFFIX_ID}")
_MOST_PARTS = 5000
"""Aliases can make a location exponentially long, or endless."""


def node_name(location: str) -> str:
    """The name in the text between `loc(` and `)`, or "" if it has none."""
    for found in _NAME.finditer(location):
        if not found[2] and not found[1].endswith(':"'):
            name = Scanner(found[1]).string().decode(errors="replace")
            # In a function, TensorFlow writes `node@function`.
            return name if is_plain_name(location) else name.partition("@")[0]
    return ""


def is_plain_name(location: str) -> bool:
    """Whether the location says nothing but a name."""
    return _PLAIN_NAME.fullmatch(location) is not None and not location.endswith(':"')


def source_line(
    locations: dict[int, str], aliases: dict[str, str], position: int
) -> SourceLine | None:
    """The user's line in the location of the op at `position`.

    MLIR writes a callee before its caller. TensorFlow's importer writes an op's type and then its
    stack the other way round, and an inliner puts the stack of the call behind that.
    """
    stacks: list[list[tuple[str, int]]] = [[]]
    pending = list(_PART.finditer(locations.get(position, "")))[::-1]
    for _ in range(_MOST_PARTS):
        if not pending:
            break
        part = pending.pop()
        if part[1] is None:
            inner = itertools.islice(_PART.finditer(aliases.get(part[0], "")), _MOST_PARTS)
            pending += list(inner)[::-1] if len(pending) < _MOST_PARTS else ()
        elif part[2]:
            stacks[-1].append((Scanner(part[1]).string().decode(errors="replace"), int(part[2])))
        elif part[1].endswith(':"'):
            stacks.append([])
    return users_line(itertools.chain(stacks[0], *map(reversed, stacks[1:])))
