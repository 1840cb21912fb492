"""Shows that two terms with different numbers are equal: by their parts, or by a law.

Two loop variables are equal if they start alike and their steps are equal, given that they are.
So a loop may lose dead variables, or list them in another order.
"""

from collections.abc import Collection, Sequence
from typing import Final, cast

from partitioner.check import terms as heads
from partitioner.check.constants import respelled
from partitioner.check.laws import Laws
from partitioner.check.semantics import Label
from partitioner.check.terms import Key, Terms, Unmodelled, inputs_in
from partitioner.dialects import tf

DIFFERENT: Final = 0
UNSURE: Final = 1
"""A pass that knows more of shapes and constants than the check could be right."""
SAME: Final = 2

_GOALS_PER_TERM: Final = 30

Pair = tuple[int, int]


class _Attempt:
    """Pairs whose equality would show that of a goal."""

    __slots__ = ("is_guess", "left", "outcome", "right", "steps")

    def __init__(
        self, left: Sequence[int], right: Sequence[int], outcome: int, steps: Pair | None = None
    ) -> None:
        self.left = left
        self.right = right
        self.outcome = outcome
        self.is_guess = outcome == UNSURE and steps is None
        self.steps = steps
        """In an induction over a loop, what is left to show once the goal is supposed."""


class _Goal:
    __slots__ = ("attempt", "best", "index", "new", "old", "others")

    def __init__(self, old: int, new: int, attempt: _Attempt) -> None:
        self.old = old
        self.new = new
        self.attempt = attempt
        self.index = 0
        self.best = DIFFERENT
        self.others: list[_Attempt] | None = None
        """What is left to try, last first. None while the parts are compared."""


_HOPELESS: Final = _Attempt((), (), DIFFERENT)


