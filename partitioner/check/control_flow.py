"""Branches and loops, in a form that is the same whether variables are passed or written."""

from collections.abc import Callable, Sequence

from partitioner.check import terms as heads
from partitioner.check.machine import Machine
from partitioner.check.terms import LoopVariable, Terms, Unmodelled
from partitioner.dialects import tf
from partitioner.ir import Operation, Value
from partitioner.ops import traits

_HOPEFUL_ROUNDS = 3
"""A chain of slots that start alike takes a round for each link, so a long one is cut short."""
_MOST_ROUNDS = 30

Part = Callable[[int, Sequence[int]], list[int]]
"""Runs the op's region or function with this index on these arguments."""
Branch = tuple[int, int, int]
"""A selector, the index of one of its branches, and their number."""


def selector_of(terms: Terms, condition: int) -> int:
    return terms.of(heads.CONDITION, 0, [terms.truth_of.get(condition, condition)])


def run_branches(machine: Machine, op: Operation, count: int, part: Part) -> None:
    if not op.operands or not count:
        raise Unmodelled(f"{op.label} has no selector or no branch")
    selector, *arguments = machine.numbers(op.operands)
    if op.kind in traits.IF or op.kind == tf.IF_REGION:
        selector = selector_of(machine.terms, selector)
    returned = _choose(machine, selector, count, lambda index: part(index, arguments))
    if any(len(each) != len(op.results) for each in returned):
        raise Unmodelled(f"a branch of {op.label} does not give one value for each output")
    options = list(zip(*returned, strict=True))
    merged = [machine.terms.branch_choice(selector, each) for each in options]
    for result in op.results:
        if result.type.is_resource:
            machine.memory.add_alias(merged[result.index], options[result.index])
    machine.bind(op.results, merged)


def run_under(machine: Machine, guard: Sequence[Branch], run: Callable[[], None]) -> None:
    """Runs something that happens only if each of these branches is taken."""
    taken = machine.memory.taken or {}
    open = [each for each in guard if taken.get(each[0]) != each[1]]
    if not open:
        run()
        return
    selector, wanted, count = open[0]

    def branch(index: int) -> list[int]:
        if index == wanted:
            run_under(machine, open[1:], run)
        return []

    _choose(machine, selector, count, branch)


def _choose(
    machine: Machine, selector: int, count: int, branch: Callable[[int], list[int]]
) -> list[list[int]]:
    """Runs each branch. Each variable becomes a choice, by the selector, among the branches'."""
    terms, memory, scope = machine.terms, machine.memory, machine.scope
    mark, taken = len(memory.journal), memory.taken
    returned, writes = [], []
    handles: set[int] = set()
    for index in range(count):
        machine.scope = terms.of(heads.BRANCH, (index, count), [scope, selector])
        memory.taken = None if taken is None else {**taken, selector: index}
        returned.append(branch(index))
        handles.update(memory.written_since(mark))
        writes.append(memory.undo(mark))
    written, held = sorted(handles), []
    for index, cells in enumerate(writes):
        memory.taken = None if taken is None else {**taken, selector: index}
        memory.redo(cells)
        held.append([memory.view(handle) for handle in written])
        memory.undo(mark)
    machine.scope, memory.taken = scope, taken
    if not all(map(memory.is_apart, written)):
        machine.write_guards[selector] = count
    for handle, options in zip(written, zip(*held, strict=True), strict=True):
        memory.store(handle, terms.branch_choice(selector, options))
    return returned


def run_loop(machine: Machine, op: Operation, part: Part) -> None:
    machine.bind(op.results, loop_values(machine, op, op.operands, part))


def loop_values(
    machine: Machine, op: Operation, operands: Sequence[Value], part: Part
) -> list[int]:
    """Runs a loop. Its variables, and the resource variables that it writes, are slots alike.

    The first round takes all slots to be constant. Each further one gives a symbol to those that
    the last has shown to change. A loop in a loop starts from what it found the time before, so
    that the work does not multiply with the depth.
    """
    terms, memory, scope = machine.terms, machine.memory, machine.scope
    machine.loops += 1
    serial = terms.of("the loop", memory.count(machine.identity), [machine.identity])
    first = machine.numbers(operands)
    count, start = len(first), _Checkpoint(machine)
    key = (op, tuple(first))
    varying, handles = machine.loop_hints.get(serial, (set(), []))
    if key in machine.reading.slots and _are_known(machine, machine.reading.slots[key][1]):
        varying, handles = machine.reading.slots[key]
    for rounds in range(1, _MOST_ROUNDS + 1):
        first[count:] = [memory.view(handle) for handle in handles]
        names = [
            _symbol(terms, serial, index, entry) if index in varying else entry
            for index, entry in enumerate(first)
        ]
        for index, handle in sorted(enumerate(handles, count), key=lambda each: each[1]):
            if index in varying:
                memory.store(handle, names[index])
        machine.scope = terms.of("a loop's condition", 0, [scope])
        answer = part(0, names[:count])
        last = (answer[1:] or names[:count]) + [memory.view(handle) for handle in handles]
        machine.scope = terms.of("a loop's body", 0, [scope])
        following = part(1, last[:count])
        if not answer or len(following) != count or len(last) != len(names):
            raise Unmodelled(f"{op.label} does not pass on one value for each loop variable")
        new = sorted(set(memory.written_since(start.journal)).difference(handles))
        handles = handles + new
        following += [memory.view(handle) for handle in handles]
        memory.undo(start.journal)
        names += [memory.view(handle) for handle in new]
        changed = {at for at, name in enumerate(names) if name != following[at]} - varying
        if not changed and not new:
            break
        varying = varying | changed
        if rounds == _HOPEFUL_ROUNDS:
            varying.update(at for at, each in enumerate(operands) if not each.type.is_resource)
        start.forget_effects()
    else:
        raise Unmodelled(f"{op.label} passes values through too long a chain of its variables")
    for index in varying:
        variable = LoopVariable(serial, machine.loops, first[index], following[index])
        terms.loop_variables[names[index]] = variable
    if _are_known(machine, handles):
        machine.loop_hints[serial] = varying, handles
        if machine.loops == 1:
            machine.slots[key] = varying, handles

    goes_on = terms.truth_of.get(answer[0], answer[0])
    on_replicas = min([goes_on, *[following[index] for index in varying]]) < 0
    loop = (terms.varying if on_replicas else terms.invariant)(
        heads.LOOP, (machine.loops, serial), [goes_on]
    )
    machine.scope = scope
    machine.loops -= 1
    for index in range(start.events, len(machine.events)):
        event, source = machine.events[index]
        machine.events[index] = terms.of(heads.EACH_ITERATION, 0, [loop, event]), source
    results = [
        entry if entry == name == value else terms.of(heads.LOOP_RESULT, 0, [loop, value])
        for entry, name, value in zip(first, names, last, strict=True)
    ]
    if any(each.type.is_resource and results[at] != first[at] for at, each in enumerate(operands)):
        memory.doubt = f"a handle changes from one iteration of {op.label} to the next"
    for handle, value in sorted(zip(handles, results[count:], strict=True)):
        memory.store(handle, value)
    return results[:count]


def _are_known(machine: Machine, handles: list[int]) -> bool:
    return all(each in machine.memory.names or each in machine.terms.choices for each in handles)


def _symbol(terms: Terms, loop: int, index: int, entry: int) -> int:
    number = terms.varying if entry < 0 else terms.invariant
    return number(heads.LOOP_VARIABLE, (loop, index, entry < 0), ())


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
