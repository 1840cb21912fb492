"""The state of a trace: where it is, what each variable holds, and which effects have happened."""

from typing import Final

from partitioner.check.lowered.assumptions import CHANNELS
from partitioner.check.lowered.ledger import EFFECTS, Ledger
from partitioner.check.lowered.order import FOLLOW, READ, WRITE, Conflicts, Lane, Paths
from partitioner.check.terms import Unmodelled
from partitioner.dialects import tf
from partitioner.dialects.device_names import canonical_device
from partitioner.ir import NO_ATTRS, Attrs, Block, Operation, Value
from partitioner.ops.channels import Channel

Accesses = dict[object, bool]
"""Whether each piece of state is written. A variable is a number, and `WORLD` is no channel."""

WORLD: Final = Channel("all state without a handle")
REFERENCES: Final = -1
ANY_VARIABLE: Final = -2
_SOME_WRITE: Final = Channel("the writes of known variables")
_ANY_READ: Final = Channel("the reads of unknown variables")
_UNKNOWN: Final = (ANY_VARIABLE,)


class Fault:
    def __init__(self, code: str, message: str, ops: list[Operation]) -> None:
        self.code = code
        self.message = message
        self.ops = ops


class Summary:
    """What a function, a branch or a loop's body does, in terms of the state at its start."""

    def __init__(self, number: int, results: list[int], accesses: Accesses, acts: bool) -> None:
        self.number = number
        self.results = results
        self.accesses = accesses
        self.effects = 0
        """The number of its effects alone."""
        self.acts = acts
        """Whether it makes a difference how often it runs."""


class Frame:
    """One function, branch or loop body."""

    def __init__(self) -> None:
        self.versions: dict[object, int] = {}
        self.all_writes = 0
        """A digest that does not depend on their order."""
        self.last_ordered = 0
        self.events: list[int] = []
        self.counts: dict[int, int] = {}
        self.steps: list[tuple[Operation, Lane, Accesses]] = []
        self.accesses: Accesses = {}
        self.private: set[int] = set()
        self.lane: Lane = ()
        self.replica: tuple[int, ...] = ()
        self.groups: dict[str, int] = {}
        """The replicates that have had an effect, numbered in order."""


