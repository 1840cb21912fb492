"""The edges between the ops of a block: data, control, and the order of conflicting effects.

`EffectEdges` says what may move, and `ControlEdges` what the executor must wait for. Both track the
last accesses to each piece of state in a `_Scope`.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Final

from partitioner.analysis.aliases import ANY
from partitioner.analysis.effects import Accesses, Effects, State
from partitioner.ir import Operation
from partitioner.ir.core import order_of
from partitioner.ir.topological import predecessors
from partitioner.ops.channels import Channel

Edges = dict[Operation, list[Operation]]

Join = Callable[[list[Operation]], Operation]
"""Makes a node that waits for the given ones, and that the op being added can wait for."""

Branches = Mapping[str, str]
"""For each parallel group that an op is in, outermost first, its branch."""

_WIDEST: Final = 32
"""More ops than this are waited for through one node, if many would wait for them all."""


class _History:
    """The last accesses to one piece of state."""

    def __init__(self, epoch: int, writers: list[Operation], is_write: bool = False) -> None:
        self.epoch = epoch
        self.writers = writers
        self.readers: list[Operation] = []
        self.follows_unknown_write = is_write
        self.write_follows_unknown_write = is_write
        self.follows_unknown_reads = is_write

    @property
    def last(self) -> list[Operation]:
        return self.readers or self.writers


class _Scope:
    """A sequence: the whole graph, or a branch, which sees its parent's accesses as writes."""

    def __init__(self, parent: "_Scope | None" = None, join: Join | None = None) -> None:
        self.parent = parent
        """None once an unknown write has come after all that the parent did."""
        self.own: dict[State, _History] = {}
        self.epoch = 0
        """Counts the parallel groups that have ended here. Reads before one count as writes."""
        self.branches: list[_Scope] = []
        """Those of the parallel group that is open here."""
        self._join = join

    def size(self) -> int:
        return len(self.own) + (self.parent.size() if self.parent else 0)

    def states(self) -> list[State]:
        return list(dict.fromkeys([*(self.parent.states() if self.parent else ()), *self.own]))

    def last(self, state: State) -> list[Operation]:
        """What a branch must wait for before it touches the state."""
        history = self.own.get(state)
        if history is None:
            return self.parent.last(state) if self.parent else []
        if self._join and len(history.last) > _WIDEST:
            history = self.own[state] = _History(self.epoch, [self._join(history.last)])
        return history.last

    def everything(self) -> list[Operation]:
        """What follows all accesses so far. It then stands for them, as an unknown write would."""
        last = [op for history in self.own.values() for op in history.last]
        last += self.parent.everything() if self.parent else []
        if self._join and len(last) > 1:
            last = [self._join(last)]
        self.own, self.parent = {ANY: _History(self.epoch, last)}, None
        return last

    def _history(self, state: State) -> _History:
        history = self.own.get(state)
        if history is None or history.epoch != self.epoch:
            history = _History(self.epoch, self.last(state))
        return history

    def access(self, op: Operation, state: State, writes: bool) -> list[Operation]:
        """Records an access, and returns the ops that it must follow."""
        if self.parent is None and not self.epoch and ANY not in self.own and state != ANY:
            return self._access_known(op, state, writes)
        unknown = self._history(ANY)
        if state == ANY and not writes:
            # Each read of an unknown handle costs an edge for every variable, so cap them.
            writes = self.size() > _WIDEST or len(unknown.readers) > _WIDEST
        before: list[Operation] = []
        if state != ANY:
            states = [state]
        elif self.parent and self.parent.size() > _WIDEST:
            states = list(self.own)
            before += self.parent.everything()
        else:
            states = self.states()
        is_covered = False
        for each in states:
            if each != ANY:
                history = self._history(each)
                before += history.last if writes else history.writers
                is_covered |= _covers(history, unknown, writes)
        if not is_covered:
            before += unknown.last if writes else unknown.writers
        self._record(op, state, writes)
        return before

    def _access_known(self, op: Operation, state: State, writes: bool) -> list[Operation]:
        """The common case: a plain sequence, in which nothing unknown has been accessed."""
        history = self.own.get(state)
        before = [] if history is None else history.last if writes else history.writers
        self._record(op, state, writes)
        return before

    def _record(self, op: Operation, state: State, writes: bool) -> None:
        if writes:
            if state == ANY:
                self.own, self.parent = {}, None
            self.own[state] = _History(self.epoch, [op], is_write=True)
            return
        if state == ANY:
            for each in self.own.values():
                each.follows_unknown_reads = False
        history = self.own[state] = self._history(state)
        history.readers.append(op)
        history.follows_unknown_write = True

    def end_group(self) -> None:
        """Takes over the last accesses of all branches."""
        merged: dict[State, list[Operation]] = {}
        transparent = [branch for branch in self.branches if branch.parent]
        touched = Counter([state for branch in transparent for state in branch.own])
        for branch in self.branches:
            for state, history in branch.own.items():
                merged.setdefault(state, []).extend(history.last)
        for state, ops in merged.items():
            if touched[state] < len(transparent):
                ops += self.last(state)
        if not transparent:
            self.own, self.parent = {}, None
        self.epoch += 1
        for state, ops in merged.items():
            self.own[state] = _History(self.epoch, list(dict.fromkeys(ops)))
            if len(ops) > _WIDEST:
                self.own[state].epoch -= 1  # So that `last` joins them when they are first needed.
        self.branches = []


