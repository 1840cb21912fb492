"""The slices that the option `topology` can name. docs/topology.md lists them."""

import base64
import difflib
import functools
import itertools
import math
from typing import NamedTuple

from partitioner.diagnostics import UsageError, quote
from partitioner.topology.mesh import Coordinates, Topology, decode_topology


class CoreLimits(NamedTuple):
    """One core's share of its chip."""

    memory: int
    flops: float
    """The peak for bf16, in a second."""
    bandwidth: float
    """Of its memory, in bytes a second. 0 if it is not known."""


# Where Cloud TPU's documentation gives memory in GB, it is read as GiB. That is the larger reading,
# so no program is refused over a unit.
_CORES = {
    "v2": CoreLimits(8 << 30, 22.5e12, 0),
    "v3": CoreLimits(16 << 30, 61.5e12, 450e9),
    "v4": CoreLimits(32 << 30, 275e12, 1200e9),
    "v5e": CoreLimits(16 << 30, 197e12, 819e9),
    "v5p": CoreLimits(95 << 30, 459e12, 2765e9),
    "v6e": CoreLimits(32 << 30, 918e12, 1640e9),
}


class Slice(NamedTuple):
    generation: str
    chips: Coordinates
    """Along x, y and z."""
    cores_per_chip: int
    """As TensorFlow counts devices: the two cores of a v4 or v5p chip act as one."""
    host: Coordinates = (2, 2, 1)
    """The chips of one host."""

    @property
    def core(self) -> CoreLimits:
        return _CORES[self.generation]

    def topology(self) -> Topology:
        hosts = tuple(size // part for size, part in zip(self.chips, self.host, strict=True))
        flat: list[int] = []
        for host in _grid(hosts):
            for chip in _grid(self.host):
                at = [h * size + c for h, size, c in zip(host, self.host, chip, strict=True)]
                for core in range(self.cores_per_chip):
                    flat += [*at, core]
        per_host = math.prod(self.host) * self.cores_per_chip
        return Topology((*self.chips, self.cores_per_chip), math.prod(hosts), per_host, tuple(flat))


def _grid(shape: Coordinates) -> list[Coordinates]:
    """Every point, with x changing fastest."""
    return [point[::-1] for point in itertools.product(*map(range, shape[::-1]))]


_V2 = [(2, 2), (4, 4), (8, 8), (8, 16), (16, 16)]
_V3 = [*_V2, (16, 32), (32, 32)]
_CUBES = [(2, 2, 1), (2, 2, 2), (2, 2, 4), (2, 4, 4), (4, 4, 4), (4, 4, 8), (4, 8, 8), (8, 8, 8)]
_ONE_HOST = [(1, 1), (2, 2), (2, 4)]
_MANY_HOSTS = [(4, 4), (4, 8), (8, 8), (8, 16), (16, 16)]
_COUNTED_IN_CHIPS = ("v5e", "v6e")

SLICES: dict[str, Slice] = {
    **{f"v2-{2 * x * y}": Slice("v2", (x, y, 1), 2) for x, y in _V2},
    **{f"v3-{2 * x * y}": Slice("v3", (x, y, 1), 2) for x, y in _V3},
    **{f"{v}-{x}x{y}x{z}": Slice(v, (x, y, z), 1) for v in ("v4", "v5p") for x, y, z in _CUBES},
    **{
        f"{v}-{x}x{y}": Slice(v, (x, y, 1), 1, (x, y, 1) if (x, y) in _ONE_HOST else (2, 2, 1))
        for v in _COUNTED_IN_CHIPS
        for x, y in _ONE_HOST + _MANY_HOSTS
    },
}


def _by_count(each: Slice) -> str:
    per_chip = 1 if each.generation in _COUNTED_IN_CHIPS else 2
    return f"{each.generation}-{math.prod(each.chips) * per_chip}"


_NAMES = {typed: name for name, each in SLICES.items() for typed in (name, _by_count(each))}


def slice_name(text: str) -> str:
    """The key in `SLICES` for a name as users type it, such as `v4-8` or `v5litepod-8`, or ""."""
    return _NAMES.get(text.strip().lower().replace("v5litepod", "v5e"), "")


@functools.lru_cache(maxsize=4)
def topology_of_option(text: str) -> bytes:
    """The TopologyProto that a slice's name or a base64 text stands for, or a `UsageError`."""
    if name := slice_name(text):
        return SLICES[name].topology().encode()
    data = _from_base64(text)
    topology = decode_topology(data)
    if topology is None:
        close = difflib.get_close_matches(text.strip().lower()[:40], _NAMES, n=3, cutoff=0.5)
        raise UsageError(
            "bad-option",
            f"The topology {quote(text, 40)} is neither a slice nor a TopologyProto in base64.",
            f"Name a slice, such as {', '.join(close or ['v3-8', 'v4-2x2x2', 'v5e-4x4'])}.",
        )
    if topology.fault:
        message = f"The option `topology` {topology.fault}."
        raise UsageError("bad-option", message, "Pass what Topology.serialized() returns.")
    return data


def _from_base64(text: str) -> bytes:
    """Takes both alphabets, wrapped lines, no padding, and a `+` that a URL made a space."""
    letters = "".join(text.strip().replace(" ", "+").split()).rstrip("=")
    try:
        return base64.b64decode(letters + "=" * (-len(letters) % 4), "-_", validate=True)
    except ValueError:
        return b""
