"""What each variable holds, as one replica sees it.

Each handle has a cell with the last value that was written through it. A handle that may name
several variables has rivals, and a read also depends on what those have written since.
"""

from collections.abc import Iterable

from partitioner.check import terms as heads
from partitioner.check.coverage import ANY_LAST
from partitioner.check.terms import Join, Terms, Unmodelled

_MOST_RIVALS = 2_000_000
"""How many rivals may be looked at in all: with handles of unknown origin, that is quadratic."""
_RIVALS_PER_VARIABLE = 16
"""How many more for each known variable, so that linear work never uses the allowance up."""


class Fork:
    """One run of a replicate, or of a tagged cluster with several replicas."""

    __slots__ = ("accesses", "cluster", "key", "nesting", "published", "replica")

    def __init__(self, key: int, replica: int, nesting: int) -> None:
        self.key = key
        """The same for this replicate in both graphs."""
        self.replica = replica
        """The number of the symbol that stands for the replica."""
        self.nesting = nesting
        self.cluster = 0
        """Which of its clusters is running, counted from 1."""
        self.accesses: list[tuple[int, bool, int, bool]] = []
        """The handle, whether it is written, the cluster, and whether in control flow or a call."""
        self.published: list[int] = []
        """In a strict run, the writes that other replicas may see."""


Cell = tuple[int, int, Fork | None]
"""The value, when it was written, and by which replicas."""


