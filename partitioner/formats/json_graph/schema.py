"""The objects of the JSON graph. The published JSON Schema is generated from them."""

from typing import Literal

import msgspec
from msgspec import UNSET, UnsetType

VERSION = 1
NO_JSON = msgspec.Raw(b"")
"""Absent `attrs` or `types`. Both stay undecoded, so that equal ones are decoded only once."""


class _Object(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    pass


class Argument(_Object, kw_only=True):
    """An argument of a function or of a region."""

    name: str = ""
    type: str
    attrs: msgspec.Raw = NO_JSON
    loc: str = ""


class Result(_Object):
    """A result of a function."""

    type: str
    attrs: msgspec.Raw = NO_JSON


class Node(_Object, kw_only=True):
    """One op. Inputs are `name`, `name:1` for a further output, or `^name` for control.

    `types` may be omitted where the op, its attributes and its inputs determine them.
    """

    name: str = ""
    op: str
    inputs: list[str] = []
    types: msgspec.Raw = NO_JSON
    attrs: msgspec.Raw = NO_JSON
    regions: "tuple[Region, ...]" = ()
    origin: str = msgspec.field(default="", name="from")
    loc: str = ""


class Region(_Object, kw_only=True):
    """Either `graph` and `fetch`, with nodes in any order, or `body` and `return`, in order.

    A `return` of null says that the last node of `body` ends the region itself.
    """

    args: list[Argument] = []
    graph: list[Node] | None = None
    fetch: list[str] | None = None
    body: list[Node] | None = None
    returned: list[str] | UnsetType | None = msgspec.field(default=UNSET, name="return")


class Function(_Object, kw_only=True):
    """A function. One with neither `graph` nor `body` is a declaration."""

    name: str
    visibility: Literal["", "public", "private", "nested"] = ""
    args: list[Argument] = []
    results: list[Result] | None = None
    attrs: msgspec.Raw = NO_JSON
    graph: list[Node] | None = None
    fetch: list[str] | None = None
    body: list[Node] | None = None
    returned: list[str] | UnsetType | None = msgspec.field(default=UNSET, name="return")
    loc: str = ""


class Member(_Object):
    """An op or a module at the top level, and its position among the module's members."""

    position: int
    node: Node | None = None
    module: "Graph | None" = None


class Graph(_Object, kw_only=True):
    """A module."""

    schema: str = msgspec.field(default="", name="$schema")
    version: int
    name: str = ""
    attrs: msgspec.Raw = NO_JSON
    functions: list[Function]
    members: list[Member] = []
    loc: str = ""
