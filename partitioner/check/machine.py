"""The state of one symbolic run of a function, and where in the program that run is."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from partitioner.check.homes import Homes
from partitioner.check.memory import Fork, Memory
from partitioner.check.races import Races, StrictMemory
from partitioner.check.rules import SemanticsTable
from partitioner.check.terms import ALIKE, PACKED, RAGGED, Unmodelled
from partitioner.dialects import device, executor, tf
from partitioner.ir import Block, Function, Operation, Value
from partitioner.ir.types import DYNAMIC, Dims


@dataclass(frozen=True)
class Reading:
    """How to read a module. Both sides of a comparison must agree on the first four."""

    by_name: bool = True
    """Whether draws that are alike are told apart by their nodes, or else by their order."""
    two_worlds: bool = False
    """Whether host transfers are followed, and they alone order the host and the device."""
    is_strict: bool = False
    races: Races | None = None
    """In a strict reading, the races that are left. None means that none has been settled."""
    prune: bool = False
    """Whether to skip the nodes of a graph that no fetch needs."""
    ranks: Mapping[Operation, int] = field(default_factory=dict)
    """The order to prefer for the nodes of a graph, where its edges leave a choice."""
    homes: Homes | None = None
    """Where the first graph of the comparison has its named resources."""


class Frame:
    """The values of one call of a function, or those of one tagged cluster in it."""

    __slots__ = ("clusters", "outer", "values")

    def __init__(self, outer: "Frame | None" = None) -> None:
        self.values: dict[Value, int] = {}
        self.outer = outer
        self.clusters: dict[str, Frame] = outer.clusters if outer else {}


class Machine(ABC):
    def __init__(
        self, rules: SemanticsTable, functions: Mapping[str, Function], reading: Reading
    ) -> None:
        self.rules = rules
        self.terms = rules.terms
        self.functions = functions
        self.reading = reading
        self.memory = (
            StrictMemory(self.terms, reading.races) if reading.is_strict else Memory(self.terms)
        )
        self.world = self.memory.add_state("the state that has no handle")
        self.device_world = self.world
        if reading.two_worlds:
            self.device_world = self.memory.add_state("the device's state that has no handle")
        self.references = self.memory.add_state("the reference variables")
        self.frame = Frame()
        self.forks: list[Fork] = []
        self.composites: set[int] = set()
        self.scope = self.terms.of("the function")
        """The branches and loops that the op in hand is in."""
        self.loops = 0
        self.events: list[tuple[int, Operation]] = []
        """Each run of an op with an effect, other than on a variable."""
        self._referred: dict[Value, int] = {}
        self._referents: dict[int, int] = {}
        """For a read of a reference, the reference: a region or call passes that on unread."""

    @abstractmethod
    def run_ops(self, ops: list[Operation]) -> None: ...

    @abstractmethod
    def run_block(self, block: Block, arguments: Sequence[int] = ()) -> list[int]:
        """Returns the numbers of the terminator's operands."""

    def bind(self, values: Sequence[Value], numbers: Sequence[int]) -> None:
        if len(values) != len(numbers):
            raise Unmodelled("an op and its function or region differ in their inputs or outputs")
        known = self.frame.values
        for index, value in enumerate(values):
            number = numbers[index]
            # Each use of a TF1 reference is a read, so it must not be found the quick way.
            if value.type.is_ref:
                self._referred[value] = self._referents.get(number, number)
            else:
                known[value] = number

    def numbers(self, values: Sequence[Value]) -> list[int]:
        known = self.frame.values
        return [known.get(value) or self._find(value) for value in values]

    def number(self, value: Value) -> int:
        return self.frame.values.get(value) or self._find(value)

    def _find(self, value: Value) -> int:
        frame, op = self.frame, value.op
        number = frame.outer.values.get(value) if frame.outer else 0
        if number:
            frame.values[value] = number
            return number
        if value in self._referred:
            held = self.memory.read(self.references)
            number = self.terms.of("a reference", 0, [self._referred[value], held])
            self._referents[number] = self._referred[value]
            return number
        if op is not None:
            if op.kind in (executor.ISLAND, device.LAUNCH):
                return self.number(op.body.terminator.operands[value.index])
            if op.kind in (tf.REPLICATED_INPUT, tf.PARTITIONED_INPUT):
                number = self._marked_input(op)
                if frame.outer is not None:
                    frame.values[value] = number
                return number
            return self.terms.on_replica(self.on_all_replicas(value), 0)
        raise Unmodelled(f"{value.label} is used where it is not defined")

    def on_all_replicas(self, value: Value) -> int:
        """A value of a tagged cluster, as the cluster itself sees it."""
        while value.op is not None and value.op.kind == executor.ISLAND:
            value = value.op.body.terminator.operands[value.index]
        home = self.frame.clusters.get(self.rules.of(value.op).tag) if value.op else None
        number = self.frame.values.get(value) or (home.values.get(value) if home else 0)
        if number:
            return number
        if value.op is None or value.op.kind == tf.REPLICATED_INPUT or value in self._referred:
            return self.number(value)
        raise Unmodelled(f"{value.label} is used before it is computed")

    def _marked_input(self, op: Operation) -> int:
        """What a marker gives depends on who asks: the host, or a cluster's replicas."""
        self.memory.spend(len(op.operands))
        inputs = self.numbers(op.operands)
        if op.kind == tf.REPLICATED_INPUT and inputs and self.frame.outer is not None:
            return self.replicated(op.operands, inputs)
        if op.kind == tf.REPLICATED_INPUT and len(inputs) == 1:
            return inputs[0]
        number = self.terms.of(self.rules.of(op).label, op.result.type.dtype, inputs)
        if op.result.type.is_resource:
            self.memory.add_alias(number, inputs)
        return number

    def replicated(self, values: Sequence[Value], inputs: Sequence[int]) -> int:
        is_packed = len(inputs) == 1 and inputs[0] in self.composites
        number = self.terms.choice(PACKED if is_packed else _form(values), inputs)
        if values[0].type.is_resource:
            self.memory.opaquely_used.add(number)
            if number < 0:
                self.memory.add_alias(number, inputs)
        return number

    def new_fork(self, replicas: int, tag: str, op: Operation) -> Fork:
        if self.memory.fork is not None:
            raise Unmodelled(f"{op.label} replicates inside a replicate")
        key = self.terms.of("a replicate", (tag, self.memory.count(self.terms.of("a tag", tag))))
        replica = self.terms.varying("a replica", replicas)
        self.forks.append(Fork(key, replica, self.memory.nesting))
        return self.forks[-1]

    def replica(self) -> int:
        fork = self.memory.fork
        return self.terms.of("the host") if fork is None else fork.replica


def _form(values: Sequence[Value]) -> str:
    types = {value.type for value in values}
    held = [each.subtypes[0] if each.is_resource and each.subtypes else each for each in types]
    shapes: list[Dims] = [each.shape for each in held if each.shape is not None]
    if len({len(shape) for shape in shapes}) > 1:
        return RAGGED
    sizes = [set(each) - {DYNAMIC} for each in zip(*shapes, strict=True)]
    return RAGGED if any(len(each) > 1 for each in sizes) else ALIKE