class Memory:
    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.fork: Fork | None = None
        self.cells: dict[int, Cell] = {}
        self.names: dict[int, str] = {}
        """The handles that are one variable each, and what to call them."""
        self.doubt = ""
        """Why a difference may be the model's and not the graph's."""
        self.journal: list[tuple[int, Cell | None]] = []
        self.accesses: list[int] = []
        self.on_device = False
        self.nesting = 0
        """How many branches, loops and calls the op in hand is in."""
        self.private: set[int] = set()
        """The variables that are new on each run, so that nobody sees their final value."""
        self.made: list[int] = []
        """Those, each time that one is made."""
        self.opaquely_used: set[int] = set()
        """The handles that are not only read and assigned, or are arguments of a replicate."""
        self.compounded: set[int] = set()
        """The handles that a cluster gives to compound ops, which are to be decomposed."""
        self.retired: set[int] = set()
        """Cells that have ended with their cluster, so that no loop around it carries them."""
        self.first_values: dict[int, int] = {}
        self.counts: dict[int, int] = {}
        self.counted: list[int] = []
        self.taken: dict[int, int] | None = None
        """With TF1's control flow: the branch that each selector has taken to get here."""
        self.joins: dict[int, Join] = {}
        """The handles of partitioned variables. Only their shards have cells."""
        self._joined: dict[int, int] = {}
        self._apart: set[int] = set()
        self._roots: dict[int, list[int]] = {}
        self._sharers: dict[int, list[int]] = {}
        self._rivals: dict[int, dict[int, None]] = {}
        self._unknown: dict[int, None] = {}
        self._untouched: dict[int, int] = {}
        self._time = 0
        self._work = 0

    def add_state(self, name: str) -> int:
        """A cell for state that no handle can name."""
        handle = self.terms.of(name)
        self.names[handle] = name
        self._apart.add(handle)
        return handle

    def add_private(self, handle: int) -> None:
        self.private.add(handle)
        self.made.append(handle)
        self.retired.discard(handle)

    def is_apart(self, handle: int) -> bool:
        return handle in self._apart

    def may_overlap(self, handles: list[int]) -> bool:
        roots = [root for each in handles for root in dict.fromkeys(self._roots.get(each, [each]))]
        return len(set(roots)) < len(roots) or not all(each in self.names for each in roots)

    def count(self, number: int) -> int:
        """How often this has now been called with the number."""
        times = self.counts[number] = self.counts.get(number, 0) + 1
        self.counted.append(number)
        return times

    def leave_cluster(self) -> None:
        """Only a strict run has anything to do here."""

    def add_alias(self, handle: int, sources: Iterable[int]) -> None:
        """Records that the handle is one of `sources`."""
        if handle in self.names or handle in self._roots:
            return
        roots: dict[int, None] = {}
        for source in sources:
            if source not in self.names and source not in self._roots:
                return
            roots.update(dict.fromkeys(self._roots.get(source, [source])))
        self._roots[handle] = list(roots)
        rivals = self._rivals[handle] = {}
        alone = [handle]  # Shared by a pod's many roots, so a list of one is never changed.
        for root in roots:
            sharers = self._sharers.get(root, [])
            self.spend(len(sharers))
            for other in (root, *sharers):
                # Only those that are written count, so that a read has no cost per replica.
                if other in self.cells:
                    rivals[other] = None
            if len(sharers) > 1:
                sharers.append(handle)
            else:
                self._sharers[root] = [*sharers, handle] if sharers else alone

    def load(self, handle: int) -> int:
        """`read`, for a handle that may be partitioned."""
        join = self.joins.get(handle) if self.joins else None
        if join is None:
            return self.read(handle)
        return self.terms.join(join.layout, [self.read(each) for each in join.shards])

    def assign(self, handle: int, value: int) -> None:
        join = self.joins.get(handle) if self.joins else None
        if join is None:
            self.write(handle, value)
            return
        for index, shard in enumerate(join.shards):
            self._joined[shard] = handle
            self.write(shard, self.terms.shard(join.layout, value, index))

    def read(self, handle: int) -> int:
        self.accesses.append(handle)
        if (fork := self.fork) is not None:
            fork.accesses.append((handle, False, fork.cluster, self.nesting > fork.nesting))
        return self.view(handle)

    def write(self, handle: int, value: int) -> None:
        self.accesses.append(handle)
        if (fork := self.fork) is not None:
            fork.accesses.append((handle, True, fork.cluster, self.nesting > fork.nesting))
        self.store(handle, value)

    def store(self, handle: int, value: int) -> None:
        if self.joins and handle in self.joins:
            join = self.joins[handle]
            for index, shard in enumerate(join.shards):
                self.store(shard, self.terms.shard(join.layout, value, index))
            return
        old = self.cells.get(handle)
        self.journal.append((handle, old))
        if old is None and (self._roots or handle not in self.names):
            self._announce(handle)
        if handle in self.names:
            # Writes to distinct variables commute, so they do not advance the time.
            self.cells[handle] = value, self._time, self.fork
        else:
            self.cells[handle] = value, self._time + 1, self.fork
            self._time += 2

    def _announce(self, handle: int) -> None:
        if handle not in self.names and handle not in self._roots:
            self._unknown[handle] = None
        alone = {handle: None}  # Shared in the same way as in `add_alias`.
        for root in self._roots.get(handle, [handle]):
            sharers = self._sharers.get(root, [])
            self.spend(len(sharers))
            for other in (root, *sharers):
                if other != handle:
                    rivals = self._rivals.get(other)
                    if rivals is not None and len(rivals) > 1:
                        rivals[handle] = None
                    else:
                        self._rivals[other] = rivals | alone if rivals else alone

    def written_rivals(self, handle: int) -> list[int]:
        """The other handles that have been written through and may name the same variable."""
        if handle in self._apart:
            return []
        if handle in self.names or handle in self._roots:
            rivals = self._rivals.get(handle)
            if not rivals and not self._unknown:
                return []
            found = list(rivals) if rivals else []
            if self._unknown:
                found.extend(self._unknown)
        else:
            found = [each for each in self.cells if each != handle and each not in self._apart]
        self.spend(len(found))
        return [each for each in found if each in self.cells]

    def view(self, handle: int) -> int:
        """What a read would give, without counting as one."""
        cell = self.cells.get(handle)
        if handle in self.names and handle not in self._rivals and not self._unknown:
            return self._own(handle, cell)
        if handle in self.joins:
            join = self.joins[handle]
            return self.terms.join(join.layout, [self.view(each) for each in join.shards])
        since = -1 if cell is None else cell[1]
        later = [each for each in self.written_rivals(handle) if self.cells[each][1] > since]
        choice = self.terms.choices.get(handle)
        if choice is not None and (cell is None or cell[2] is not self.fork or later):
            is_untouched = cell is None and not later
            if is_untouched and handle in self._untouched:
                return self._untouched[handle]
            value = self.terms.choice(choice.form, [self.view(each) for each in choice.options])
            if is_untouched:
                self._untouched[handle] = value
            return value
        own = self._own(handle, cell)
        if not later:
            return own
        later.sort()
        if not all(each in self.names for each in later):
            later.sort(key=lambda each: self.cells[each][1])
            if len(later) > 1 and handle not in self.names:
                self.doubt = "a handle may name any of several variables that are written"
        writes = [self._as_rival(each) for each in later]
        return self.terms.of(heads.OVERLAP, 0, [own, *writes])

    def _own(self, handle: int, cell: Cell | None) -> int:
        if cell is None:
            first = self.first_values.get(handle)
            return first or self.terms.of_one(heads.FIRST_VALUE, 0, handle)
        value, _, fork = cell
        if self.taken:
            value = self.terms.given(value, self.taken)
        if fork is self.fork:
            return value
        if handle > 0:
            # Any replica may write last. Replica 0 is the one that the passes choose.
            if value < 0 and handle not in self._apart:
                self.terms.assumed[ANY_LAST] = None
            return self.terms.on_replica(value, 0)
        return self.terms.of(heads.EARLIER_WRITE, 0, [handle, self._as_rival(handle)])

    def _as_rival(self, handle: int) -> int:
        cell = self.cells[handle]
        if handle < 0 and cell[2] is not self.fork:
            return self.terms.invariant(heads.ALL_WRITES, 0, [handle, cell[0]])
        return self.terms.of(heads.WRITE, 0, [handle, self._own(handle, cell)])

    def written_since(self, mark: int) -> list[int]:
        """Outside a replicate, a replicated handle gives way to its variables.

        In a cluster, shards give way to their partitioned variable, which is lifted as one value.
        """
        handles: dict[int, None] = {}
        for handle in dict.fromkeys([entry[0] for entry in self.journal[mark:]]):
            if self.on_device:
                handle = self._joined.get(handle, handle)
            choice = self.terms.choices.get(handle) if self.fork is None else None
            handles.update(dict.fromkeys([handle] if choice is None else choice.options))
        return sorted(handles.keys() - self.retired)

    def undo(self, mark: int) -> dict[int, Cell]:
        """Takes back the writes since `len(journal)` was `mark`, and returns them for `redo`."""
        undone = {entry[0]: self.cells[entry[0]] for entry in self.journal[mark:]}
        while len(self.journal) > mark:
            handle, old = self.journal.pop()
            if old is None:
                del self.cells[handle]
            else:
                self.cells[handle] = old
        return undone

    def redo(self, cells: dict[int, Cell]) -> None:
        for handle, cell in cells.items():
            self.journal.append((handle, self.cells.get(handle)))
            self.cells[handle] = cell

    def spend(self, work: int) -> None:
        self._work += work
        if self._work > _MOST_RIVALS + _RIVALS_PER_VARIABLE * len(self.names):
            raise Unmodelled("too many of its handles or inputs may stand for one another")