class Run:
    def __init__(self, ledger: Ledger, is_lowered: bool) -> None:
        self.ledger = ledger
        self.is_lowered = is_lowered
        self.values: dict[Value, int] = {}
        self.frame = Frame()
        self.device = ""
        """That of the launch, branch or loop around the op in hand."""
        self.aliases: Attrs = NO_ATTRS
        """The `devices` of the replicate in hand."""
        self.replica = 0
        self.around: tuple[int, ...] = ()
        """The replicas that have entered the branches and loops around the frame."""
        self.questions = 0
        """How often it has mattered which replica runs."""
        self.variables: dict[int, tuple[int, ...]] = {}
        """For each handle whose origin is known, the variables that it may name."""
        self.handle_devices: dict[int, str] = {}
        self.composites: set[int] = set()
        self.raced: set[object] = set()
        self.faults: list[Fault] = []
        self.doubt = ""
        """Why a difference may be the model's and not the graph's."""
        self.obstacle = ""
        """Why the graph is not verified even if nothing differs."""
        self.assumed: set[str] = set()

    def numbers(self, values: list[Value]) -> tuple[int, ...]:
        known = self.values
        return tuple([known[value] for value in values])

    def bind(self, values: list[Value], numbers: list[int]) -> None:
        if len(values) != len(numbers):
            raise Unmodelled("an op and its function or region differ in their inputs or outputs")
        for index, value in enumerate(values):
            self.values[value] = numbers[index]

    def outputs(self, op: Operation, whole: int) -> list[int]:
        of = self.ledger.of
        return [of("an output", (v.index, v.type.dtype), (whole,)) for v in op.results]

    def device_of(self, op: Operation) -> str:
        name = op.attrs.string(tf.DEVICE)
        if not name:
            return self.device if op.kind.startswith(("tf.", "tf_device.")) else ""
        return self.resolve(name)

    def resolve(self, name: str) -> str:
        names = self.aliases.array(name)
        return canonical_device(str(names[self.which_replica()]) if names else name)

    def which_replica(self) -> int:
        self.questions += 1
        return self.replica

    def enter(self, lane: Lane) -> None:
        self.frame.lane = lane
        self.frame.replica = tuple([branch for group, branch in lane if group[0] == "r"])

    def touch(self, accesses: Accesses, handle: int, writes: bool) -> None:
        for variable in self.variables.get(handle, _UNKNOWN):
            accesses[variable] = writes or accesses.get(variable, False)

    def _version(self, variable: object) -> int:
        frame = self.frame
        if variable == ANY_VARIABLE:
            self.doubt = "a handle may name any variable"
            return self.ledger.of("all variables", frame.all_writes)
        versions = frame.versions
        own, unknown = versions.get(variable, 1), versions.get(ANY_VARIABLE, 0)
        return self.ledger.of("a variable", variable, (own, unknown)) if unknown else own

    def held(self, handle: int) -> int:
        """What a read would give."""
        seen = [self._version(each) for each in self.variables.get(handle, _UNKNOWN)]
        return self.ledger.of("a read", 0, (handle, *seen))

    def assign(self, op: Operation, handle: int, value: int, validates: bool) -> None:
        event = self.ledger.of("a write", validates, (self.held(handle), value, self._runner()))
        for variable in self.variables.get(handle, _UNKNOWN):
            self._store(variable, event)
        self._happen(op, event)

    def _store(self, variable: object, event: int) -> None:
        self.frame.versions[variable] = event
        self.frame.all_writes += hash((event, 0))

    def _happen(self, op: Operation, event: int) -> None:
        self.frame.events.append(event)
        self.ledger.sites[event] = op

    def _runner(self) -> int:
        """The replica that has an effect, and which of the frame's replicates it belongs to."""
        frame = self.frame
        if not frame.replica:
            return 1
        key = next(group for group, _ in frame.lane if group[0] == "r")
        group = frame.groups.setdefault(key, len(frame.groups))
        return self.ledger.of("a replica", (group, frame.replica))

    def perform(self, op: Operation, action: int, accesses: Accesses, acts: bool) -> int:
        """The number of one run of `action`, which also depends on the state that it touches."""
        frame, ledger = self.frame, self.ledger
        variables = sorted([each for each in accesses if isinstance(each, int)])
        is_ordered = len(variables) < len(accesses)
        seen = [action, *[self._version(each) for each in variables]]
        if not acts:
            return ledger.of("a run", 0, tuple(seen))
        seen += [self._runner(), frame.last_ordered or 1 if is_ordered else 1]
        alike = ledger.of("a run", 0, tuple(seen))
        times = frame.counts[alike] = frame.counts.get(alike, 0) + 1
        event = ledger.of("an effect", times, (alike,))
        for variable in variables:
            if accesses[variable]:
                self._store(variable, event)
        if is_ordered:
            frame.last_ordered = event
        self._happen(op, event)
        return event

    def step(self, op: Operation, accesses: Accesses) -> None:
        """Records what the op needs of the graph's edges."""
        frame = self.frame
        if self.is_lowered and accesses.get(WORLD) is False:
            self.assumed.add(CHANNELS)
        frame.steps.append((op, frame.lane, accesses))
        for state, writes in accesses.items():
            if writes or state not in frame.accesses:
                frame.accesses[state] = writes

    def summarize(self, results: list[int], graph: Block | None) -> Summary:
        """Ends the frame. If it is a lowered graph, its edges must keep the order of its steps."""
        frame, ledger = self.frame, self.ledger
        if frame.steps:
            conflicts = self._conflicts()
            if graph is not None:
                self._check_edges(Paths(graph), conflicts)
        effects = ledger.of(EFFECTS, 0, tuple(sorted(frame.events)))
        number = ledger.of("a function", 0, (effects, *results))
        outer = {state: w for state, w in frame.accesses.items() if state not in frame.private}
        summary = Summary(number, results, outer, bool(frame.events))
        summary.effects = effects
        return summary

    def _conflicts(self) -> Conflicts:
        conflicts, has_unknown = Conflicts(self.raced), ANY_VARIABLE in self.frame.accesses
        for op, lane, accesses in self.frame.steps:
            conflicts.enter(lane)
            for state, writes in accesses.items():
                conflicts.access(op, state, WRITE if writes else READ)
            if has_unknown:
                _add_unknown(conflicts, op, accesses)
        conflicts.enter(())
        return conflicts

    def _check_edges(self, paths: Paths, conflicts: Conflicts) -> None:
        if unmet := paths.unmet(conflicts.demands):
            op, source = unmet[0], unmet[1][0]
            message = f"no edge makes {op.label} wait for {source.label}, and they conflict"
            self.faults.append(Fault("effect-differs", message, [op, source]))
        private = self.frame.private
        acting = [
            op
            for op, _, accesses in self.frame.steps
            if any(writes and state not in private for state, writes in accesses.items())
        ]
        if lost := paths.not_awaited(acting):
            self.lose(lost)

    def lose(self, op: Operation) -> None:
        message = f"the function may return before {op.label} has run"
        self.faults.append(Fault("effect-differs", message, [op]))


def _add_unknown(conflicts: Conflicts, op: Operation, accesses: Accesses) -> None:
    """A handle of unknown origin conflicts with the known ones too."""
    known = [writes for state, writes in accesses.items() if isinstance(state, int) and state > 0]
    unknown = accesses.get(ANY_VARIABLE)
    if known and unknown is None:
        conflicts.access(op, ANY_VARIABLE, READ)
    if any(known):
        conflicts.access(op, _ANY_READ, FOLLOW)
        conflicts.access(op, _SOME_WRITE, READ)
    if unknown is False:
        conflicts.access(op, _SOME_WRITE, FOLLOW)
        conflicts.access(op, _ANY_READ, READ)
