"""MLIR locations, and the node names that TensorFlow keeps in them."""

import re

from partitioner.formats.mlir.scanner import STRING, Scanner

# Neither a file (followed by a line number) nor an op type (which TensorFlow ends with a colon).
_NAME = re.compile(rf"({STRING})(\s*:)?")
_PLAIN_NAME = re.compile(STRING)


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
