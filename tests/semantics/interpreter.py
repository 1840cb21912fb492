"""Every outcome that a program can have, found by trying each order of its racing events."""

import enum
from typing import NamedTuple

from tests.semantics.ops import Meaning, node_of
from tests.semantics.unroll import LOG, Event, Term, Unrolled, union

MOST_STATES = 20_000


class Model(enum.IntEnum):
    """How much freedom a run has. Each model allows more than those before it."""

    IN_ORDER = 0
    """Each replica runs op by op, and a write is visible at once."""
    PRIVATE_CLUSTERS = 1
    """A cluster may keep its writes to itself until it is done with the variable."""
    CONFLICTS_ONLY = 2
    """Besides, a replica keeps order only among ops with conflicting effects."""


class Outcome(NamedTuple):
    results: tuple
    variables: frozenset
    """The name and final value of each variable that changed."""
    log: tuple


class TooManyStates(Exception):
    pass


def outcomes(module, model=Model.IN_ORDER):
    """Yields the outcomes of the module's first public function, some of them more than once."""
    program = Unrolled(module, model < Model.CONFLICTS_ONLY)
    events = program.events
    _close_order(events)
    is_private = model >= Model.PRIVATE_CLUSTERS
    buffers = _add_flushes(events) if is_private else {}
    rivals = _rivals(events)
    observed = union(each.needs for each in [*program.results, *[e.term for e in events]])

    def step(state, index):
        """The states that running one event can lead to."""
        done, memory, given = state
        event, buffer = events[index], buffers.get(index)
        memory, done = dict(memory), done | 1 << index
        if event.is_flush:
            if buffer in memory:
                memory[event.variable] = memory.pop(buffer)
            return [(done, memory, given)]
        held = memory.get(buffer, memory.get(event.variable)) if event.meaning.reads else None
        value = event.term.value(given, *([held] if event.variable else []))
        if observed >> index & 1:
            given = (*given[:index], value, *given[index + 1 :])
        if event.meaning.logs:
            memory[LOG] += ((node_of(event.call.op), event.call.replica, value),)
        if not event.meaning.writes:
            return [(done, memory, given)]
        kept = [(done, memory | {buffer: value}, given)] if buffer else []
        memory.pop(buffer, None)
        return [(done, memory | {event.variable: value}, given), *kept]

    pending, seen = [(0, program.memory, (None,) * len(events))], set()
    while pending:
        state = done, memory, given = pending.pop()
        left = ~done
        ready = [i for i, e in enumerate(events) if left >> i & 1 and not e.after & left]
        if not ready:
            assert done == (1 << len(events)) - 1, "the events wait for each other"
            changed = {k: v for k, v in memory.items() if k != LOG and v != program.memory[k]}
            results = tuple(each.value(given) for each in program.results)
            yield Outcome(results, frozenset(changed.items()), memory[LOG])
        for index in _choices(ready, rivals, left):
            for after in step(state, index):
                key = after[0], frozenset(after[1].items()), after[2]
                if key not in seen:
                    seen.add(key)
                    pending.append(after)
        if len(seen) > MOST_STATES:
            raise TooManyStates


def _choices(ready, rivals, left):
    """The ready events to try next: the smallest group that races with no event outside it."""
    best, ready_bits = ready, union(1 << index for index in ready)
    for first in ready:
        group, bits = [first], 1 << first
        for index in group:  # The list grows as it is read.
            new = rivals[index] & left & ~bits
            bits |= new
            group += [each for each in ready if new >> each & 1]
        if not bits & ~ready_bits and len(group) < len(best):
            best = group
            if len(best) == 1:
                break
    return best


def _close_order(events):
    for middle, event in enumerate(events):
        for later in events:
            if later.after >> middle & 1:
                later.after |= event.after


def _rivals(events):
    """For each event, those that conflict with it and may come on either side of it."""
    return [
        union(
            1 << j
            for j, other in enumerate(events)
            if i != j
            and not (event.after >> j | other.after >> i) & 1
            and event.conflicts_with(other)
        )
        for i, event in enumerate(events)
    ]


def _add_flushes(events):
    """Gives each run of a cluster a private copy of each contested variable that it writes.

    A new event publishes the copy after the cluster's last access, and before the host or the
    same replica next uses the variable. Returns the key of the copy for each event that uses one.
    """
    accesses, buffers, rivals = {}, {}, _rivals(events)
    for index, event in enumerate(events):
        if event.variable and event.lane.cluster is not None:
            accesses.setdefault((event.lane, event.variable), []).append(index)
    for key, indices in accesses.items():
        lane, variable = key
        writes = union(1 << index for index in indices if events[index].meaning.writes)
        if not writes or not any(rivals[index] for index in indices):
            continue
        after = union(1 << index | events[index].after for index in indices)
        followers = [
            index
            for index, event in enumerate(events)
            if event.variable == variable and event.after & writes
            if event.lane != lane and not event.lane.is_beside(lane)
        ]
        if any(after >> index & 1 for index in followers):
            continue  # An op outside sees the variable in mid-cluster, so it cannot be private.
        for index in followers:
            events[index].after |= 1 << len(events)
        buffers.update(dict.fromkeys([*indices, len(events)], key))
        events.append(Event(None, lane, Meaning(None, writes=True), Term(None), variable, after))
        events[-1].is_flush = True
        _close_order(events)
    return buffers


def strictest_model(before, after):
    """The first model in which `before` has every outcome of `after`, and None.

    If there is no such model: None, and an outcome that none allows. `after` runs in order.
    """
    wanted = set(outcomes(after))
    assert wanted
    for model in Model:
        for outcome in outcomes(before, model):
            wanted.discard(outcome)
            if not wanted:
                return model, None
    return None, min(wanted, key=repr)
