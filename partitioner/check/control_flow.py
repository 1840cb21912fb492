"""Branches and loops, in a form that is the same whether variables are passed or written."""

from collections import Counter
from collections.abc import Callable, Sequence

from partitioner.check.machine import Machine
from partitioner.check.terms import Terms, Unmodelled
from partitioner.dialects import tf
from partitioner.ir import Operation
from partitioner.ops import traits

_EXACT_ROUNDS = 64
"""A chain of slots that start alike takes a round for each link, so a long one is cut short."""
_MOST_ROUNDS = 2 * _EXACT_ROUNDS

Part = Callable[[int, Sequence[int]], list[int]]
"""Runs the op's region or function with this index on these arguments."""


def run_branches(machine: Machine, op: Operation, count: int, part: Part) -> None:
    """Each result and each variable becomes a choice, by the selector, among the branches'."""
    terms, memory, scope = machine.terms, machine.memory, machine.scope
    if not op.operands or not count:
        raise Unmodelled(f"{op.label} has no selector or no branch")
    selector, *arguments = machine.numbers(op.operands)
    if op.kind in traits.IF or op.kind == tf.IF_REGION:
        selector = terms.of("a condition", 0, [terms.truth_of.get(selector, selector)])
    mark = len(memory.journal)
    returned, writes = [], []
    handles: set[int] = set()
    for index in range(count):
        machine.scope = terms.of("a branch", index, [scope, selector])
        returned.append(part(index, arguments))
        handles.update(memory.written_since(mark))
        writes.append(memory.undo(mark))
    machine.scope = scope
    if any(len(each) != len(op.results) for each in returned):
        raise Unmodelled(f"a branch of {op.label} does not give one value for each output")

    written = sorted(handles)
    for values, cells in zip(returned, writes, strict=True):
        memory.redo(cells)
        values += [memory.view(handle) for handle in written]
        memory.undo(mark)
    options = list(zip(*returned, strict=True))
    merged = [
        each[0] if len(set(each)) == 1 else terms.of("a choice of branch", 0, [selector, *each])
        for each in options
    ]
    for result in op.results:
        if result.type.is_resource:
            memory.add_alias(merged[result.index], options[result.index])
    machine.bind(op.results, merged[: len(op.results)])
    for handle, value in zip(written, merged[len(op.results) :], strict=True):
        memory.store(handle, value)


def run_loop(machine: Machine, op: Operation, part: Part) -> None:
    """Loop variables and the variables that the loop writes are slots alike.

    A slot is named by what it starts with and not by its position. The first round takes all
    slots to be constant. Each further one tells apart those that the last has shown to differ,
    until slots with one name are equal in every iteration.
    """
    terms, memory, scope = machine.terms, machine.memory, machine.scope
    machine.loops += 1
    first = machine.numbers(op.operands)
    count, names = len(first), list(first)
    handles: list[int] = []
    start = _Checkpoint(machine)
    for rounds in range(1, _MOST_ROUNDS + 1):
        for index, handle in sorted(enumerate(handles, count), key=lambda each: each[1]):
            if names[index] != first[index]:
                memory.store(handle, names[index])
        machine.scope = terms.of("a loop's condition", 0, [scope])
        answer = part(0, names[:count])
        last = (answer[1:] or names[:count]) + [memory.view(handle) for handle in handles]
        machine.scope = terms.of("a loop's body", 0, [scope])
        following = part(1, last[:count])
        if not answer or len(following) != count or len(last) != len(names):
            raise Unmodelled(f"{op.label} does not pass on one value for each loop variable")
        new = sorted(set(memory.written_since(start.journal)).difference(handles))
        handles += new
        following += [memory.view(handle) for handle in handles]
        memory.undo(start.journal)
        entries = [memory.view(handle) for handle in new]
        first += entries
        names += entries
        refined = _refined(terms, machine.loops, first, names, following)
        if refined == names and not new:
            break
        names = refined
        if rounds == _EXACT_ROUNDS:
            names = _by_position(terms, machine.loops, op, names)
            memory.doubt = f"{op.label} passes values through a long chain of its variables"
        start.forget_effects()
    else:
        raise Unmodelled(f"{op.label} passes values through too long a chain of its variables")
    machine.scope = scope
    machine.loops -= 1

    steps = {(name, after) for name, after in zip(names, following, strict=True) if name != after}
    goes_on = terms.truth_of.get(answer[0], answer[0])
    loop = terms.of("a loop", 0, [goes_on, *[each for step in sorted(steps) for each in step]])
    for index in range(start.events, len(machine.events)):
        event, source = machine.events[index]
        machine.events[index] = terms.of("each iteration", 0, [loop, event]), source
    results = [
        entry if entry == name == value else terms.of("a loop's result", 0, [loop, value])
        for entry, name, value in zip(first, names, last, strict=True)
    ]
    machine.bind(op.results, results[:count])
    if any(
        each.type.is_resource and results[each.index] != first[each.index] for each in op.results
    ):
        memory.doubt = f"a handle changes from one iteration of {op.label} to the next"
    for handle, value in sorted(zip(handles, results[count:], strict=True)):
        memory.store(handle, value)


def _refined(
    terms: Terms, depth: int, first: list[int], names: list[int], following: list[int]
) -> list[int]:
    slots = list(zip(first, names, following, strict=True))
    successors: dict[int, set[int]] = {}
    for _, name, after in slots:
        successors.setdefault(name, set()).add(after)
    refined = []
    for entry, name, after in slots:
        if name == entry:
            refined.append(name if after == name else terms.of("a loop variable", depth, [entry]))
        elif len(successors[name]) > 1:
            refined.append(terms.of("a loop variable", depth, [name, after]))
        else:
            refined.append(name)
    return refined


def _by_position(terms: Terms, depth: int, op: Operation, names: list[int]) -> list[int]:
    """Tells apart all slots that share a name. That is sound, but a new order looks different."""
    handles = {index for index, value in enumerate(op.operands) if value.type.is_resource}
    sharers = Counter(names)
    seen: Counter[int] = Counter()
    apart = list(names)
    for index, name in enumerate(names):
        if sharers[name] > 1 and index not in handles:
            seen[name] += 1
            apart[index] = terms.of("a loop variable", (depth, seen[name]), [name])
    return apart


class _Checkpoint:
    """How much had happened when a loop began, so that only its last round counts."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.journal = len(machine.memory.journal)
        self.events = len(machine.events)
        self._counted = len(machine.memory.counted)
        self._forks = len(machine.forks)
        fork = machine.memory.fork
        self._logs = (len(fork.accesses), len(fork.published)) if fork else (0, 0)

    def forget_effects(self) -> None:
        machine, memory = self._machine, self._machine.memory
        for number in memory.counted[self._counted :]:
            memory.counts[number] -= 1
        del memory.counted[self._counted :], machine.events[self.events :]
        del machine.forks[self._forks :]
        if memory.fork is not None:
            del memory.fork.accesses[self._logs[0] :], memory.fork.published[self._logs[1] :]
