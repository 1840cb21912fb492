"""Turns a function, tagged or with regions, into events and the order that they must keep.

An event is one replica's run of an op with an effect. Pure ops become terms over the events'
results. Only the IR's containers come from the product: aliases and effects are found here by
following real handles. To teach the interpreter an op with regions or handles as results, add a
method to `STRUCTURE`.

Branches and loops are followed while unrolling, so their conditions may not depend on an event.
`sequential.py` runs those that do.
"""

import itertools
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tests.semantics.control import BRANCHES, CALLS, LOOPS, branch_of, callee_names
from tests.semantics.ops import OPS, Call, Meaning, node_of, noise

LOG = "<log>"
INPUT_SIZE, VARIABLE_SIZE = 3, 1
"""The sizes that `?` stands for in an argument, and in a variable at the start."""

_MARKERS = (
    "tf.TPUReplicateMetadata",
    "tf.TPUReplicatedInput",
    "tf.TPUReplicatedOutput",
    "tf.TPUPartitionedInputV2",
)


def freeze(array):
    array = np.asarray(array, float)
    return array.shape, tuple(array.ravel().tolist())


def thaw(tensor):
    return None if tensor is None else np.array(tensor[1]).reshape(tensor[0])


class Handle(NamedTuple):
    variable: str
    is_composite: bool = False
    """Whether the handle stands for another variable on each replica."""


class Term:
    """A tensor, as a function of what the events in the bit set `needs` gave."""

    def __init__(self, compute, operands=()):
        self.compute, self.operands, self.known = compute, operands, {}
        self.needs = union(each.needs for each in operands)

    def value(self, given, *first):
        key = (*first, *[each.value(given) for each in self.operands])
        if key not in self.known:
            self.known[key] = freeze(self.compute(*map(thaw, key)))
        return self.known[key]


class Given:
    """The result of an event."""

    def __init__(self, index):
        self.index, self.needs = index, 1 << index

    def value(self, given):
        return given[self.index]


class Lane(NamedTuple):
    """Where an op runs. Lanes of one `fork` with different replicas run in parallel."""

    fork: object = None
    replica: int = 0
    cluster: object = None

    def is_beside(self, other):
        return self.fork == other.fork and self.replica != other.replica


@dataclass
class Event:
    call: Call
    lane: Lane
    meaning: Meaning
    term: Term
    variable: str | None
    after: int = 0
    """The bit set of the events that must come first."""
    is_flush: bool = False
    touches: set = field(init=False)
    changes: set = field(init=False)

    def __post_init__(self):
        self.changes = {self.variable} if self.meaning.writes else set()
        self.changes |= {LOG} if self.meaning.logs else set()
        self.touches = ({self.variable} | self.changes) - {None}

    def conflicts_with(self, other):
        return bool(self.changes & other.touches or self.touches & other.changes)


def union(bit_sets):
    result = 0
    for each in bit_sets:
        result |= each
    return result


def _tag(op):
    return op.attrs.get("_tpu_replicate") or op.attrs.get("_replication_info")


def _task(op):
    """Where a variable lives. One whose device names no task lands on the first."""
    while op is not None and not op.attrs.string("device"):
        op = op.parent
    return int(op is not None and "/task:1" in op.attrs.string("device"))


def _waits_of(op, passed_on):
    """The nodes that order `op` through control edges. Markers only pass theirs on."""
    found = [source for each in op.operands for source in passed_on.get(each.op, ())]
    pending = list(op.controls)
    for each in pending:  # The list grows as it is read.
        if each.kind not in _MARKERS:
            found.append(each)
        elif each.kind != _MARKERS[0]:
            found += passed_on[each]
            pending += [value.op for value in each.operands if value.op in passed_on]
    return found


def _known(term):
    assert not term.needs, "a condition depends on an event"
    return int(thaw(term.value(())))


def _sizes(type, unknown):
    return [unknown if size < 0 else size for size in type.shape]


