"""Compares modules in which clusters are not yet lowered: one summary before, and one after."""

from collections.abc import Sequence
from dataclasses import replace

from partitioner.check import annotations, coverage, tf1
from partitioner.check.callees import shared_callees
from partitioner.check.compare import Comparison, Difference, compare, compare_races
from partitioner.check.embeddings import Modes
from partitioner.check.expansions import Expansion
from partitioner.check.graphs import Wiring, ranks_in, wiring_of
from partitioner.check.homes import Homes
from partitioner.check.machine import Reading
from partitioner.check.semantics import SemanticsTable
from partitioner.check.span import Span
from partitioner.check.summary import Behavior, entry_points, summarize
from partitioner.dialects import device, executor, tf
from partitioner.ir import Function, Module, Operation
from partitioner.ir.rewrite import clone_function
from partitioner.ops import Effect, effect_of

_ACCESSES = (Effect.READ, Effect.WRITE)
_FEW_VALUES = 1000
"""Up to this size a copy costs too little to risk needing one and having none."""
_SETTLE_RACES = frozenset({coverage.LIFTING, coverage.SINKING, coverage.HOISTING})
_ANNOTATIONS = {
    coverage.ALIASING: annotations.wrong_aliases,
    coverage.SHARDING: annotations.wrong_shardings,
    coverage.REPLICATION: annotations.wrong_replication,
}


class ClusterSpan(Span):
    def __init__(
        self, module: Module, passes: Sequence[str], table: SemanticsTable, previous: Span | None
    ) -> None:
        super().__init__(module, passes, table, previous)
        table.terms.assumed.clear()
        reach = self._reach = _reach(passes)
        functions = _functions(module)
        self._reading = Reading(
            two_worlds=passes[0] == coverage.EXTRACTION and _has_host_ops(module),
            is_strict=reach.isdisjoint(_SETTLE_RACES | coverage.REWRITING),
            prune=coverage.PRUNING in reach,
            homes=Homes(functions),
            by_location=not reach.isdisjoint(coverage.CHANGING_CALLS),
            has_tf1=module.body.may_hold(tf1.KINDS),
            keeps_types=not reach.isdisjoint({coverage.REFINING, *coverage.SIMPLIFYING}),
            summarized={} if "inline" in reach else shared_callees(functions, table),
        )
        self._names = list(dict.fromkeys([*entry_points(functions), *self._reading.summarized]))
        self._before = summarize(functions, self._names, table, self._reading)
        self._wirings: list[Wiring] = [] if coverage.DISSOLVING in reach else wiring_of(module)
        self._is_large = len(table.terms.table) > _FEW_VALUES
        self._follows_transfers = self._reading.two_worlds
        self._copies: dict[str, Function] = {}
        self._originals: dict[Operation, Operation] = {}
        self._racing: dict[str, Function] = {}
        """The functions as they were before any race was settled."""
        self._racing_from = 0
        self._given: list[annotations.Fault] = []
        """What was wrong with the annotations before the pass in hand."""
        self._modes: Modes | None = None
        if self._reading.has_tf1 or any(each.has_open_order for each in self._before.values()):
            self._keep_copy(functions)

    @staticmethod
    def starts_at(passes: Sequence[str], module: Module) -> bool:
        reach = _reach(passes)
        # No summary shows the order that the edges of a graph leave open.
        is_ordered = not reach.isdisjoint(coverage.MOVING) or not module.body.find(executor.GRAPH)
        return passes[0] in reach and is_ordered and _is_modelled(passes[0], module)

    def admits(self, name: str, module: Module) -> bool:
        """The main cut is at extraction, if it matters which of a cluster's effects are the host's.

        The input does not show that, since ops without a kernel go there untagged.
        """
        if name == coverage.EXTRACTION and _has_host_ops(module):
            if any(each.acts_on_device for each in self._before.values()):
                return False
            self._follows_transfers = True
        if name == coverage.DISSOLVING_XLA and self._follows_transfers:
            # The effects of a cluster for the host become the host's own.
            clusters = module.body.find(device.CLUSTER)
            return all(op.attrs.get(tf.DEVICE_TYPE_TAG, "TPU") == "TPU" for op in clusters)
        return name in self._reach and _is_modelled(name, module)

    def enter(self, name: str, module: Module) -> None:
        is_first = name in _SETTLE_RACES and _SETTLE_RACES.isdisjoint(self.passes)
        if is_first and self._may_race(module, name == coverage.LIFTING):
            self._racing = {key: clone_function(f, key) for key, f in _functions(module).items()}
            self._racing_from = len(self.passes)
        self._modes = Modes(module) if name == coverage.ENQUEUE_MODES else None
        self._given = _faults(name, module)
        super().enter(name, module)

    def leave(self, name: str, module: Module, expansions: Sequence[Expansion]) -> list[Difference]:
        found = [each for each in _faults(name, module) if each not in self._given]
        found += self._modes.learn(self.table) if self._modes else []
        for each in expansions:
            self.table.terms.assumed[coverage.DECOMPOSITION_RULES] = None
            if fault := self.table.expansions.learn(each, self.table):
                found.append((f"What stands for {each.source.label} {fault}.", each.source))
        return [Difference("effect-differs", message, [op]) for message, op in found]

    def _may_race(self, module: Module, lifts: bool) -> bool:
        lifts = lifts and not _has_compound_ops(module)
        return any(
            each.has_hard_races(lifts) if self._is_large else each.has_races()
            for each in self._before.values()
        )

    def _keep_copy(self, functions: dict[str, Function]) -> None:
        """Only the result shows which order of a graph to compare."""
        for name, function in functions.items():
            copy = self._copies[name] = clone_function(function, name)
            self._originals.update(zip(copy.walk(), function.walk(), strict=True))

    def compare_with(self, module: Module) -> Comparison:
        table, functions = self.table, _functions(module)
        reading = replace(self._reading, two_worlds=self._follows_transfers)
        simplifies = not coverage.SIMPLIFYING.isdisjoint(self.passes)
        # A loop's first round can refute a refined type, so it is skipped only if there is none.
        known = [] if reading.keeps_types else list(self._before.values())
        slots = {key: found for each in known for key, found in each.slots.items()}
        assumed = dict(table.terms.assumed)
        after = summarize(functions, self._names, table, replace(reading, slots=slots))
        comparison = compare(self._before, after, table, simplifies)
        if not comparison.is_same and slots:  # A loop may have fewer slots than it had.
            table.terms.assumed = assumed
            after = summarize(functions, self._names, table, reading)
            comparison = compare(self._before, after, table, simplifies)
        if not comparison.is_same and self._copies:
            comparison = compare(self._in_order_of(module), after, table, simplifies)
        if comparison.is_same and not reading.is_strict:
            comparison = self._compare_races(functions, after, reading)
        if comparison.is_same and wiring_of(module) != self._wirings:
            comparison.reason = coverage.UNORDERED_GRAPH
        self.assumed += [*table.terms.assumed, *[coverage.TWO_WORLDS] * reading.two_worlds]
        return comparison

    def _compare_races(
        self, functions: dict[str, Function], after: dict[str, Behavior], reading: Reading
    ) -> Comparison:
        racing = {name: each for name, each in after.items() if each.has_races()}
        if not racing:
            return Comparison()
        passes = self.passes[self._racing_from :]
        rewrites = not coverage.REWRITING.isdisjoint(passes)
        is_needed = bool(self._racing) or any(e.has_hard_races(False) for e in racing.values())
        if not is_needed or self._racing_from or _SETTLE_RACES.isdisjoint(passes):
            self.assumed.append(coverage.READS_FIRST)
        if not is_needed or _SETTLE_RACES.isdisjoint(passes):
            return Comparison()
        reading = replace(reading, keeps_types=rewrites)
        return compare_races(self._racing, functions, racing, self.table, reading, rewrites)

    def _in_order_of(self, module: Module) -> dict[str, Behavior]:
        copies = list(self._copies.values())
        ranks = ranks_in(module, copies, lambda op: self._originals.get(op, op))
        reading = replace(self._reading, ranks=ranks)
        return summarize(self._copies, self._names, self.table, reading)


