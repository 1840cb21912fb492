"""Says what differs between two summaries."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from partitioner.check.machine import Reading
from partitioner.check.rules import Label, SemanticsTable
from partitioner.check.summary import Behavior, summarize
from partitioner.check.terms import Key, Terms
from partitioner.diagnostics import quote
from partitioner.ir import Function, Operation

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
    before: Mapping[str, Behavior], after: Mapping[str, Behavior], terms: Terms
) -> Comparison:
    comparison = Comparison()
    explainer = _Explainer(terms)
    for name, old in before.items():
        new, where = after.get(name), f"In the function {quote(name)}, "
        if new is None:
            message = f"The function {quote(name)} is gone."
            comparison.differences.append(Difference("function-differs", message, []))
        elif old.unmodelled or new.unmodelled:
            comparison.reason = comparison.reason or old.unmodelled or new.unmodelled
        else:
            for code, clause, ops in _differences(old, new, explainer):
                if old.doubt or new.doubt:
                    comparison.reason = comparison.reason or old.doubt or new.doubt
                    break
                if len(comparison.differences) >= _MOST_DIFFERENCES:
                    break
                comparison.differences.append(Difference(code, f"{where}{clause}.", ops))
    return comparison


def compare_races(
    before: Mapping[str, Function],
    after: Mapping[str, Function],
    summaries: Mapping[str, Behavior],
    rules: SemanticsTable,
    reading: Reading,
) -> Comparison:
    """Compares strictly the functions that still have races, given the summaries of `after`."""
    for name, summary in summaries.items():
        races = summary.races()
        if any(race.handles for race in races.values()):
            if name not in before:
                return Comparison(reason=f"replicas still race for a variable in {quote(name)}")
            strict = replace(reading, is_strict=True, races=races)
            old = summarize(before, [name], rules, strict)
            new = summarize(after, [name], rules, replace(strict, ranks={}))
            if old[name].races().keys() - races.keys():
                old[name].doubt = "the two graphs do not have the same replicates"
            comparison = compare(old, new, rules.terms)
            if not comparison.is_same:
                return comparison
    return Comparison()


class _Explainer:
    """Finds the place where two computations part."""

    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._keys: list[Key] = []

    def cause(self, old: int, new: int) -> str:
        self._keys = self._keys or list(self._terms.table)
        while True:
            was, now = self._keys[abs(old) - 1], self._keys[abs(new) - 1]
            if was[:2] != now[:2] or len(was) != len(now):
                break
            left, right = next(pair for pair in zip(was, now, strict=True) if pair[0] != pair[1])
            assert isinstance(left, int) and isinstance(right, int)
            old, new = left, right
        if _describe(was) == _describe(now):
            return f"it depends on {_describe(now)} in another form than before"
        return f"it depends on {_describe(now)} in place of {_describe(was)}"


def _describe(key: Key) -> str:
    head, detail = key[:2]
    if isinstance(head, Label):
        return f"a {quote(head.kind)}"
    if head == "an argument":
        return f"argument {detail}"
    return f"the output of replica {detail}" if head == "the output of a replica" else str(head)


def _differences(old: Behavior, new: Behavior, explainer: _Explainer) -> Iterator[Difference]:
    if old.signature != new.signature or len(old.results) != len(new.results):
        yield Difference("function-differs", "the arguments or results are not the same", [])
        return
    yield from _event_differences(old, new, explainer)
    for index, (was, now) in enumerate(zip(old.results, new.results, strict=True)):
        if was != now:
            source = new.function.body.terminator.operands[index].op
            clause = f"result {index} is computed differently: {explainer.cause(was, now)}"
            yield Difference("result-differs", clause, [source] if source else [])

    def name(handle: int) -> str:
        return old.names.get(handle) or new.names.get(handle) or "a replicated or unknown variable"

    if old.variables != new.variables:
        for handle in old.variables | new.variables:
            if handle not in new.variables:
                clause = "is no longer written"
            elif handle not in old.variables:
                clause = "is written, and was not"
            elif old.variables[handle] != new.variables[handle]:
                cause = explainer.cause(old.variables[handle], new.variables[handle])
                clause = f"ends with another value: {cause}"
            else:
                continue
            yield Difference("variable-differs", f"{name(handle)} {clause}", [])
    if old.published != new.published:
        yield Difference("new-race", "replicas may see other writes of one another than before", [])


def _event_differences(old: Behavior, new: Behavior, explainer: _Explainer) -> Iterator[Difference]:
    """Only the first, since each later effect differs with it."""
    had, has = Counter([each[0] for each in old.events]), Counter([each[0] for each in new.events])
    lost = next((each for each in old.events if had[each[0]] > has[each[0]]), None)
    gained = [each for each in new.events if has[each[0]] > had[each[0]]]
    if lost is not None:
        event, op = lost
        twins = [each for each in gained if (each[1].kind, each[1].origin) == (op.kind, op.origin)]
        twins = twins or [each for each in gained if each[1].kind == op.kind]
        cause = explainer.cause(event, twins[0][0]) if twins else "it is gone"
        clause = f"{op.label} does not run as often, in the order or on the inputs that it did"
        yield Difference("effect-differs", f"{clause}: {cause}", [op])
    elif gained:
        op = gained[0][1]
        yield Difference("effect-differs", f"{op.label} runs more often than before", [op])
