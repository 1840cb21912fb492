"""XLA's OpSharding, which an attribute holds as a serialized protobuf or as HLO text."""

import enum
import functools
import math
import re
from dataclasses import dataclass, replace
from typing import Any

from partitioner.dialects.protos import message_class, parse_message
from partitioner.ir import Operation
from partitioner.ir.attributes import string_attr, string_bytes
from partitioner.ir.core import MAX_NESTING
from partitioner.ir.verifier import invalid

SHARDING_OP = "tf.XlaSharding"
PARTITIONED_INPUT_V1 = "tf.TPUPartitionedInput"
PARTITIONED_OUTPUT_V1 = "tf.TPUPartitionedOutput"

SHARDING = "_XlaSharding"
SHARDING_V2 = "_XlaShardingV2"
CORES = "num_cores_per_replica"
USE_SPMD = "use_spmd_for_xla_partitioning"
INPUT_SHARDINGS = "input_sharding_configuration"
OUTPUT_SHARDINGS = "output_sharding_configuration"

MOST_CORES = 1 << 16

Encoded = str | bytes
"""A sharding as an attribute holds it."""

REPLICATED: Encoded = ""


class Kind(enum.IntEnum):
    """Numbered as in the protobuf, which calls a tiled sharding OTHER."""

    REPLICATED = 0
    MAXIMAL = 1
    TUPLE = 2
    TILED = 3
    MANUAL = 4
    UNKNOWN = 5
    UNREDUCED = 6


@dataclass(frozen=True)
class Sharding:
    """Two spellings of one sharding decode to equal values."""

    kind: Kind
    tiles: tuple[int, ...] = ()
    """The number of tiles along each dimension of the tensor, then along each subgroup."""
    devices: tuple[int, ...] = ()
    """The core of each tile in row-major order, or the one core of a maximal sharding."""
    subgroups: tuple[Kind, ...] = ()
    """What the last entries of `tiles` stand for. REPLICATED ones are copies of a tile."""
    elements: tuple["Sharding", ...] = ()
    """The parts of a tuple."""

    @property
    def splits(self) -> tuple[int, ...]:
        """Into how many pieces each dimension of the tensor is cut."""
        return self.tiles[: len(self.tiles) - len(self.subgroups)]

    def message(self) -> Any:
        """The `xla.OpSharding`, with its devices listed in full."""
        is_partial = self.subgroups == (Kind.REPLICATED,)
        return message_class("xla.OpSharding")(
            type=self.kind,
            tile_assignment_dimensions=(1,) if self.kind is Kind.MAXIMAL else self.tiles,
            tile_assignment_devices=self.devices,
            tuple_shardings=[each.message() for each in self.elements],
            replicate_on_last_tile_dim=is_partial,
            last_tile_dims=() if is_partial else self.subgroups,
        )


@functools.lru_cache(maxsize=256)
def on_core(core: int) -> Encoded:
    """The maximal sharding that puts a whole tensor on one core."""
    return string_attr(Sharding(Kind.MAXIMAL, devices=(core,)).message().SerializeToString())


@functools.lru_cache(maxsize=256)
def decode(encoded: Encoded) -> Sharding | None:
    """The sharding in either form, or None if it is neither."""
    if not encoded:
        return Sharding(Kind.REPLICATED)
    message = parse_message("xla.OpSharding", string_bytes(encoded))
    try:
        if message is not None:
            return _from_message(message)
        return _from_text(encoded) if isinstance(encoded, str) else None
    except ValueError:
        return None


def equivalent(left: Encoded, right: Encoded) -> bool:
    return left == right or (decode(left) is not None and decode(left) == decode(right))


def sharding_of(op: Operation) -> Encoded | None:
    """The sharding that an op is annotated with; of two spellings, the newer."""
    old, new = (op.attrs.get(name) for name in (SHARDING, SHARDING_V2))
    if not isinstance(old, Encoded):
        old = None
    if not isinstance(new, Encoded):
        return old
    if old is not None and not equivalent(old, new):
        problem = f"has a `{SHARDING}` and a `{SHARDING_V2}` that differ"
        raise invalid(op, problem, "Make them agree, or remove one.", "sharding-mismatch")
    return new


