"""Variables that replicas write while other replicas use them.

The plain model follows one way in which such a race can end: each replica sees only its own
writes, and replica 0 writes last. That is how the passes settle races, so it is exact where none
is left. For those that are left, a strict run gives each read a value of its own, and makes each
write count even if it is overwritten.
"""

from collections import Counter
from dataclasses import dataclass, field

from partitioner.check.memory import Fork, Memory
from partitioner.check.terms import PACKED, Terms


@dataclass
class Race:
    """What is left of the races in one replicate. The graph before is read in its light."""

    handles: set[int] = field(default_factory=set)
    writes: Counter[int] = field(default_factory=Counter)
    """Writes outside control flow. Any more than these have been sunk."""
    in_clusters: set[tuple[int, int]] = field(default_factory=set)
    """Each cluster and handle that is not lifted."""


Races = dict[int, Race]
"""By the replicate's key."""


def race_in(fork: Fork, memory: Memory) -> Race:
    written = {each[0] for each in fork.accesses if each[1]}
    race = Race()
    for handle in {each[0] for each in fork.accesses} if written else ():
        if handle in written and _is_shared(handle, memory):
            race.handles.add(handle)
        if rivals := written.intersection(memory.written_rivals(handle)):
            race.handles.update(rivals, [handle])
    for handle, is_write, cluster, is_nested in fork.accesses if race.handles else ():
        if cluster:
            race.in_clusters.add((cluster, handle))
        if is_write and not is_nested:
            race.writes[handle] += 1
    return race


def _is_shared(handle: int, memory: Memory) -> bool:
    choice = memory.terms.choices.get(handle)
    if choice is None:
        return not memory.is_apart(handle) and (handle > 0 or handle not in memory.names)
    own = {each for each in choice.options if each in memory.names}
    return choice.form != PACKED and len(own) < len(choice.options)


def is_easily_settled(race: Race, fork: Fork, memory: Memory, with_lifting: bool) -> bool:
    """Whether each variable is written once and last, or will be when it is lifted."""
    places: dict[int, int] = {}
    written: set[int] = set()
    for handle, is_write, cluster, _ in fork.accesses:
        if handle in race.handles:
            place = cluster if with_lifting else 0
            if handle in written and not (place and places[handle] == place):
                return False
            if is_write:
                written.add(handle)
                places[handle] = place
    if not race.handles.isdisjoint(memory.opaquely_used):
        return False
    if not (with_lifting or race.handles.isdisjoint(memory.compounded)):
        return False
    return all(each in memory.names and not memory.written_rivals(each) for each in race.handles)


class StrictMemory(Memory):
    """Without `races`, every access of a replica is taken to race, and none may have moved."""

    def __init__(self, terms: Terms, races: Races | None) -> None:
        Memory.__init__(self, terms)
        self._races = races
        self._copies: dict[int, int] = {}
        """The cell that stands in for each lifted variable, while its cluster runs."""
        self._copied_by: Fork | None = None
        self._read_copies: set[int] = set()
        self._copies_made = 0

    def read(self, handle: int) -> int:
        fork = self._racing(handle)
        if fork is None:
            return Memory.read(self, handle)
        self.accesses.append(handle)
        if copy := self._copy(handle, fork):
            self._read_copies.add(handle)
            return self.view(copy)
        alike = self._glimpse(handle, fork)
        return self._seen(handle, alike, self.count(alike))

    def write(self, handle: int, value: int) -> None:
        fork = self._racing(handle)
        if fork is None:
            Memory.write(self, handle, value)
            return
        self.accesses.append(handle)
        if copy := self._copy(handle, fork):
            self.store(copy, value)
        else:
            self._publish(handle, value, fork)

    def leave_cluster(self) -> None:
        fork, copies, self._copies = self._copied_by, self._copies, {}
        if fork is None or not copies:
            return
        current, self.fork = self.fork, fork
        for handle in self._read_copies:
            self.count(self._glimpse(handle, fork))
        self._read_copies = set()
        for handle, copy in copies.items():
            if copy in self.cells:
                self._publish(handle, self.view(copy), fork)
        self.retired.update(copies.values())
        self.fork = current

    def _racing(self, handle: int) -> Fork | None:
        fork = self.fork
        if self._copies and fork is not self._copied_by:
            self.doubt = "ops outside a cluster stand between its accesses to shared variables"
            self.leave_cluster()
        if fork is None or self._races is None:
            return fork
        race = self._races.get(fork.key)
        return fork if race is not None and handle in race.handles else None

    def _glimpse(self, handle: int, fork: Fork) -> int:
        return self.terms.of("a racing read", 0, (handle, self.view(handle), fork.replica))

    def _seen(self, handle: int, alike: int, times: int) -> int:
        value = self.terms.of_one("a racing read", times, alike)
        if handle in self.terms.choices and not _is_shared(handle, self):
            self.terms.shaped_like[value] = self.view(handle)
        return value

    def _copy(self, handle: int, fork: Fork) -> int:
        """A cluster reads a lifted variable when it starts, and writes it when it ends."""
        if self._races is None or not fork.cluster:
            return 0
        if (fork.cluster, handle) in self._races[fork.key].in_clusters:
            return 0
        if not self.on_device:
            self.doubt = "a cluster's host ops use a variable that replicas race for"
        if handle not in self._copies:
            self._copies_made += 1
            copy = self._copies[handle] = self.add_state(f"copy {self._copies_made}")
            self._copied_by = fork
            alike = self._glimpse(handle, fork)
            self.first_values[copy] = self._seen(handle, alike, self.counts.get(alike, 0) + 1)
        return self._copies[handle]

    def _publish(self, handle: int, value: int, fork: Fork) -> None:
        if self._races is not None and self.nesting <= fork.nesting:
            key = self.terms.of("a write in a replicate", 0, (fork.key, handle))
            if self.count(key) > self._races[fork.key].writes[handle]:
                self.store(handle, value)
                return
        inputs = (handle, value, self.view(handle), fork.replica)
        fork.published.append(self.terms.of("a racing write", 0, inputs))
        self.store(handle, fork.published[-1])
