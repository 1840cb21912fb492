"""A TopologyProto: the shape of a mesh of TPU cores, and the host that owns each."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from partitioner.diagnostics import count
from partitioner.dialects.protos import message_class, parse_message

RANK = 4
"""A core's coordinates are x, y and z of its chip, and its number on the chip."""

Coordinates = tuple[int, ...]

_MESSAGE = "tensorflow.tpu.TopologyProto"


class Core(NamedTuple):
    """What TensorFlow calls `/task:{task}/device:TPU:{device}`."""

    coordinates: Coordinates
    task: int
    device: int


@dataclass(frozen=True)
class Topology:
    """The fields of the message. `cores` means something only if there is no `fault`."""

    shape: Coordinates
    tasks: int
    devices_per_task: int
    flat_coordinates: tuple[int, ...]

    @functools.cached_property
    def cores(self) -> dict[Coordinates, Core]:
        """By task and then by device. A mesh may have places that hold no core."""
        return {
            each: Core(each, *divmod(index, self.devices_per_task))
            for index, each in enumerate(split_coordinates(self.flat_coordinates))
        }

    def __str__(self) -> str:
        return "×".join(map(str, self.shape))

    def contains(self, coordinates: Coordinates) -> bool:
        return all(0 <= at < size for at, size in zip(coordinates, self.shape, strict=True))

    def encode(self) -> bytes:
        message = message_class(_MESSAGE)(
            mesh_shape=self.shape,
            num_tasks=self.tasks,
            num_tpu_devices_per_task=self.devices_per_task,
            device_coordinates=self.flat_coordinates,
        )
        return bytes(message.SerializeToString(deterministic=True))

    @functools.cached_property
    def fault(self) -> str:
        """Why no TPU system has this topology, as a clause that follows its name; or ""."""
        return next(self._faults(), "")

    def _faults(self) -> Iterator[str]:
        if len(self.shape) != RANK:
            yield f"has a mesh of rank {len(self.shape)}, not {RANK} (x, y, z and core)"
        if min(self.shape) < 1:
            yield f"has the mesh {self}, with a size below 1"
        hosts = f"{count(self.tasks, 'host')} × {count(self.devices_per_task, 'core')}"
        if min(self.tasks, self.devices_per_task) < 1:
            yield f"has {hosts}"
        wanted, found = self.tasks * self.devices_per_task * RANK, len(self.flat_coordinates)
        if found != wanted:
            yield f"has {count(found, 'coordinate')}, not {hosts} × {RANK} = {wanted}"
        seen: set[Coordinates] = set()
        for each in split_coordinates(self.flat_coordinates):
            if not self.contains(each):
                yield f"has a core at {each}, outside its {self} mesh"
            if each in seen:
                yield f"has two cores at {each}"
            seen.add(each)


def split_coordinates(flat: Sequence[int]) -> list[Coordinates]:
    return [tuple(flat[start : start + RANK]) for start in range(0, len(flat), RANK)]


@functools.lru_cache(maxsize=4)
def decode_topology(data: bytes) -> Topology | None:
    """None if the bytes are no TopologyProto. One that is may still have a `fault`."""
    message = parse_message(_MESSAGE, data) if data else None
    # Some texts happen to parse, as unknown fields.
    if message is None or not message.mesh_shape:
        return None
    return Topology(
        tuple(message.mesh_shape),
        message.num_tasks,
        message.num_tpu_devices_per_task,
        tuple(message.device_coordinates),
    )
