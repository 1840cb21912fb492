"""The state of one symbolic run of a function, and where in the program that run is."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from partitioner.check.callees import Callee
from partitioner.check.facts import meet
from partitioner.check.homes import Homes
from partitioner.check.memory import Fork, Memory
from partitioner.check.races import Races, StrictMemory
from partitioner.check.semantics import SemanticsTable
from partitioner.check.terms import ALIKE, JOIN, PACKED, RAGGED, Join, Layout, Unmodelled
from partitioner.dialects import device, executor, sharding, tf
from partitioner.ir import Block, Function, Operation, Type, Value
from partitioner.ir.attributes import as_integer
from partitioner.ir.types import DYNAMIC, Dims

JOINS = (tf.PARTITIONED_INPUT, sharding.PARTITIONED_INPUT_V1)
SPLITS = (tf.PARTITIONED_OUTPUT, sharding.PARTITIONED_OUTPUT_V1)

Slots = tuple[set[int], list[int]]
"""Those of a loop that vary, and the handles that it writes."""
SlotsByLoop = dict[tuple[Operation, tuple[int, ...]], Slots]
"""By the loop and the numbers of its operands."""


@dataclass(frozen=True)
class Reading:
    """How to read a module. Both sides of a comparison must agree on all but the hints."""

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
    slots: SlotsByLoop = field(default_factory=dict)
    """What the first graph's loops came to. Starting from there saves rounds."""
    homes: Homes | None = None
    """Where the first graph of the comparison has its named resources."""
    by_location: bool = False
    """Whether a node is known by its place in the input, since inlining changes its name."""
    has_tf1: bool = False
    """Whether either module has TF1's control flow."""
    keeps_types: bool = False
    summarized: Mapping[str, Callee] = field(default_factory=dict)
    """The functions that are compared on their own, and not run in the place of their calls."""


class Frame:
    """The values of one call of a function, or those of one tagged cluster in it."""

    __slots__ = ("clusters", "outer", "values")

    def __init__(self, outer: "Frame | None" = None) -> None:
        self.values: dict[Value, int] = {}
        self.outer = outer
        self.clusters: dict[str, Frame] = outer.clusters if outer else {}


class Machine(ABC):
    def __init__(
        self, table: SemanticsTable, functions: Mapping[str, Function], reading: Reading
    ) -> None:
        self.table = table
        self.terms = table.terms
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
        self.identity = self.terms.fresh()
        """Keeps the loops of this run apart from those of any other."""
        self.loop_hints: dict[int, Slots] = {}
        """For a loop in a loop, the slots that varied and the handles written when it last ran."""
        self.slots: SlotsByLoop = {}
        """Of the outermost loops."""
        self.write_guards: dict[int, int] = {}
        """The selectors that decide whether a variable is written, with their branches' number."""
        self.types: dict[int, Type] = {}
        if reading.has_tf1:
            self.memory.taken = {}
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

    def keep_types(self, frame: Frame) -> None:
        """Records what the frame's values declare, since passes refine types in place."""
        if not self.reading.keeps_types:
            return
        types = self.types
        for value, number in frame.values.items():
            known = types.setdefault(number, value.type)
            if known is not value.type:
                types[number] = meet(known, value.type) or known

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
            if op.kind == tf.REPLICATED_INPUT or op.kind in JOINS:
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
        home = self.frame.clusters.get(self.table.of(value.op).tag) if value.op else None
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
        if op.kind in JOINS and inputs:
            return self.join(layout_of(op), inputs, op.result.type.is_resource)
        if any(each in self.terms.joins for each in inputs):
            self.memory.doubt = f"{op.label} replicates partitioned inputs for no cluster"
        number = self.terms.of(self.table.of(op).label, op.result.type.dtype, inputs)
        if op.result.type.is_resource:
            self.memory.add_alias(number, inputs)
        return number

    def join(self, layout: Layout, shards: Sequence[int], is_handle: bool) -> int:
        if not is_handle:
            return self.terms.join(layout, shards)
        if len(set(shards)) == 1:
            shards = shards[:1]
            if layout[0]:
                self.memory.doubt = "one packed handle stands for all tiles of a variable"
        handle = self.terms.of(JOIN, layout, shards)
        self.memory.joins[handle] = self.terms.joins[handle] = Join(layout, shards)
        self.memory.add_alias(handle, shards)
        return handle

    def replicated(self, values: Sequence[Value], inputs: Sequence[int]) -> int:
        first = self.terms.joins.get(inputs[0])
        if first is not None:
            # The replicas' partitioned inputs are a partitioned input of replicated shards.
            joins = [self.terms.joins.get(each, Join(((), None), ())) for each in inputs]
            if all(e.layout == first.layout and len(e.shards) == len(first.shards) for e in joins):
                cores = list(zip(*[each.shards for each in joins], strict=True))
                if len(cores) == 1 and len(set(cores[0])) == 1:
                    cores = [cores[0][:1]]
                shards = [self.replicated(values, each) for each in cores]
                return self.join(first.layout, shards, values[0].type.is_resource)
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


def layout_of(op: Operation) -> Layout:
    """The same for both versions of a partitioned input or output."""
    tiles = [as_integer(each) or 1 for each in op.attrs.array("partition_dims")]
    if op.kind in (sharding.PARTITIONED_INPUT_V1, sharding.PARTITIONED_OUTPUT_V1):
        axis, count = op.attrs.integer("partition_dim"), max(len(op.operands), len(op.results))
        cuts = [(axis, count)] if axis >= 0 else []
    else:
        cuts = list(enumerate(tiles))
    encoded = op.attrs.get(sharding.SHARDING)
    meaning = sharding.decode(encoded) or encoded if isinstance(encoded, str | bytes) else None
    return tuple([each for each in cuts if each[1] != 1]), meaning


def _form(values: Sequence[Value]) -> str:
    types = {value.type for value in values}
    held = [each.subtypes[0] if each.is_resource and each.subtypes else each for each in types]
    shapes: list[Dims] = [each.shape for each in held if each.shape is not None]
    if len({len(shape) for shape in shapes}) > 1:
        return RAGGED
    sizes = [set(each) - {DYNAMIC} for each in zip(*shapes, strict=True)]
    return RAGGED if any(len(each) > 1 for each in sizes) else ALIKE