def _from_message(message: Any) -> Sharding:
    kind = Kind(message.type)
    devices = tuple(message.tile_assignment_devices)
    if kind is not Kind.TILED:
        elements = tuple(_from_message(each) for each in message.tuple_shardings)
        return Sharding(kind, devices=devices, elements=elements)
    if message.iota_reshape_dims:
        devices = _iota(tuple(message.iota_reshape_dims), tuple(message.iota_transpose_perm))
    copies = [Kind.REPLICATED] if message.replicate_on_last_tile_dim else []
    subgroups = (*copies, *map(Kind, message.last_tile_dims))
    return Sharding(kind, tuple(message.tile_assignment_dimensions), devices, subgroups)


def _iota(dims: tuple[int, ...], permutation: tuple[int, ...]) -> tuple[int, ...]:
    """The numbers from 0, reshaped to `dims`, transposed and flattened."""
    axes = list(range(len(dims)))
    is_small = len(dims) <= MAX_NESTING and min(dims) > 0 and math.prod(dims) <= MOST_CORES
    if not is_small or sorted(permutation or axes) != axes:
        raise ValueError
    devices = [0]
    for axis in permutation or axes:
        stride = math.prod(dims[axis + 1 :])
        devices = [start + step * stride for start in devices for step in range(dims[axis])]
    return tuple(devices)


_LIST = r"\d+(?:,\d+)*"
_IGNORED = re.compile(r'"(?:[^"\\]|\\.)*"?|/\*\w*=\d*\*/|\s')
_METADATA = re.compile(r"metadata=\{(?:[^{}]|\{[^{}]*\})*\}|shard_(?:as|like)\d+")
_LEAF = re.compile(
    r"\{(?:(?P<whole>replicated|manual|unknown|unreduced)|maximaldevice=(?P<core>-?\d+)"
    rf"|devices=\[(?P<tiles>{_LIST})\]"
    rf"(?:(?P<devices>{_LIST})|<=\[(?P<dims>{_LIST})\](?:T\((?P<permutation>{_LIST})\))?)"
    r"(?:(?P<partial>last_tile_dim_replicate)|last_tile_dims=\{(?P<subgroups>[a-z,]+)\})?)\}",
    re.ASCII,
)
_KINDS = {kind.name.lower(): kind for kind in Kind}


def _from_text(text: str) -> Sharding:
    """Reads `{replicated}`, `{devices=[2,1]<=[2]}` and the like, or a tuple of them."""
    text = _METADATA.sub("", _IGNORED.sub("", text))
    if found := _LEAF.fullmatch(text):
        return _from_leaf(found)
    leaves = list(_LEAF.finditer(text))
    if text != "{" + ",".join(each[0] for each in leaves) + "}":
        raise ValueError
    return Sharding(Kind.TUPLE, elements=tuple(map(_from_leaf, leaves)))


def _from_leaf(found: re.Match[str]) -> Sharding:
    def numbers(group: str) -> tuple[int, ...]:
        return tuple(map(int, found[group].split(","))) if found[group] else ()

    if found["whole"]:
        return Sharding(_KINDS[found["whole"]])
    if found["core"]:
        return Sharding(Kind.MAXIMAL, devices=numbers("core"))
    devices = numbers("devices") or _iota(numbers("dims"), numbers("permutation"))
    tiled = Sharding(Kind.TILED, numbers("tiles"), devices)
    names = found["subgroups"].split(",") if found["subgroups"] else []
    names += ["replicated"] if found["partial"] else []
    if not _KINDS.keys() >= set(names):
        raise ValueError
    return replace(tiled, subgroups=tuple(_KINDS[name] for name in names))
