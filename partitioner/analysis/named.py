"""Resources that are found by name. Each device has a name space of its own."""

from collections.abc import Sequence
from typing import NamedTuple

from partitioner.dialects import device, tf
from partitioner.dialects.device_names import DeviceName, canonical_device, parse_device
from partitioner.ir import Block, Module, Operation
from partitioner.ops import Effect, effect_of
from partitioner.ops.resources import resource_name


class Named(NamedTuple):
    """State that any function can find. Equal names are certainly one resource."""

    container: bytes
    name: bytes
    device: str = ""


def name_of(op: Operation) -> Named | None:
    name = resource_name(op)
    if name is None:
        return None
    return Named(op.attrs.data("container"), name, canonical_device(home_of(op)))


def home_of(op: Operation) -> str:
    """The device on which the op finds its resource. A cluster's logical core is only a hint."""
    name = device.placement_of(op)
    return "" if f"{tf.REPLICATED_CORE}:" in name else name


def named_resources_in(block: Block) -> list[Operation]:
    """The ops, at any depth, that look a resource up by its name."""
    kinds = [k for k in block.possible_kinds() if effect_of(k) is Effect.ALLOCATE]
    return [op for op in block.find(*kinds) if resource_name(op) is not None]


class NamedResources:
    """Tells which resources of one name may be one, because their devices are left open."""

    def __init__(self, module: Module) -> None:
        # Devices that give the same parts of a name are equal or distinct, so only those of
        # different forms are compared. That keeps thousands of replicas linear.
        self._devices: dict[tuple[bytes, bytes], dict[object, dict[str, None]]] = {}
        self._overlaps: dict[Named, list[Named]] = {}
        for op in named_resources_in(module.body):
            if named := name_of(op):
                forms = self._devices.setdefault((named.container, named.name), {})
                forms.setdefault(_form(named.device), {})[named.device] = None

    def overlaps(self, named: Named) -> Sequence[Named]:
        """For each namesake that it may be, the resource that both would then stand for.

        Two resources may be one exactly if they share one of these, or one is the other's.
        """
        forms = self._devices.get((named.container, named.name), {})
        if len(forms) < 2:
            return ()
        if named not in self._overlaps:
            own = _form(named.device)
            others = [each for form in forms if form != own for each in forms[form]]
            meets = [_meet(named.device, other) for other in others]
            self._overlaps[named] = [named._replace(device=m) for m in meets if m is not None]
        return self._overlaps[named]


def _physical(name: str) -> DeviceName | None:
    parsed = parse_device(name)
    return None if parsed is None or parsed.type == "COMPOSITE" else parsed


def _form(name: str) -> object:
    """Which parts the name leaves open. A virtual device may be any, and is a form of its own."""
    parsed = _physical(name)
    return name if parsed is None else tuple([part is None for part in parsed])


def _meet(left: str, right: str) -> str | None:
    first, second = _physical(left), _physical(right)
    if first is None or second is None:
        return " ".join(sorted([left, right]))
    both = first.meet(second)
    return None if both is None else str(both)