def _covers(history: _History, unknown: _History, writes: bool) -> bool:
    """Whether an access that follows `history` thereby follows the unknown accesses."""
    if not history.last:
        return False
    if not writes:
        return not unknown.writers or history.write_follows_unknown_write
    return (not unknown.writers or history.follows_unknown_write) and (
        not unknown.readers or history.follows_unknown_reads
    )


class EffectEdges:
    """Takes the ops of a block in order. Every conflict of their `Effects` is a path of edges.

    With `world_touches_all`, an op that acts on the world conflicts with every variable, as
    TensorFlow assumes.
    """

    def __init__(self, world_touches_all: bool = False) -> None:
        self._world_touches_all = world_touches_all
        self._variables = _Scope()
        self._last_world: list[Operation] = []

    def add(self, op: Operation, effects: Effects) -> list[Operation]:
        """The earlier ops that `op` must follow, in the block's order."""
        before: list[Operation] = []
        reads, writes, world = effects.reads, effects.writes, effects.world
        if world:
            before, self._last_world = self._last_world, [op]
        if ANY in reads or ANY in writes or (world and self._world_touches_all):
            # Taking a read of anything as a write of everything keeps the edges linear in number.
            before += self._variables.access(op, ANY, True)
        else:
            for variable in reads | writes:
                before += self._variables.access(op, variable, variable in writes)
        if len(before) < 2:
            return before
        op.block.number()
        return sorted(set(before), key=order_of)


def effect_predecessors(
    ops: Iterable[Operation],
    effects_of: Callable[[Operation], Effects],
    world_touches_all: bool = False,
) -> Edges:
    """The `EffectEdges` into each op that can conflict with another."""
    edges = EffectEdges(world_touches_all)
    return {op: edges.add(op, effects) for op in ops if (effects := effects_of(op)).is_ordered}


class DependenceGraph:
    """All edges among some ops of one block, with effects ordered as TensorFlow orders them."""

    def __init__(
        self, ops: Iterable[Operation], effects_of: Callable[[Operation], Effects]
    ) -> None:
        self.effects = effect_predecessors(ops, effects_of, world_touches_all=True)

    def predecessors(self, op: Operation) -> list[Operation]:
        """Through data, also into the op's regions, through control, and through effects."""
        return [*predecessors(op), *self.effects.get(op, ())]


class ControlEdges:
    """Takes ops in order. Each conflict between ops that are not parallel is a path of edges."""

    def __init__(self, join: Join) -> None:
        self._join = join
        self._shared = [_Scope(None, join)]
        self._isolated = [_Scope(None, join)]
        self._path: list[tuple[str, str]] = []

    def add(self, op: Operation, accesses: Accesses) -> list[Operation]:
        """The earlier ops that `op` must wait for, in no particular order."""
        before: list[Operation] = []
        unknown = accesses.get(ANY)
        if unknown is not None:
            before += self._shared[-1].access(op, ANY, unknown)
        for state, writes in accesses.items():
            if isinstance(state, Channel) and state.is_isolated:
                before += self._isolated[-1].access(op, state, writes)
            elif state != ANY and (unknown is None or writes > unknown):
                before += self._shared[-1].access(op, state, writes)
        return [each for each in dict.fromkeys(before) if each is not op]

    def enter(self, branches: Branches) -> None:
        """The next ops are in these branches. One that was left earlier starts anew."""
        path = self._path
        while len(path) > _matching(path, branches):
            group, _ = path.pop()
            self._shared.pop()
            self._isolated.pop()
            if group in branches and len(path) == _matching(path, branches):
                self._open(group, branches[group])
            else:
                self._shared[-1].end_group()
                self._isolated[-1].end_group()
        for group, branch in branches.items():
            if (group, branch) not in path:
                self._open(group, branch)

    def _open(self, group: str, branch: str) -> None:
        self._path.append((group, branch))
        for scopes in (self._shared, self._isolated):
            scope = _Scope(scopes[-1], self._join)
            scopes[-1].branches.append(scope)
            scopes.append(scope)

    def finish(self, end: Operation) -> list[Operation]:
        """What `end` must wait for, so that it follows every effect."""
        self.enter({})
        ends = [scopes[0].access(end, ANY, True) for scopes in (self._shared, self._isolated)]
        return list(dict.fromkeys(ends[0] + ends[1]))


def _matching(path: list[tuple[str, str]], branches: Branches) -> int:
    """How many of the outermost branches of `path` are among `branches`."""
    differing = (depth for depth, (group, at) in enumerate(path) if branches.get(group) != at)
    return next(differing, len(path))
