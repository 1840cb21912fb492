"""How large an input may be. Whoever runs the product sets these, never a request."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    max_bytes: int = 512 * 1024 * 1024
    """Of the input, after it is decompressed."""
    max_ops: int = 2_000_000
    max_nesting: int = 64
    """Of regions. It can be lowered; the IR holds no more than 64 levels."""
