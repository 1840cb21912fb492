"""What the passes did with the user's nodes, and why."""

from typing import Literal

import msgspec

Action = Literal["hoisted", "sunk", "kept", "moved", "removed", "rewritten"]


class Decision(msgspec.Struct, frozen=True, gc=False):
    """What a pass did with one of the user's nodes, or did not do, and why."""

    node: str
    op: str
    action: Action
    reason: str
    by: str
    source_location: int
    """Tells apart nodes of one name in different functions."""
