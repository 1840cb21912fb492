"""A cluster's shardings in the form that the compiler gets."""

import functools
import re
from dataclasses import replace

from partitioner.dialects import sharding
from partitioner.dialects.protos import parse_message
from partitioner.dialects.sharding import Kind, Sharding
from partitioner.ir import Attr
from partitioner.ir.attributes import string_bytes

_IOTA = re.compile(r"<=\[([\d,]+)\](?:T\(([\d,]+)\))?", re.ASCII)


@functools.lru_cache(maxsize=256)
def serialized(encoded: Attr) -> bytes:
    """A valid sharding as an `xla.OpSharding`. HLO text is simplified as XLA's parser does it."""
    data = string_bytes(encoded)
    if not isinstance(encoded, str) or parse_message("xla.OpSharding", data) is not None:
        return data
    given = sharding.decode(encoded)
    assert given is not None
    simple = _simplified(given) if given.subgroups == (Kind.REPLICATED,) else given
    message = simple.message()
    if simple.kind is Kind.MAXIMAL:
        message.ClearField("tile_assignment_dimensions")
    iota = _IOTA.search("".join(encoded.split()))
    if iota and simple.kind is Kind.TILED and simple.devices == given.devices:
        message.ClearField("tile_assignment_devices")
        message.iota_reshape_dims.extend(map(int, iota[1].split(",")))
        axes = map(int, iota[2].split(",")) if iota[2] else range(iota[1].count(",") + 1)
        message.iota_transpose_perm.extend(axes)
    return bytes(message.SerializeToString(deterministic=True))


def _simplified(partial: Sharding) -> Sharding:
    """For a sharding whose last dimension counts the copies of each tile."""
    copies, devices = partial.tiles[-1], partial.devices
    if copies == len(devices):
        return Sharding(Kind.REPLICATED)
    if copies <= 1:
        return replace(partial, tiles=partial.splits, subgroups=()) if copies else partial
    groups = [sorted(devices[start : start + copies]) for start in range(0, len(devices), copies)]
    return replace(partial, devices=tuple(core for group in groups for core in group))