class Unrolled:
    """With `in_order`, a block runs op by op. Without, only conflicting effects keep order."""

    def __init__(self, module, in_order):
        function = next(each for each in module.functions if each.is_public)
        self._functions = {each.name: each for each in module.functions}
        self._visit = 0
        """Tells one run of the block in hand from its other runs, and so do forks and clusters."""
        self._visits = itertools.count(1)
        self._node_start = 0
        """In a graph, the first event of the node in hand."""
        self.in_order = in_order
        self.events = []
        self.memory = {LOG: ()}
        self._values = {}
        self._counts = Counter()
        self._waits = None
        """In a graph, the events that the op in hand waits for, by lane."""
        self._metadata = {_tag(op): op for op in module.walk() if op.kind == _MARKERS[0]}
        for arg in function.args:
            self._bind(arg, Lane(), self._argument(arg))
        (self.results,) = self._block(function.body, [Lane()])

    def _argument(self, arg):
        if not arg.type.is_resource:
            return Term(lambda: noise(_sizes(arg.type, INPUT_SIZE), arg.name))
        name = f"argument {arg.attrs.get('tf._resource_arg_unique_id', arg.name)}"
        if "tf._composite_device" in arg.attrs:
            for replica in range(3):
                self._variable(f"{name} on {replica}", arg.type)
            return Handle(name, True)
        return self._variable(name, arg.type)

    def _variable(self, name, type):
        held = type if type.is_ref else type.subtypes[0]
        self.memory[name] = freeze(noise(_sizes(held, VARIABLE_SIZE), name))
        return Handle(name)

    def _bind(self, value, lane, meaning):
        self._values.setdefault(value, {})[lane.fork, lane.replica] = meaning

    def _forget(self, values):
        """Drops what an earlier round of a loop has left."""
        for value in values:
            self._values.pop(value, None)

    def _get(self, value, lane):
        """From outside its fork, a value is that of replica 0."""
        if value.op is not None and value.op.kind == "tf.TPUReplicatedInput":
            operands = value.op.operands
            return self._get(operands[lane.replica % len(operands)], Lane())
        copies = self._values[value]
        return copies.get((lane.fork, lane.replica)) or next(iter(copies.values()))

    def _lanes(self, op, lanes):
        metadata = self._metadata.get(_tag(op))
        if metadata is None or op.kind in _MARKERS or lanes[0].cluster is not None:
            return lanes
        fork = metadata, self._visit
        return [Lane(fork, r, fork) for r in range(metadata.attrs.integer("num_replicas"))]

    def _block(self, block, lanes):
        """What the block returns on each lane."""
        outer, self._visit = self._visit, next(self._visits)
        for op in block.ops[:-1]:
            self._op(op, self._lanes(op, lanes))
        self._visit = outer
        return [[self._get(each, lane) for each in block.last.operands] for lane in lanes]

    def _op(self, op, lanes):
        self._forget(op.results)
        if op.kind in STRUCTURE:
            STRUCTURE[op.kind](self, op, lanes)
            return
        meaning = OPS[op.kind]
        for lane in lanes:
            key = node_of(op), op.kind, lane.replica
            call = Call(op, lane.replica, self._counts[key])
            self._counts[key] += 1
            operands = [self._get(each, lane) for each in op.operands]
            if not meaning.writes:
                operands = [self._load(op, each, lane) for each in op.operands]
            if meaning.collective:
                operands = [self._get(op.operands[0], each) for each in lanes]
            result = self._run(call, lane, meaning, operands)
            if op.results:
                self._bind(op.result, lane, operands[0] if op.result.type.is_ref else result)

    def _load(self, op, value, lane):
        """An op that is given a reference variable reads it when it runs."""
        found = self._get(value, lane)
        if not value.type.is_ref:
            return found
        return self._run(Call(op, lane.replica, 0), lane, OPS["tf.ReadVariableOp"], [found])

    def _run(self, call, lane, meaning, operands):
        def compute(*arrays):
            return meaning.compute(call, *arrays)

        variable = None
        if meaning.reads or meaning.writes:
            handle, *operands = operands
            variable = handle.variable + (f" on {lane.replica}" if handle.is_composite else "")
        elif not (meaning.logs or meaning.collective):
            return Term(compute, operands)
        if meaning.reads and meaning.writes and lane.cluster is not None:
            # An XLA program has no atomic update: it reads, and later writes.
            held = self._run(call, lane, OPS["tf.ReadVariableOp"], [handle])
            term = Term(lambda _, *arrays: compute(*arrays), [held, *operands])
            return self._add(Event(call, lane, meaning._replace(reads=False), term, variable))
        return self._add(Event(call, lane, meaning, Term(compute, operands), variable))

    def _add(self, event):
        event.after = event.term.needs
        is_meeting = event.meaning.collective  # It ends only when every replica has reached it.
        if self._waits is not None:
            event.after |= union(self._waits.values()) if is_meeting else self._waits[event.lane]
        event.after |= union(
            1 << index
            for index, earlier in enumerate(self.events[self._node_start :], self._node_start)
            if (is_meeting or not event.lane.is_beside(earlier.lane))
            and (self.in_order or event.conflicts_with(earlier))
        )
        self.events.append(event)
        return Given(len(self.events) - 1)

    def _graph(self, graph, lanes):
        """Only nodes that a fetch needs run, and only edges order them."""
        needed = {graph.body.last}
        for op in graph.body.ops[::-1]:
            if op in needed:
                needed.update(op.controls, [each.op for each in op.operands])
        earlier = (1 << len(self.events)) - 1
        finished = {}
        """For each node and lane, the events that are over when the node is."""
        passed_on = {}
        """For each node, what its users wait for in its place."""
        for op in graph.body.ops[:-1]:
            if op not in needed:
                continue
            sources = [each.op for each in op.operands if each.op in finished]
            waits = _waits_of(op, passed_on)
            passed_on[op] = waits if op.kind in _MARKERS else []
            sources += [] if op.kind in _MARKERS else waits
            self._waits = {
                lane: earlier
                | union(
                    events
                    for source in sources
                    for other, events in finished[source].items()
                    if not lane.is_beside(other)
                )
                for lane in self._lanes(op, lanes)
            }
            start = self._node_start = len(self.events)
            self._op(op, list(self._waits))
            finished[op] = dict(self._waits)
            for index, event in enumerate(self.events[start:], start):
                finished[op][event.lane] |= 1 << index
        self._waits, self._node_start = None, 0
        for result, value in zip(graph.results, graph.body.last.operands, strict=True):
            self._bind(result, lanes[0], self._get(value, lanes[0]))

    def _replicate(self, op, lanes):
        (outer,) = lanes
        n, args = op.attrs.integer("n"), op.body.args
        self._forget(args)
        inner = [Lane((op, self._visit), replica) for replica in range(n)]
        replicated = (len(op.operands) - len(args)) // (n - 1)
        operands = iter(op.operands)
        for arg in args:
            each = [next(operands) for _ in inner] if arg.index < replicated else [next(operands)]
            for lane in inner:
                self._bind(arg, lane, self._get(each[lane.replica % len(each)], outer))
        returned = self._block(op.body, inner)
        for result in op.results:
            self._bind(result, outer, returned[result.index % n][result.index // n])

    def _launch(self, op, lanes):
        self._bind_all(op.results, lanes, self._block(op.body, lanes))

    def _bind_all(self, values, lanes, meanings):
        for lane, some in zip(lanes, meanings, strict=True):
            for value, meaning in zip(values, some, strict=True):
                self._bind(value, lane, meaning)

    def _enter(self, block, lanes, given):
        self._forget(block.args)
        self._bind_all(block.args, lanes, given)
        return self._block(block, lanes)

    def _blocks(self, op):
        return op.regions or [self._functions[name].body for name in callee_names(op)]

    def _operands(self, op, lanes):
        return [[self._get(each, lane) for each in op.operands] for lane in lanes]

    def _call(self, op, lanes):
        returned = self._enter(self._blocks(op)[0], lanes, self._operands(op, lanes))
        self._bind_all(op.results, lanes, returned)

    def _branch(self, op, lanes):
        """Each replica chooses for itself."""
        chosen = [branch_of(op, _known(self._get(op.operands[0], lane))) for lane in lanes]
        for index, block in enumerate(self._blocks(op)):
            if some := [lane for lane, each in zip(lanes, chosen, strict=True) if each == index]:
                given = [each[1:] for each in self._operands(op, some)]
                self._bind_all(op.results, some, self._enter(block, some, given))

    def _loop(self, op, lanes):
        """All replicas go round equally often."""
        (condition, body), given = self._blocks(op), self._operands(op, lanes)
        while True:
            (goes_on,) = {_known(each[0]) for each in self._enter(condition, lanes, given)}
            if not goes_on:
                break
            given = self._enter(body, lanes, given)
        self._bind_all(op.results, lanes, given)

    def _cluster(self, op, lanes):
        self._launch(op, [lane._replace(cluster=(op, self._visit)) for lane in lanes])

    def _replicated_output(self, op, lanes):
        (value,) = op.operands
        fork = self._metadata.get(_tag(value.op)) if value.op else None, self._visit
        for result in op.results:
            self._bind(result, lanes[0], self._get(value, Lane(fork, result.index)))

    def _identity(self, op, lanes):
        for lane in lanes:
            for result, operand in zip(op.results, op.operands, strict=True):
                keeps = result.type.is_ref
                found = self._get(operand, lane) if keeps else self._load(op, operand, lane)
                self._bind(result, lane, found)

    def _var_handle(self, op, lanes):
        name = f"{_task(op)}/{op.attrs.string('container')}/{op.attrs.string('shared_name')}"
        for lane in lanes:
            self._bind(op.result, lane, self._variable(name, op.result.type))

    def _nothing(self, op, lanes):
        pass


STRUCTURE = {
    "tf_executor.graph": Unrolled._graph,
    "tf_device.replicate": Unrolled._replicate,
    "tf_device.cluster": Unrolled._cluster,
    "tf_device.launch": Unrolled._launch,
    "tf.TPUReplicateMetadata": Unrolled._nothing,
    "tf.TPUReplicatedInput": Unrolled._nothing,
    "tf.TPUReplicatedOutput": Unrolled._replicated_output,
    "tf.Identity": Unrolled._identity,
    "tf.TPUPartitionedInputV2": Unrolled._identity,  # Of a replica with one core.
    "tf.IdentityN": Unrolled._identity,
    "tf.VarHandleOp": Unrolled._var_handle,
    "tf.VariableV2": Unrolled._var_handle,
    "tf.NoOp": Unrolled._nothing,
    "tf.Cast": Unrolled._identity,
    **dict.fromkeys(CALLS, Unrolled._call),
    **dict.fromkeys(BRANCHES, Unrolled._branch),
    **dict.fromkeys(LOOPS, Unrolled._loop),
}
