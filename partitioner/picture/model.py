"""What a picture shows. The page gets it as JSON, and `static/model.js` reads it."""

from typing import Literal

import msgspec

from partitioner.diagnostics import Diagnostic
from partitioner.topology.mesh import Coordinates, Core

NONE = -1

Role = Literal[
    "op", "argument", "function", "replicate", "cluster", "host", "launch", "region", "scope", "run"
]
"""All but the first two are boxes. A scope and a run are not in the graph: they only fold it."""

LEAVES = ("op", "argument")

Tint = Literal["", "tpu", "host", "transfer"]
Move = Literal["", "hoisted", "sunk"]


class Item(msgspec.Struct, array_like=True):
    """A node or a box. Items refer to each other by their places in one list."""

    parent: int
    role: Role
    name: str
    op: str = ""
    note: str = ""
    """A node's types, or a box's replicas, device or cost."""
    tint: Tint = ""
    """Where it runs or is tagged to run; `host` is for ops that leave a cluster for its host."""
    move: Move = ""
    story: int = NONE
    """The user's node that it stands for, or its own purpose, as a place in `View.stories`."""
    inputs: list[int] = []
    controls: list[int] = []
    calls: list[str] = []
    transfers: list[int] = []
    """The nodes that send to it, between a TPU and its host."""


class Mesh(msgspec.Struct):
    """Where the replicas of one cluster run. Without a topology, only their number is known."""

    cluster: str
    replicas: int
    cores: list[Core] = []
    assigned: list[list[Coordinates]] = []
    """Each replica's cores."""


class Problem(msgspec.Struct):
    diagnostic: Diagnostic
    stories: list[int]


class View(msgspec.Struct):
    pipeline: str
    before: list[Item]
    after: list[Item] | None
    """None if the graph was refused."""
    stories: list[str]
    """The explanation of each of the user's nodes, and then of the ops that passes added."""
    made_for: dict[int, list[int]]
    """For the story of a transfer, a compile op or an execute op, those of the user's nodes."""
    meshes: list[Mesh]
    problems: list[Problem]
