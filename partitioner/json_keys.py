"""Refuses a JSON object that has a key twice. msgspec would keep the last one without a word."""

import contextlib
import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from partitioner.diagnostics import GraphError, PartitionError, Place, quote
from partitioner.json_bytes import encode_json

Pairs = Sequence[tuple[str, Any]]

_ESCAPED_QUOTE = rb"\u0022"


def unique_keys(pairs: Pairs) -> dict[str, Any]:
    """An `object_pairs_hook` for Python's `json`."""
    entries = dict(pairs)
    if len(entries) < len(pairs):
        raise _repeated(pairs)
    return entries


def check_keys(text: bytes, decoded: object, pointer: str = "") -> None:
    """As `search_keys`, but five times as fast. `decoded` is what msgspec made of the text.

    A key that was dropped took its quotes with it. So do defaults that were spelled out, which is
    why missing quotes only start a search. Nothing may add quotes: Structs need `omit_defaults`.
    Raw values are not looked into, so check each when it is decoded.
    """
    if encode_json(decoded).count(b'"') != text.count(b'"') or _ESCAPED_QUOTE in text:
        search_keys(text, pointer)


def search_keys(text: bytes, pointer: str = "") -> None:
    """Raises for a repeated key at any depth of a text that is known to be JSON, at `pointer`."""
    source = text.decode(errors="replace")
    with contextlib.suppress(RecursionError):  # A reader refuses such nesting, and says where.
        try:
            # This keeps no object. Only a text with a fault is held whole, to find the place.
            json.loads(source, object_pairs_hook=lambda each: not unique_keys(each), parse_int=str)
        except GraphError:
            document = json.loads(source, object_pairs_hook=tuple, parse_int=str)
            raise _locate(document, pointer) from None


def _locate(document: Any, pointer: str) -> PartitionError:
    """Objects are tuples of pairs. The node is the innermost object that has an `op`."""
    pending = [(document, pointer, "")]
    while True:
        value, here, node = pending.pop()
        entries = dict(value) if isinstance(value, tuple) else dict(enumerate(value))
        if "op" in entries and isinstance(entries.get("name"), str):
            node = entries["name"]
        if len(entries) < len(value):
            return _repeated(value).at(Place(here), node)
        pending += [
            (each, f"{here}/{str(key).replace('~', '~0').replace('/', '~1')}", node)
            for key, each in reversed(entries.items())
            if isinstance(each, tuple | list)
        ]


def _repeated(pairs: Pairs) -> GraphError:
    key = next(key for key, times in Counter(key for key, _ in pairs).items() if times > 1)
    return GraphError("duplicate-name", f"The key {quote(key)} is given twice.", "Keep one.")
