"""Chooses cores for the replicas of a cluster."""

import functools
import math

from partitioner.topology.mesh import RANK, Coordinates, Topology


@functools.lru_cache(maxsize=4)
def default_assignment(topology: Topology, replicas: int, cores: int) -> tuple[int, ...]:
    """A `device_assignment`, for replicas that fit into a topology without a fault.

    Replicas of one core keep the order of tasks and devices: the graph's variables, feeds and
    enqueue ops were placed for that. A larger replica gets a compact box of chips, and the boxes
    follow a path that snakes through the mesh, so that each is beside the one before it.
    """
    if cores == 1:
        return topology.flat_coordinates[: replicas * RANK]
    box = _box(topology, cores)
    boxes = tuple(size // part for size, part in zip(topology.shape, box, strict=False))

    def place_on_path(core: Coordinates) -> tuple[int, int, int]:
        outer, inner = zip(*map(divmod, core, box), strict=True)
        return _snake(outer, boxes), _snake(inner, box), core[-1]

    path = sorted(topology.cores, key=place_on_path)
    return tuple(at for core in path[: replicas * cores] for at in core)


def _box(topology: Topology, cores: int) -> Coordinates:
    """The most compact box of chips that holds one replica and tiles the mesh.

    If there is none, it is one chip, and a replica takes a stretch of the path. Flat boxes win a
    tie, since a host's chips lie in one plane.
    """
    width, depth, height, per_chip = topology.shape
    chips, rest = divmod(cores, per_chip)
    if rest or len(topology.cores) != math.prod(topology.shape):
        return (1, 1, 1)
    divisors = [each for each in range(1, chips + 1) if chips % each == 0]
    fitting = [
        (x, y, chips // (x * y))
        for x in divisors
        for y in divisors
        if chips % (x * y) == width % x == depth % y == 0 and height % (chips // (x * y)) == 0
    ]
    return min(fitting, key=lambda box: (sum(box), box[2], box[1]), default=(1, 1, 1))


def _snake(point: Coordinates, shape: Coordinates) -> int:
    """The point's number on a path that runs along x, and turns back at the end of each row."""
    number = 0
    for at, size in zip(point[::-1], shape[::-1], strict=True):
        number = number * size + (size - 1 - at if number % 2 else at)
    return number
