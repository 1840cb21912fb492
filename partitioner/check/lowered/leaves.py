"""The layer of the tracer for ops that hold nothing, and for what lowering makes of some."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Final

from partitioner.check import semantics
from partitioner.check.lowered import actions, launches
from partitioner.check.lowered.launches import Launches
from partitioner.check.lowered.ledger import Ledger
from partitioner.check.lowered.programs import Programs
from partitioner.check.lowered.run import Accesses, Run, Summary
from partitioner.check.terms import Unmodelled
from partitioner.dialects import executor, tf
from partitioner.dialects.device_names import (
    canonical_device,
    core_alias,
    parse_device,
)
from partitioner.ir import Attrs, Function, Operation
from partitioner.ops import Effect, effect_of, traits
from partitioner.topology.placement import Hosts

_ORDINAL: Final = "device_ordinal"
_KEY: Final = "tf._XlaCompileMlirPlaceholderProgramKey"
_ORDINAL_OF_CORE: Final = "tf._TPUDeviceOrdinalPlaceholder"
_TRANSFERS: Final = tf.kinds("_XlaRecvAtHost _XlaSendFromHost")
_IDLE: Final = frozenset({tf.NO_OP, "tf.TPUCompileSucceededAssert"})
_TAKES_KEY: Final = ("mini_batch_splits", "mini_batch_in_csr")


class Leaves(Run):
    def __init__(
        self,
        ledger: Ledger,
        functions: Mapping[str, Function],
        programs: Programs,
        hosts: Hosts | None,
        is_lowered: bool,
    ) -> None:
        """`hosts` is None if the TPU clusters stay as they are."""
        Run.__init__(self, ledger, is_lowered)
        self._lowers = hosts is not None
        self.launches = Launches(self, functions, programs, hosts)
        self._names = actions.Names(self)
        self._plain: dict[Attrs, dict[str, tuple[object, str]]] = {}
        """The label and the device of the pure ops that need no more than their operands."""
        self._truths: dict[int, int] = {}
        self._fed = -1
        """The core for the embedding enqueues that name none."""
        self._served = -1
        """The core for the host transfers that name theirs in an attribute."""
        self._key = 0

    @abstractmethod
    def _named(self, name: str) -> Summary: ...

    def _runtime_op(self, op: Operation) -> bool:
        """False if the op has no meaning of its own here."""
        kind, values, ledger = op.kind, self.values, self.ledger
        if kind == launches.COMPILE:
            return self.launches.compile(op)
        if kind in (launches.EXECUTE, launches.EXECUTE_AND_UPDATE):
            return self.launches.execute(op)
        if kind == tf.COMPILATION_RESULT:
            values[op.result] = ledger.of(launches.STATUS)
        elif kind == _KEY and self._key:
            self.bind(op.results, [self._key] * len(op.results))
        elif kind == _ORDINAL_OF_CORE and self.aliases and len(op.results) == 1:
            number = self._core_number(op.attrs.integer("logical_core"))
            values[op.result] = ledger.integers("i64", (), [number])
        elif kind == tf.PARTITIONED_OUTPUT and values[op.operands[0]] in self.launches.parts:
            self.bind(op.results, self.launches.parts[values[op.operands[0]]])
        elif kind.startswith(executor.PREFIX):
            raise Unmodelled(f"{op.label} belongs to TF1's control flow")
        else:
            return kind in _IDLE
        return True

    def _core_number(self, core: int) -> int:
        name = parse_device(self.resolve(core_alias(core)))
        return -1 if name is None or name.number is None else name.number

    def _seen_as(self, op: Operation, where: str) -> Operation:
        """A stand-in for an op whose attributes must name the core that executes."""
        ordinal = op.attrs.integer(_ORDINAL, -1)
        if op.kind in _TRANSFERS and self._served >= 0:
            ordinal = self._served
        elif op.kind in traits.FEEDS_ONE_CORE and ordinal == -1 and not self.is_lowered:
            ordinal = self._fed
            if ordinal < 0 and self._lowers:
                self.doubt = f"no cluster says which core {op.label} feeds"
                ordinal = 0 if op.kind in traits.ENQUEUES_EMBEDDING else -1
        return Operation(op.kind, [], (), op.attrs.updated({_ORDINAL: ordinal, tf.DEVICE: where}))

    def _action(self, op: Operation, inner: Summary | None) -> None:
        """An op that is its own meaning. `inner` stands for its regions or its callees."""
        kind, ledger = op.kind, self.ledger
        effect, where, inputs = effect_of(kind), self.device_of(op), self.numbers(op.operands)
        if effect is Effect.ALLOCATE and op.results and (handle := self._names.handle(op)):
            self.bind(op.results, [handle, *self.outputs(op, handle)[1:]])
            return
        names_core = kind in _TRANSFERS or kind in traits.FEEDS_ONE_CORE
        seen_as = self._seen_as(op, where) if names_core else op
        label = ledger.label(seen_as)
        accesses = actions.accesses_of(self, op, seen_as, inputs)
        is_pure = effect is Effect.PURE or op.attrs.flag("is_stateless")
        acts = any(accesses.values()) or not (is_pure or effect is Effect.READ)
        parts = [] if inner is None else [inner]
        if kind != tf.TPU_PARTITIONED_CALL:
            parts += [self._named(name) for name in ledger.rules.of(op).symbols]
        elif op.attrs.symbol("f"):
            label = ledger.label(Operation(kind, [], (), op.attrs.without("f")))
        for part in parts:
            include(accesses, part.accesses)
            acts = acts or part.acts
        form = op.result.type.dtype if len(op.results) == 1 else str(len(op.results))
        if kind == "tf.Split":
            label = ledger.rules.label(kind)  # Its results repeat `num_split`.
        given = inputs
        if self._lowers and inputs and not op.attrs.keys().isdisjoint(_TAKES_KEY):
            given = inputs[1:]
            self.launches.look_up(op, inputs[0], given)
        place = "" if kind == tf.COPY_DYNAMIC else where
        number = ledger.of(label, (form, place), (*given, *[each.number for each in parts]))
        if accesses or acts:
            number = self.perform(op, number, accesses, acts)
        elif not parts and effect is Effect.PURE and kind != semantics.TO_BOOL:
            own = op.attrs.string(tf.DEVICE)
            is_special = kind in (semantics.CAST, tf.PARTITIONED_OUTPUT) or kind in traits.IDENTITY
            is_special = is_special or given is not inputs or not kind.startswith("tf.")
            if not is_special and "TPU_REPLICATED" not in own and own not in self.aliases:
                self._plain.setdefault(op.attrs, {})[kind] = label, canonical_device(own)
        if accesses:
            self.step(op, accesses)
        results = [number] if len(op.results) == 1 else self.outputs(op, number)
        self.bind(op.results, results)
        if kind == tf.COPY_DYNAMIC:
            self.launches.copy(op, number)
        elif kind == semantics.TO_BOOL:
            self._truths[number] = self._truths.get(inputs[0], inputs[0])
        for result in op.results:
            if result.type.is_resource:
                self._find_origin(op, results[result.index], inputs)

    def _find_origin(self, op: Operation, handle: int, inputs: tuple[int, ...]) -> None:
        if op.kind in traits.FORWARDS_HANDLES:
            sources = [inputs[i] for i, each in enumerate(op.operands) if each.type.is_resource]
            if all(each in self.variables for each in sources):
                found = {variable for each in sources for variable in self.variables[each]}
                self.variables[handle] = tuple(sorted(found))
        elif effect_of(op.kind) is Effect.ALLOCATE and op.kind not in traits.LOOKS_UP_HANDLE:
            self.variables[handle] = (handle,)
            self.frame.private.add(handle)
            actions.place_handle(self, handle, self.device_of(op))


def include(accesses: Accesses, more: Accesses) -> None:
    for state, writes in more.items():
        if writes or state not in accesses:
            accesses[state] = writes