def _reach(passes: Sequence[str]) -> set[str]:
    """The passes that a span may come to. Any other one ends it, unless it is skipped."""
    reach = set(coverage.COMPARED.intersection(passes))
    return reach if coverage.FORMATION in reach else reach - coverage.ORDERING


def _is_modelled(name: str, module: Module) -> bool:
    if name == coverage.LAUNCH_OUTLINING:
        # Host transfers and the devices of replicas are not followed into a launch's function.
        return not module.body.find(device.PARALLEL_EXECUTE, device.REPLICATE)
    reductions = module.body.find("tf.ReduceDataset") if name == coverage.REDUCING else []
    return not any(tf.DEVICE_TYPE_TAG in op.attrs for op in reductions)


def _faults(name: str, module: Module) -> list[annotations.Fault]:
    return list(_ANNOTATIONS[name](module)) if name in _ANNOTATIONS else []


def _functions(module: Module) -> dict[str, Function]:
    return {each.name: each for each in module.functions}


def _has_compound_ops(module: Module) -> bool:
    """Whether a cluster does more with a variable than lifting can take out of it."""
    kinds = module.body.possible_kinds() - {tf.READ, tf.ASSIGN}
    found = module.body.find(*[each for each in kinds if effect_of(each) in _ACCESSES])
    return any(op.enclosing(device.CLUSTER) is not None for op in found)


def _has_host_ops(module: Module) -> bool:
    return any(tf.OUTSIDE_TAG in attrs for attrs in {op.attrs for op in module.body.walk()})
