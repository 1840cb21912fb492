"""TensorFlow's device names, which have several spellings for one device."""

import functools
import re
from typing import Any, NamedTuple

from partitioner.dialects import tf
from partitioner.ir import Attrs, Module

DEVICES = "tf.devices"
"""On a module: the devices that it runs on, as a list or as the keys of a dictionary."""
ARGUMENT_DEVICE = "tf.device"
REPLICATED_HOST = "TPU_REPLICATED_HOST"

_PART = re.compile(
    r"/job:(?P<job>[A-Za-z]\w*|\*)|/replica:(?P<replica>\d{1,9}|\*)|/task:(?P<task>\d{1,9}|\*)"
    r"|/device:(?P<type>[A-Za-z]\w*|\*)(?::(?P<index>\d{1,9}|\*))?"
    r"|/(?P<legacy_type>cpu|gpu|CPU|GPU|TPU):(?P<legacy_index>\d{1,9}|\*)",
    re.ASCII,
)
_LOCAL = re.compile(r"[A-Za-z]\w*:\d{1,9}", re.ASCII)


class DeviceName(NamedTuple):
    """A part that the name leaves open is None."""

    job: str | None = None
    replica: int | None = None
    task: int | None = None
    type: str | None = None
    number: int | None = None

    def __str__(self) -> str:
        parts = zip(("job", "replica", "task"), self, strict=False)
        text = "".join(f"/{key}:{value}" for key, value in parts if value is not None)
        if self.type is None:
            return text
        return f"{text}/device:{self.type}:{'*' if self.number is None else self.number}"

    @property
    def host(self) -> str:
        """The name of the CPU of the same task."""
        return str(self._replace(type="CPU", number=0))

    def meet(self, other: "DeviceName") -> "DeviceName | None":
        """The name of the devices that both may stand for, or None if they cannot be one."""
        parts: list[Any] = []
        for own, theirs in zip(self, other, strict=True):
            if None not in (own, theirs) and own != theirs:
                return None
            parts.append(theirs if own is None else own)
        return DeviceName(*parts)


@functools.lru_cache(maxsize=1024)
def parse_device(text: str) -> DeviceName | None:
    """Reads `/job:w/task:0/device:GPU:0`, `/gpu:0` or `GPU:0`. None if it is no device name."""
    text = f"/device:{text}" if _LOCAL.fullmatch(text) else text
    parts: dict[str, str] = {}
    position = 0
    while position < len(text) and text != "/":
        found = _PART.match(text, position)
        if found is None:
            return None
        for key, value in found.groupdict().items():
            if value not in (None, "*"):
                parts[key.removeprefix("legacy_")] = value
        position = found.end()
    replica, task, number = (
        int(parts[key]) if key in parts else None for key in ("replica", "task", "index")
    )
    type = parts.get("type")
    type = type.upper() if type in ("cpu", "gpu") else type
    return DeviceName(parts.get("job"), replica, task, type, number)


@functools.lru_cache(maxsize=4096)
def canonical_device(text: str) -> str:
    """One spelling for all names of a device. Text that is no device name stays as it is."""
    name = parse_device(text)
    if name is None or (name.type is None and name.number is not None):
        return text
    return str(name)


def core_alias(core: int) -> str:
    """The virtual device that stands for a core of each replica."""
    return f"{tf.REPLICATED_CORE}_{core}"


def host_alias(core: int) -> str:
    return f"{REPLICATED_HOST}_{core}"


def listed_names(module: Module) -> list[str]:
    """The module's devices, as it spells them."""
    listed = module.attrs.get(DEVICES)
    entries = listed if isinstance(listed, tuple | Attrs) else ()
    return [each for each in entries if isinstance(each, str)]


def listed_devices(module: Module, type: str) -> list[DeviceName]:
    """The module's devices of a type, each once."""
    names = dict.fromkeys(map(parse_device, listed_names(module)))
    return [name for name in names if name and name.type == type]


def is_core(text: str) -> bool:
    """Whether the text names a TPU, or a core of each replica."""
    name = parse_device(text)
    return "TPU_REPLICATED_CORE" in text or (name is not None and name.type == "TPU")
