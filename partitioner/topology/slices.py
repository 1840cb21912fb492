"""The slices that the option `topology` can name. docs/topology.md lists them."""

import base64
import difflib
import functools
import itertools
import math
from typing import NamedTuple

from partitioner.diagnostics import UsageError, quote
from partitioner.topology.mesh import Coordinates, Topology, decode_topology


class Slice(NamedTuple):
    chips: Coordinates
    """Along x, y and z."""
    cores_per_chip: int
    """As TensorFlow counts devices: the two cores of a v4 or v5p chip act as one."""
    host: Coordinates = (2, 2, 1)
    """The chips of one host."""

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

SLICES: dict[str, Slice] = {
    **{f"v2-{2 * x * y}": Slice((x, y, 1), 2) for x, y in _V2},
    **{f"v3-{2 * x * y}": Slice((x, y, 1), 2) for x, y in _V3},
    **{f"{v}-{x}x{y}x{z}": Slice((x, y, z), 1) for v in ("v4", "v5p") for x, y, z in _CUBES},
    **{f"v5e-{x}x{y}": Slice((x, y, 1), 1, (x, y, 1)) for x, y in _ONE_HOST},
    **{f"v5e-{x}x{y}": Slice((x, y, 1), 1) for x, y in _MANY_HOSTS},
}


@functools.lru_cache(maxsize=4)
def topology_of_option(text: str) -> bytes:
    """The TopologyProto that a slice's name or a base64 text stands for, or a `UsageError`."""
    name = text.strip().lower()
    if name in SLICES:
        return SLICES[name].topology().encode()
    data = _from_base64(text)
    topology = decode_topology(data)
    if topology is None:
        close = _of_size(name) or difflib.get_close_matches(name[:40], SLICES, n=3, cutoff=0.5)
        raise UsageError(
            "bad-option",
            f"The topology {quote(text, 40)} is neither a slice nor a TopologyProto in base64.",
            f"Name a slice, such as {', '.join(close or ['v3-8', 'v4-2x2x2', 'v5e-4x4'])}.",
        )
    if topology.fault:
        message = f"The option `topology` {topology.fault}."
        raise UsageError("bad-option", message, "Pass what Topology.serialized() returns.")
    return data


def _of_size(name: str) -> list[str]:
    """The slices that a name such as `v4-8` means. It counts two cores a chip, but one for v5e."""
    generation, _, size = name.replace("v5litepod", "v5e").partition("-")
    per_chip = 1 if generation == "v5e" else 2
    return [
        known
        for known, each in SLICES.items()
        if known.startswith(f"{generation}-") and str(math.prod(each.chips) * per_chip) == size
    ]


def _from_base64(text: str) -> bytes:
    """Takes both alphabets, wrapped lines, no padding, and a `+` that a URL made a space."""
    letters = "".join(text.strip().replace(" ", "+").split()).rstrip("=")
    try:
        return base64.b64decode(letters + "=" * (-len(letters) % 4), "-_", validate=True)
    except ValueError:
        return b""
