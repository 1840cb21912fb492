"""Says what differs between two summaries."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from partitioner.check import terms as heads
from partitioner.check.coverage import INFERRED_SHAPES
from partitioner.check.facts import Facts
from partitioner.check.laws import Laws
from partitioner.check.machine import Reading
from partitioner.check.matcher import DIFFERENT, SAME, UNSURE, Matcher
from partitioner.check.semantics import Label, SemanticsTable
from partitioner.check.summary import Behavior, summarize
from partitioner.check.terms import Key, Terms, Unmodelled, inputs_in
from partitioner.diagnostics import quote
from partitioner.ir import Function, Operation, Type

_MOST_DIFFERENCES = 10


class Difference(NamedTuple):
    code: str
    message: str
    ops: list[Operation]


@dataclass
class Comparison:
    """With neither differences nor a reason, the two mean the same."""

    differences: list[Difference] = field(default_factory=list)
    reason: str = ""
    """Why some function could not be compared."""

    @property
    def is_same(self) -> bool:
        return not self.differences and not self.reason


def compare(
    before: Mapping[str, Behavior],
    after: Mapping[str, Behavior],
    table: SemanticsTable,
    simplifies: bool = False,
) -> Comparison:
    """`simplifies` says that passes may have used what they inferred of shapes and constants."""
    comparison = Comparison()
    for name, old in before.items():
        new, where = after.get(name), f"In the function {quote(name)}, "
        if new is None:
            if old.is_public:
                message = f"The function {quote(name)} is gone."
                comparison.differences.append(Difference("function-differs", message, []))
            continue
        reason = old.unmodelled or new.unmodelled
        try:
            found = [] if reason else _differences(old, new, table, simplifies)
        except Unmodelled as error:
            found, reason = [], f"in the function {quote(name)}, {error}"
        if found and (old.doubt or new.doubt):
            found, reason = [], old.doubt or new.doubt
        comparison.reason = comparison.reason or reason
        comparison.differences += [Difference(c, f"{where}{text}.", ops) for c, text, ops in found]
    del comparison.differences[_MOST_DIFFERENCES:]
    return comparison


def compare_races(
    before: Mapping[str, Function],
    after: Mapping[str, Function],
    summaries: Mapping[str, Behavior],
    table: SemanticsTable,
    reading: Reading,
    simplifies: bool = False,
) -> Comparison:
    """Compares strictly the functions that still have races, given the summaries of `after`."""
    for name, summary in summaries.items():
        races = summary.races()
        if any(race.handles for race in races.values()):
            if name not in before:
                return Comparison(reason=f"replicas still race for a variable in {quote(name)}")
            strict = replace(reading, is_strict=True, races=races)
            old = summarize(before, [name], table, strict)
            new = summarize(after, [name], table, replace(strict, ranks={}))
            if old[name].races().keys() - races.keys():
                old[name].doubt = "the two graphs do not have the same replicates"
            elif simplifies:
                old[name].doubt = "ops were simplified where replicas race"
            comparison = compare(old, new, table, simplifies)
            if not comparison.is_same:
                return comparison
    return Comparison()


def _differences(
    old: Behavior, new: Behavior, table: SemanticsTable, simplifies: bool
) -> list[Difference]:
    """Raises `Unmodelled` if only a rewrite that cannot be justified is in the way."""
    if old.signature != new.signature or len(old.results) != len(new.results):
        return [Difference("function-differs", "the arguments or results are not the same", [])]
    facts = Facts(table.terms, old.types)
    judge = _Judge(old, new, table, facts, simplifies)
    found = judge.differences()
    if found and simplifies:
        # Such a write still hides others, among handles that may overlap.
        laws, guards = judge.matcher.laws, old.write_guards.items()
        if any(laws.taken(selector, (0, count)) is not None for selector, count in guards):
            raise Unmodelled("a branch that is never taken may have written a variable")
    if not found:
        partners = judge.matcher.partners
        claims = {partners.get(number, number): type for number, type in new.types.items()}
        _check_types(claims, old.types, facts, table.terms)
        if judge.doubt:
            table.terms.assumed[INFERRED_SHAPES] = None
            judge = _Judge(old, new, table, Facts(table.terms, old.types | claims), simplifies)
            if judge.differences() or judge.doubt:
                raise Unmodelled(f"a simplification could not be justified, where {judge.doubt}")
    return found


def _check_types(
    claims: Mapping[int, Type], declared: Mapping[int, Type], facts: Facts, terms: Terms
) -> None:
    """Holds the types that passes have refined against those that the check derives."""
    for number, claimed in claims.items():
        if declared.get(number, claimed) is claimed:
            continue
        derived = facts.of(number)[0]
        if derived is not claimed:
            both = facts.meet(derived, claimed)
            if both is None:
                what = _describe(terms.key_of(number))
                raise Unmodelled(f"the type {claimed} is given to {what}, which is {derived}")
            if both is not derived:
                terms.assumed[INFERRED_SHAPES] = None


def _describe(key: Key) -> str:
    head, detail = key[:2]
    if isinstance(head, Label):
        return f"a {quote(head.kind)}"
    if head == heads.ARGUMENT:
        return f"argument {detail}"
    return f"the output of replica {detail}" if head == heads.ON_REPLICA else str(head)


class _Judge:
    """Matches all that can be observed of one function."""

    def __init__(
        self, old: Behavior, new: Behavior, table: SemanticsTable, facts: Facts, simplifies: bool
    ) -> None:
        self._old, self._new, self._terms = old, new, table.terms
        self._simplifies = simplifies
        runs = [{self._bare(each[0]) for each in side.events} for side in (old, new)]
        self.matcher = Matcher(table.terms, Laws(table, facts), runs[0] & runs[1], simplifies)
        self.doubt = ""

    def _bare(self, event: int) -> int:
        """Without the loops that it is in."""
        while (key := self._terms.key_of(event))[0] is heads.EACH_ITERATION:
            event = inputs_in(key)[1]
        return event

    def differences(self) -> list[Difference]:
        # Values first: their uses show which draw stands for which.
        results, variables = list(self._results()), list(self._variables())
        values = results + variables
        if not self._same_counts(self._old.published, self._new.published):
            clause = "replicas may see other writes of one another than before"
            values.append(Difference("new-race", clause, []))
        return [*self._events(bool(variables)), *values]

    def _cause(self, old: int, new: int) -> str:
        """Why two terms differ, or "" if they may be equal."""
        outcome = self.matcher.match(old, new)
        if outcome == SAME:
            return ""
        pair = self.matcher.guess if outcome == UNSURE else None
        was, now = (_describe(self._terms.key_of(e)) for e in pair or self.matcher.cause(old, new))
        how = "in another form than before" if was == now else f"in place of {was}"
        if outcome == UNSURE:
            self.doubt = self.doubt or f"there is {now} {how}"
            return ""
        return f"it depends on {now} {how}"

    def _take(self, old: int, candidates: list[int]) -> bool:
        """Removes the first of the candidates that may be equal."""
        for index, new in enumerate(candidates):
            if not self._cause(old, new):
                del candidates[index]
                return True
        return False

    def _same_counts(self, old: Counter[int], new: Counter[int]) -> bool:
        gained = list((new - old).elements())
        return all(self._take(each, gained) for each in (old - new).elements()) and not gained

    def _results(self) -> Iterator[Difference]:
        for index, (was, now) in enumerate(zip(self._old.results, self._new.results, strict=True)):
            if was != now and (cause := self._cause(was, now)):
                source = self._new.function.body.terminator.operands[index].op
                clause = f"result {index} is computed differently: {cause}"
                yield Difference("result-differs", clause, [source] if source else [])

    def _variables(self) -> Iterator[Difference]:
        old, new = self._old.variables, self._new.variables
        gained = [each for each in new if each not in old]
        for handle, was in old.items():
            twin = handle
            if handle not in new and handle not in self._old.names:
                twin = next((e for e in gained if self.matcher.match(handle, e) == SAME), handle)
                gained = [each for each in gained if each != twin]
            if twin not in new:
                # The write may have been in a branch that is never taken.
                first = self._terms.of(heads.FIRST_VALUE, 0, [handle])
                if was == first or self._cause(was, first):
                    yield self._about(handle, "is no longer written")
            elif was != new[twin] and (cause := self._cause(was, new[twin])):
                yield self._about(handle, f"ends with another value: {cause}")
        for handle in gained:
            yield self._about(handle, "is written, and was not")

    def _about(self, handle: int, clause: str) -> Difference:
        name = self._old.names.get(handle) or self._new.names.get(handle)
        name = name or "a replicated or unknown variable"
        return Difference("variable-differs", f"{name} {clause}", [])

    def _events(self, with_updates: bool) -> Iterator[Difference]:
        """Only the first, since each later effect differs with it.

        An update of the state that has no handle shows in that state. It is looked at here only to
        name it, once something is known to differ.
        """
        had, has = (Counter([each[0] for each in side.events]) for side in (self._old, self._new))
        if had == has:
            return
        lost, gained = (
            [
                (event, op)
                for event, op in side.events
                if one[event] > other[event]
                and (with_updates or self._terms.key_of(self._bare(event))[0] is heads.RUN)
            ]
            for side, one, other in ((self._old, had, has), (self._new, has, had))
        )
        by_kind: dict[str, list[int]] = {}
        for event, op in gained:
            by_kind.setdefault(op.kind, []).append(event)
        for event, op in lost:
            runs, twins = self._runs(event), by_kind.get(op.kind, [])
            if self._take(event, twins) or runs == DIFFERENT:
                continue
            if runs == UNSURE and self._simplifies:
                self.doubt = self.doubt or f"{op.label} is gone with its branch"
                continue
            cause = self._cause(event, twins[0]) if twins else "it is gone"
            clause = f"{op.label} does not run as often, in the order or on the inputs that it did"
            yield Difference("effect-differs", f"{clause}: {cause}", [op])
            return
        for event, op in gained:
            if event in by_kind[op.kind]:
                yield Difference("effect-differs", f"{op.label} runs more often than before", [op])
                return

    def _runs(self, event: int) -> int:
        """`DIFFERENT` if a draw is in a branch that is never taken, and `SAME` if it is in none."""
        key, outcome = self._terms.key_of(self._bare(event)), SAME
        if key[0] is not heads.RUN:
            return SAME
        key = self._terms.key_of(inputs_in(self._terms.key_of(inputs_in(key)[0]))[-2])
        while inputs := inputs_in(key):
            if key[0] is heads.BRANCH:
                taken = self.matcher.laws.taken(inputs[1], key[1])
                outcome = min(outcome, UNSURE if taken is None else SAME if taken else DIFFERENT)
            key = self._terms.key_of(inputs[0])
        return outcome