class Matcher:
    def __init__(
        self, terms: Terms, laws: Laws, shared_runs: Collection[int], simplifies: bool
    ) -> None:
        """`shared_runs` happen in both graphs. Any other may stand for one run of the other graph.

        Without `simplifies`, no pass could know more than the check, so nothing is `UNSURE`.
        """
        self.laws = laws
        self.partners: dict[int, int] = {}
        """For a term of the second graph, an equal one of the first."""
        self.guess: Pair | None = None
        """The first pair that was equal only by a law that could not be shown to apply."""
        self._terms = terms
        self._shared_runs = shared_runs
        self._doubtful = UNSURE if simplifies else DIFFERENT
        self._outcomes: dict[Pair, int] = {}
        self._causes: dict[Pair, Pair] = {}
        self._runs: dict[int, int] = {}
        self._supposed: list[tuple[Pair, Pair]] = []
        self._refuted: dict[tuple[Pair, Pair], int] = {}
        self._goals = 0

    def match(self, old: int, new: int) -> int:
        while old != new:
            outcome = self._solve(old, new)
            if self._steps_hold():
                return outcome
        return SAME

    def cause(self, old: int, new: int) -> Pair:
        """Where two terms that do not match part."""
        pair, seen = (old, new), set()
        while pair in self._causes and pair not in seen:
            seen.add(pair)
            pair = self._causes[pair]
        return pair

    def _steps_hold(self) -> bool:
        """If a pair of loop variables is refuted, all that may have rested on it is forgotten."""
        holds = True
        while self._supposed:
            pair, steps = claim = self._supposed.pop()
            outcome = SAME if steps[0] == steps[1] else self._solve(steps[0], steps[1])
            if outcome < self._refuted.get(claim, SAME):
                self._refuted[claim], holds = outcome, False
                self._causes.setdefault(pair, steps)
        if not holds:
            self._outcomes = {k: v for k, v in self._outcomes.items() if v == DIFFERENT}
            self.partners = {}
        return holds

    def _solve(self, old: int, new: int) -> int:
        outcomes = self._outcomes
        stack = [] if (old, new) in outcomes else [self._goal(old, new)]
        while stack:
            goal = stack[-1]
            attempt = goal.attempt
            if attempt.outcome > goal.best and goal.index < len(attempt.left):
                left, right = attempt.left[goal.index], attempt.right[goal.index]
                outcome = SAME if left == right else outcomes.get((left, right), -1)
                if outcome < 0:
                    stack.append(self._goal(left, right))
                    continue
                goal.index += 1
                if outcome < attempt.outcome:
                    attempt.outcome = outcome
                    self._causes.setdefault((goal.old, goal.new), (left, right))
                continue
            if attempt.outcome == UNSURE > goal.best and attempt.is_guess:
                self.guess = self.guess or (goal.old, goal.new)
            if attempt.steps is not None and attempt.outcome > goal.best:
                self._supposed.append(((goal.old, goal.new), attempt.steps))
            goal.best = max(goal.best, attempt.outcome)
            if goal.others is None and goal.best != DIFFERENT:
                self._record(goal.old, goal.new)
            if goal.best != SAME:
                if goal.others is None:
                    goal.others = self._by_laws(goal.old, goal.new)[::-1]
                if goal.others:
                    goal.attempt, goal.index = goal.others.pop(), 0
                    continue
            outcomes[goal.old, goal.new] = goal.best
            stack.pop()
        return outcomes[old, new]

    def _record(self, old: int, new: int) -> None:
        """The two have matched part by part."""
        self.partners[new] = old
        if self._terms.key_of(old)[0] is heads.RUN:
            self._runs[old], self._runs[new] = new, old

    def _goal(self, old: int, new: int) -> _Goal:
        self._goals += 1
        if self._goals > _GOALS_PER_TERM * len(self._terms.table):
            raise Unmodelled("the two graphs differ in form in too many places")
        self._outcomes[old, new] = DIFFERENT  # No pair may rest on itself.
        return _Goal(old, new, self._by_parts(old, new))

    def _by_parts(self, old: int, new: int) -> _Attempt:
        was, now = self._terms.key_of(old), self._terms.key_of(new)
        head = was[0]
        if head is not now[0] and head != now[0]:
            return _HOPELESS
        if head is heads.LOOP_VARIABLE:
            one, other = self._terms.loop_variables[old], self._terms.loop_variables[new]
            if one.depth != other.depth:
                return _HOPELESS
            return self._induction((old, new), (one.entry, other.entry), (one.step, other.step))
        if head is heads.RUN:
            is_shared = old in self._shared_runs or new in self._shared_runs
            if is_shared or self._runs.get(old, new) != new or self._runs.get(new, old) != old:
                return _HOPELESS
        elif head is heads.LOOP:
            if cast(Pair, was[1])[0] != cast(Pair, now[1])[0]:  # Their depths.
                return _HOPELESS
        elif len(was) != len(now) or was[1] != now[1]:
            return _HOPELESS
        return _Attempt(inputs_in(was), inputs_in(now), SAME)

    def _induction(self, goal: Pair, first: Pair, steps: Pair) -> _Attempt:
        return _Attempt(first[:1], first[1:], self._refuted.get((goal, steps), SAME), steps)

    def _variable_of(self, number: int, key: Key) -> heads.LoopVariable | None:
        inner = inputs_in(key)[1] if key[0] is heads.LOOP_RESULT else number
        return self._terms.loop_variables.get(inner)

    def _by_laws(self, old: int, new: int) -> list[_Attempt]:
        terms, laws = self._terms, self.laws
        was, now = terms.key_of(old), terms.key_of(new)
        found: list[_Attempt] = []
        if _is_constant(now):
            value, wanted = laws.constant(old), laws.constant(new)
            if value is not None and wanted is not None:
                is_equal = value == wanted or respelled(value) == respelled(wanted)
                return [_Attempt((), (), SAME)] if is_equal else []
            if not _is_constant(was) and self._doubtful and laws.facts.may_be_constant(old):
                found.append(_Attempt((), (), UNSURE))
        for each, is_sure in laws.rewrites(old):
            found.append(_Attempt([each], [new], SAME if is_sure else self._doubtful))
        if was[0] is heads.BRANCH_CHOICE or (was[0] is heads.REPLICATED and was[1] != heads.PACKED):
            options = inputs_in(was)[was[0] is heads.BRANCH_CHOICE :]
            found.append(_Attempt(options, [new] * len(options), SAME))
        # A loop variable that starts as some value, and never leaves it, is that value.
        if (one := self._variable_of(old, was)) is not None:
            found.append(self._induction((old, new), (one.entry, new), (one.step, new)))
        if (other := self._variable_of(new, now)) is not None:
            found.append(self._induction((old, new), (old, other.entry), (old, other.step)))
        # What does not depend on the replica is the same on each.
        if was[0] is heads.ON_REPLICA and new > 0:
            found.append(_Attempt(inputs_in(was), [new], SAME))
        if now[0] is heads.ON_REPLICA and old > 0:
            found.append(_Attempt([old], inputs_in(now), SAME))
        found += [_Attempt([old], [each], SAME) for each, is_sure in laws.rewrites(new) if is_sure]
        return found


def _is_constant(key: Key) -> bool:
    head = key[0]
    return isinstance(head, Label) and head.kind == tf.CONST
