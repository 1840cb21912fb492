"""Runs the ops that have no regions: what they compute, and what they do to the state."""

from collections.abc import Sequence

from partitioner.check import embeddings, semantics
from partitioner.check import terms as heads
from partitioner.check.callees import Callee
from partitioner.check.coverage import OWN_HANDLES
from partitioner.check.homes import Home, Homes, Name, name_of
from partitioner.check.machine import Machine
from partitioner.check.semantics import OpSemantics
from partitioner.check.terms import Compound, Unmodelled
from partitioner.diagnostics import quote
from partitioner.dialects import tf
from partitioner.ir import Operation, attrs_of
from partitioner.ops import record_of, traits


class Effects:
    def __init__(self, machine: Machine, homes: Homes) -> None:
        self._machine = machine
        self._homes = homes
        self._terms = machine.terms
        self._memory = machine.memory
        self.path = self._terms.of("no call")
        """The calls that led to the op in hand, by name."""
        self.acts_on_device = False
        """Whether an op of a cluster has acted on state that has no handle."""
        self._opaque: set[int] = set()
        self._acting: dict[str, bool] = {}

    def run(self, op: Operation, model: OpSemantics) -> None:
        machine, role = self._machine, model.role
        inputs = machine.numbers(op.operands)
        if op.kind in embeddings.REWRITTEN:
            self._embedding(op, model, inputs)
            return
        # A TPUPartitionedCall's callee always acts, and may be set aside while the passes run.
        if model.symbols and (
            op.kind == tf.TPU_PARTITIONED_CALL or any(map(self._may_act, model.symbols))
        ):
            self._memory.doubt = f"{op.label} runs a function with effects in an unknown way"
            role = semantics.WORLD
        if role == semantics.STATELESS:
            role = (
                semantics.WRITES if any(v.type.is_resource for v in op.operands) else semantics.PURE
            )
        if role == semantics.PURE:
            self.give(op, model, inputs)
        elif role == semantics.COUNTED:
            draw = self._draw(op, model, inputs)
            machine.events.append((draw, op))
            self.give(op, model, [draw])
        elif role == semantics.MAKES_HANDLE:
            self._make_handle(op, model, inputs)
        else:
            self._access(op, model, role, inputs)

    def _embedding(self, op: Operation, model: OpSemantics, inputs: list[int]) -> None:
        machine, kind = self._machine, op.kind
        config = op.attrs.data("config")
        data = self._terms.of("a batch's deduplication data", 0, [machine.replica()])
        if kind == embeddings.DEDUPLICATION:
            machine.bind(op.results, [data])
            return
        if kind in embeddings.PLAIN_FORMS and inputs[-1:] == [data]:
            kind, inputs = embeddings.PLAIN_FORMS[kind], inputs[:-1]
        label = machine.table.label(kind, attrs_of({"config": config.hex()}))
        model = OpSemantics(semantics.COUNTED, label, model.tag, model.is_outside)
        draw = self._draw(op, model, inputs)
        machine.events.append((draw, op))
        self.give(op, model, [draw])

    def give(self, op: Operation, model: OpSemantics, inputs: Sequence[int]) -> None:
        self._machine.bind(op.results, self.results(op, model, inputs))

    def results(self, op: Operation, model: OpSemantics, inputs: Sequence[int]) -> list[int]:
        terms = self._terms
        if len(op.results) == 1:
            return [terms.of(model.label, op.results[0].type.dtype, inputs)]
        whole = terms.of(model.label, len(op.results), inputs)
        outputs = [terms.of_one(heads.OUTPUT, (v.index, v.type.dtype), whole) for v in op.results]
        terms.outputs[whole] = outputs
        return list(outputs)

    def _draw(self, op: Operation, model: OpSemantics, inputs: list[int]) -> int:
        """A number that no other run of an op has."""
        machine = self._machine
        node = 1
        if machine.reading.by_location:
            node = self._terms.of("a node", op.source_location)
        elif machine.reading.by_name:
            node = self._terms.of("a node", op.origin, [self.path])
        alike = self._terms.of(
            model.label, "run", [*inputs, machine.replica(), machine.scope, node]
        )
        return self._terms.of_one(heads.RUN, self._memory.count(alike), alike)

    def _make_handle(self, op: Operation, model: OpSemantics, inputs: list[int]) -> None:
        name = name_of(op)
        if name is None:
            inputs = [self._draw(op, model, inputs)]
        results = self.results(op, model, inputs)
        if results and name is None:
            self._memory.add_private(results[0])
            self._memory.names[results[0]] = f"the variable of {op.label}"
        elif results and name is not None:
            results[0] = self._named_handle(name, self._homes.of(op))
        self._machine.bind(op.results, results)

    def _named_handle(self, name: Name, home: Home) -> int:
        memory, handle = self._memory, self._terms.of("a named variable", (name, home))
        label = f"the variable {quote(name[1].decode(errors='replace'))}"
        others = self._homes.overlapping(name, home)
        if not others:
            place = self._homes.describe(name, home)
            memory.names[handle] = f"{label} on {quote(place)}" if place else label
            return handle
        # Each pair that may be one gets a variable in common, so that their accesses conflict.
        memory.spend(len(others))
        pairs = [frozenset((home, other)) for other in others]
        shared = [self._terms.of("a variable on an open device", (name, pair)) for pair in pairs]
        memory.names.update(dict.fromkeys(shared, label))
        memory.add_alias(handle, shared)
        return handle

    def _access(self, op: Operation, model: OpSemantics, role: int, inputs: list[int]) -> None:
        machine, memory = self._machine, self._memory
        handles = [inputs[i] for i, value in enumerate(op.operands) if value.type.is_resource]
        if handles and memory.on_device and op.kind in traits.TAKES_ORDERING_TOKENS:
            # A compiled program runs its collectives in order, with or without tokens.
            inputs, handles = inputs[: -len(handles)], []
        if role == semantics.WORLD:
            has_references = any(value.type.is_ref for value in op.operands)
            if not (has_references and op.kind in traits.UPDATES_REFERENCE):
                handles.append(machine.device_world if memory.on_device else machine.world)
                self.acts_on_device = self.acts_on_device or memory.on_device
            if has_references:
                handles.append(machine.references)
        if handles and role == semantics.WORLD and not machine.table.unknown_ops_are_pure:
            self._terms.assumed[OWN_HANDLES] = None
        self._act(op, model, role, inputs, handles)

    def _act(
        self, op: Operation, model: OpSemantics, role: int, inputs: list[int], handles: list[int]
    ) -> None:
        machine, memory, terms = self._machine, self._memory, self._terms
        compound = Compound(op.source_location, len(inputs), len(handles))
        is_decomposed = memory.on_device and role != semantics.WORLD
        (memory.compounded if is_decomposed else memory.opaquely_used).update(handles)
        if is_decomposed and len(handles) > 1 and memory.may_overlap(handles):
            memory.doubt = f"{op.label} may be given one variable twice"
        inputs += [memory.load(handle) for handle in handles]
        if role == semantics.READS:
            results = self.results(op, model, inputs)
            if len(results) == 1:
                terms.compounds[results[0]] = compound
            machine.bind(op.results, results)
            return
        # An update is one step, so it makes a difference whether each replica takes it.
        update = terms.of(model.label, "update", [*inputs, machine.replica()])
        terms.compounds[update] = compound
        for index, handle in enumerate(handles):
            value = terms.of_one(heads.UPDATED, index, update)
            self._opaque.add(value)
            memory.assign(handle, value)
        if role == semantics.WORLD:
            machine.events.append((update, op))
        if op.kind in traits.RECURRENT:
            for at in record_of(op.kind).overwrites:
                if at < len(op.operands) and op.operands[at].type.is_tensor:
                    machine.bind([op.operands[at]], [terms.of("a new state", at, [update])])
        self.give(op, model, [update])

    def call(self, op: Operation, name: str, callee: Callee) -> None:
        """A call of a function that is compared on its own, where its handles are distinct."""
        machine, memory = self._machine, self._memory
        model = OpSemantics(semantics.WORLD, machine.table.label(f"a call of {name}"), "", False)
        inputs = machine.numbers(op.operands)
        handles = [inputs[i] for i, value in enumerate(op.operands) if value.type.is_resource]
        if len(set(handles)) < len(handles) or not all(each in memory.names for each in handles):
            raise Unmodelled(f"{op.label}, one of too many calls, may pass a variable twice")
        memory.doubt = f"there are too many calls to follow {op.label} into its callee"
        if callee.finds_handles:
            handles.append(self._terms.of("a handle that a callee finds"))
        if callee.acts:
            self._act(
                op, model, semantics.WORLD, inputs, [*handles, machine.world, machine.references]
            )
        else:
            self.give(op, model, inputs)

    def accumulate(self, op: Operation, model: OpSemantics) -> None:
        """AssignAdd or AssignSub. Among replicas, only a cluster may split it up."""
        machine, memory = self._machine, self._memory
        inputs = machine.numbers(op.operands)
        if memory.fork is not None and not memory.on_device:
            self._access(op, model, semantics.WRITES, inputs)
            return
        (memory.compounded if memory.on_device else memory.opaquely_used).add(inputs[0])
        label = machine.table.label(semantics.ARITHMETIC_OF[op.kind])
        held, dtype = memory.load(inputs[0]), op.operands[1].type.dtype
        memory.assign(inputs[0], self._terms.of_two(label, dtype, held, inputs[1]))

    def shape(self, op: Operation) -> None:
        value = self._machine.number(op.operands[0])
        if op.kind == semantics.VARIABLE_SHAPE:
            value = self._memory.load(value)
        label = self._machine.table.label(tf.SHAPE)
        shape = self._terms.of(label, op.result.type.dtype, [self._terms.with_same_shape(value)])
        self._machine.bind(op.results, [shape])

    def is_initialized(self, op: Operation, model: OpSemantics) -> None:
        handle = self._machine.number(op.operands[0])
        held = self._memory.load(handle)
        cell = self._memory.cells.get(handle)
        if self._machine.reading.is_strict and self._machine.reading.races is not None:
            self._memory.doubt = f"{op.label} asks for a variable while replicas race"
        if cell is None or cell[0] in self._opaque:
            self.give(op, model, [held])
        else:
            self._machine.bind(op.results, [self._machine.table.constant(semantics.TRUE)])

    def holds_only_pure_ops(self, op: Operation) -> bool:
        for inner in op.walk():
            if any(each.last is None for each in inner.regions):
                return False
            model = self._machine.table.of(inner)
            if model.role not in (semantics.PURE, semantics.CONSTANT, semantics.STRUCTURE):
                return False
            if any(map(self._may_act, model.symbols)):
                return False
        return True

    def _may_act(self, name: str) -> bool:
        """Whether a function that an op names, such as a reducer, may be more than pure."""
        if name not in self._acting:
            function = self._machine.functions.get(name)
            if function is None:
                raise Unmodelled(f"the function {quote(name)} is missing")
            found = [self._machine.table.of(op) for op in function.body.walk()]
            self._acting[name] = any(
                model.symbols
                or model.label.kind in traits.CALLER
                or model.role
                not in (
                    semantics.PURE,
                    semantics.CONSTANT,
                    semantics.STRUCTURE,
                    semantics.STATELESS,
                )
                for model in found
            )
        return self._acting[name]
