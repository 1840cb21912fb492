"""The device of each resource that is found by name. One name on two devices is two resources."""

from collections.abc import Iterator, Mapping
from itertools import combinations

from partitioner.dialects import device, tf
from partitioner.dialects.device_names import DeviceName, parse_device
from partitioner.ir import Function, Operation
from partitioner.ops import Effect, calls, effect_of
from partitioner.ops.resources import resource_name

Name = tuple[bytes, bytes]
"""The container and the shared name."""
Home = tuple[DeviceName, str]
"""What is known of the device, and the text of one that may stand for any, such as an alias."""

_ANYWHERE: Home = DeviceName(), ""


class Homes:
    """Where the handles of some functions find their resources.

    Passes may settle a device that was left open. Given the homes from `before` they ran, such a
    handle keeps its old home, so that it has the same number in both graphs.
    """

    def __init__(self, functions: Mapping[str, Function], before: "Homes | None" = None) -> None:
        self._by_name: dict[Name, set[Home]] = {}
        self._by_node: dict[tuple[Name, str], set[Home]] = {}
        self._home: dict[Operation, Home] = {}
        groups: dict[tuple[Name, Home | None], list[Operation]] = {}
        for op, name, home in _handles(functions):
            self._home[op] = home
            old = before._former(op, name, home) if before else None
            groups.setdefault((name, old), []).append(op)
        for (name, old), ops in groups.items():
            if name not in self._by_name:
                self._by_name[name] = set(before._by_name.get(name, ())) if before else set()
            homes = {self._home[op] for op in ops}
            if old is not None and all(_may_be_one(*pair) for pair in combinations(homes, 2)):
                self._home.update(dict.fromkeys(ops, old))
            for op in ops:
                self._by_name[name].add(self._home[op])
                self._by_node.setdefault((name, op.origin), set()).add(self._home[op])
        self._by_form: dict[Name, dict[tuple[bool, ...], list[Home]]] = {}
        for name, homes in self._by_name.items():
            for home in sorted(homes, key=str) if len(homes) > 1 else ():
                self._by_form.setdefault(name, {}).setdefault(_form(home), []).append(home)

    def _former(self, op: Operation, name: Name, home: Home) -> Home | None:
        """The home that the op had here, if `home` keeps it apart from the same others."""
        homes = self._by_name.get(name, set())
        if len(homes) == 1:
            return next(iter(homes))
        homes = self._by_node.get((name, op.origin), set())
        return next((each for each in homes if len(homes) == 1 and _narrows(home, each)), None)

    def of(self, op: Operation) -> Home:
        return self._home[op]

    def overlapping(self, name: Name, home: Home) -> list[Home]:
        """The other homes of this name that may be the same device."""
        # Two names that give the same parts differ in one of them.
        own = None if home[1] else _form(home)
        forms = self._by_form.get(name, {})
        others = [each for form, homes in forms.items() if form != own for each in homes]
        return [each for each in others if each != home and _may_be_one(home, each)]

    def describe(self, name: Name, home: Home) -> str:
        """The device, where the name alone does not tell the resource."""
        return str(home[0]) if name in self._by_form else ""


def name_of(op: Operation) -> Name | None:
    """None if the op makes a new resource on each run."""
    name = resource_name(op)
    return None if name is None else (op.attrs.data("container"), name)


def _handles(functions: Mapping[str, Function]) -> Iterator[tuple[Operation, Name, Home]]:
    launched: dict[str, Home | None] = {}
    for function in functions.values():
        for op in function.body.find(device.LAUNCH_FUNC):
            launched.update(dict.fromkeys(calls.callees_of(op), _home_of(op)))
    for key, function in functions.items():
        possible = function.body.possible_kinds()
        kinds = [each for each in possible if effect_of(each) is Effect.ALLOCATE]
        for op in function.body.find(*kinds):
            if (name := name_of(op)) is not None:
                yield op, name, _home_of(op) or launched.get(key) or _ANYWHERE


def _home_of(op: Operation) -> Home | None:
    """The op's own device, or that of the nearest launch. A logical core is only a hint."""
    launch = op.enclosing(device.LAUNCH)
    text = op.attrs.string(tf.DEVICE) or (launch.attrs.string(tf.DEVICE) if launch else "")
    name = parse_device(text)
    if name is None:
        return DeviceName(), text
    if name.type == "COMPOSITE":
        return DeviceName(), str(name)
    return (name, "") if text and name.type != tf.REPLICATED_CORE else None


def _form(home: Home) -> tuple[bool, ...]:
    return (*[part is None for part in home[0]], bool(home[1]))


def _may_be_one(left: Home, right: Home) -> bool:
    return all(a is None or b is None or a == b for a, b in zip(left[0], right[0], strict=True))


def _narrows(new: Home, old: Home) -> bool:
    return all(was is None or was == now for was, now in zip(old[0], new[0], strict=True))
