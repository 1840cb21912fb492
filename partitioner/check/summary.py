"""All that can be observed of a module, as numbers that outlive changes to the module."""

import sys
from collections import Counter
from collections.abc import Mapping, Sequence

from partitioner.check.coverage import DISTINCT_ARGUMENTS
from partitioner.check.evaluator import Evaluator
from partitioner.check.homes import Homes
from partitioner.check.machine import Reading, SlotsByLoop
from partitioner.check.memory import Fork, Memory
from partitioner.check.races import Races, is_easily_settled, race_in
from partitioner.check.semantics import SemanticsTable
from partitioner.check.terms import ARGUMENT, Unmodelled
from partitioner.diagnostics import quote
from partitioner.dialects.entry_points import is_marked_entry
from partitioner.dialects.saved_model import joined_arguments
from partitioner.ir import Function, Operation, Type
from partitioner.ops import calls, traits


class Behavior:
    """What one function does."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.is_public = function.is_public
        self.signature = [arg.type.dtype for arg in function.args]
        self.unmodelled = ""
        """Why there is no summary after all."""
        self.doubt = ""
        self.has_open_order = False
        """Whether a graph's edges may leave the order of a cluster and a conflicting op open."""
        self.acts_on_device = False
        self.write_guards: dict[int, int] = {}
        self.types: dict[int, Type] = {}
        self.slots: SlotsByLoop = {}
        self.results: list[int] = []
        self.variables: dict[int, int] = {}
        self.names: dict[int, str] = {}
        self.events: list[tuple[int, Operation]] = []
        self.published: Counter[int] = Counter()
        self._forks: list[Fork] = []
        self._memory: Memory | None = None

    def keep_accesses(self, forks: list[Fork], memory: Memory) -> None:
        self._forks, self._memory = forks, memory
        self.published.update([write for fork in forks for write in fork.published])

    def races(self) -> Races:
        """For every replicate, also one that has none."""
        memory = self._memory
        return {fork.key: race_in(fork, memory) for fork in self._forks} if memory else {}

    def has_hard_races(self, with_lifting: bool) -> bool:
        """Whether sinking each variable's last write may leave a race."""
        memory, races = self._memory, self.races().values()
        return memory is not None and any(
            race.handles and not is_easily_settled(race, fork, memory, with_lifting)
            for fork, race in zip(self._forks, races, strict=True)
        )

    def has_races(self) -> bool:
        return any(race.handles for race in self.races().values())


def entry_points(functions: Mapping[str, Function]) -> list[str]:
    """The functions to compare. The others may change their signature, and count in callers."""
    callees = {
        name: [each for op in function.body.find(*traits.CALLER) for each in calls.callees_of(op)]
        for name, function in functions.items()
    }
    called = {each for some in callees.values() for each in some}
    entries = [name for name, each in functions.items() if name not in called or _is_entry(each)]
    reached, pending = set(entries), list(entries)
    while pending:
        new = set(callees.get(pending.pop(), ())) - reached
        reached |= new
        pending += new
    return entries + [name for name in functions if name not in reached]


def _is_entry(function: Function) -> bool:
    is_marked = function.name == "main" or is_marked_entry(function)
    return function.is_public and is_marked


def summarize(
    functions: Mapping[str, Function], names: Sequence[str], table: SemanticsTable, reading: Reading
) -> dict[str, Behavior]:
    summaries = {name: Behavior(functions[name]) for name in names if name in functions}
    homes = Homes(functions, reading.homes)
    for name, summary in summaries.items():
        try:
            _fill(summary, Evaluator(table, functions, reading, homes))
        except Unmodelled as error:
            summary.unmodelled = f"in the function {quote(name)}, {error}"
        except RecursionError:
            summary.unmodelled = f"the function {quote(name)} has too long a chain of markers"
    return summaries


def _fill(summary: Behavior, evaluator: Evaluator) -> None:
    function, memory, terms = summary.function, evaluator.memory, evaluator.terms
    summary.results = evaluator.run_block(function.body, _arguments(function, evaluator))
    for index, value in enumerate(function.body.terminator.operands):
        handle = summary.results[index]
        if value.type.is_resource:
            summary.results[index] = terms.of("a handle", 0, [handle, memory.view(handle)])
    for handle in memory.written_since(0):
        if handle not in memory.private:
            summary.variables[handle] = memory.view(handle)
    summary.names, summary.events, summary.slots = memory.names, evaluator.events, evaluator.slots
    summary.has_open_order = any(
        each in memory.cells or memory.written_rivals(each) for each in evaluator.interleaved
    )
    summary.keep_accesses(evaluator.forks, memory)
    summary.doubt, summary.acts_on_device = memory.doubt, evaluator.effects.acts_on_device
    evaluator.keep_types(evaluator.frame)
    summary.types, summary.write_guards = evaluator.types, evaluator.write_guards
    if summary.variables and sum(arg.type.is_resource for arg in function.args) > 1:
        terms.assumed[DISTINCT_ARGUMENTS] = None


def _arguments(function: Function, evaluator: Evaluator) -> list[int]:
    numbers = []
    joined = joined_arguments(function)
    for arg in function.args:
        index = joined.get(arg, arg).index
        number = evaluator.terms.of(ARGUMENT, index)
        numbers.append(number)
        if arg.type.is_resource:
            # Each summary has these names, and a pod has a million.
            evaluator.memory.names.setdefault(number, sys.intern(f"the variable {arg.label}"))
            if "tf._composite_device" in arg.attrs:
                evaluator.composites.add(number)
    return numbers
