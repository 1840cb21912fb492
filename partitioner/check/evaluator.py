"""Runs a function on symbols, op by op, and its callees in their places."""

from collections.abc import Callable, Mapping, Sequence

from partitioner.check import semantics, tf1, transfers
from partitioner.check.control_flow import run_branches, run_loop
from partitioner.check.effects import Effects
from partitioner.check.graphs import ops_to_run
from partitioner.check.homes import Homes
from partitioner.check.machine import JOINS, SPLITS, Frame, Machine, Reading, layout_of
from partitioner.check.memory import Fork
from partitioner.check.semantics import (
    ACCUMULATE,
    ASSIGN,
    CONSTANT,
    PURE,
    READ,
    OpSemantics,
    SemanticsTable,
)
from partitioner.check.terms import Unmodelled
from partitioner.diagnostics import quote
from partitioner.dialects import device, executor, tf
from partitioner.ir import Block, Function, Operation
from partitioner.ops import calls, traits

_DEEPEST = 60
"""Regions and calls. This also ends recursion."""
_RUNS_PER_OP = 30
_SPARE_RUNS = 200_000
"""Loops take a few rounds and callees run once for each call, so the work needs a bound."""


class _Place:
    """Where the ops with one tag run."""

    __slots__ = ("fork", "frame", "left_at", "on_device")

    def __init__(self, frame: Frame, fork: Fork | None, on_device: bool) -> None:
        self.frame = frame
        self.fork = fork
        self.on_device = on_device
        self.left_at = -1
        """How many accesses there had been when the run last left this place."""


class Evaluator(Machine):
    def __init__(
        self,
        table: SemanticsTable,
        functions: Mapping[str, Function],
        reading: Reading,
        homes: Homes,
    ) -> None:
        Machine.__init__(self, table, functions, reading)
        self.effects = Effects(self, homes)
        self.interleaved: set[int] = set()
        """What other ops access between those of a tagged cluster, in a graph."""
        self._host: transfers.Host | None = None
        self._ops: dict[Block, list[Operation]] = {}
        self._budget = _SPARE_RUNS
        self._depth = 0
        self._nesting = 0

    def run_block(self, block: Block, arguments: Sequence[int] = ()) -> list[int]:
        ops = self._ops.get(block)
        if ops is None:
            ops = self._ops[block] = ops_to_run(block, self.reading)
            self._budget += _RUNS_PER_OP * (len(ops) + 1)
        self._budget -= len(ops) + 1
        if self._budget < 0 or self._depth > _DEEPEST:
            raise Unmodelled("its calls and loops are recursive or too deeply nested")
        self._depth += 1
        self.bind(block.args, arguments)
        if not tf1.KINDS.isdisjoint(block.kinds) and block.find(*tf1.KINDS):
            self.memory.doubt = "TF1's control flow leaves more open than branches and loops do"
            self.memory.taken = self.memory.taken or {}
            tf1.DataflowGraph(self, ops, lambda nodes, g: self._run_tagged(nodes, True, g)).run()
        elif tf.METADATA in block.kinds or executor.ISLAND in block.kinds:
            self._run_tagged(ops, executor.is_graph(block))
        else:
            self.run_ops(ops)
        self._depth -= 1
        return self.numbers(block.terminator.operands)

    def _run_tagged(
        self, ops: list[Operation], is_graph: bool, dataflow: tf1.DataflowGraph | None = None
    ) -> None:
        """Runs the ops with each tag as a part of that cluster."""
        memory = self.memory
        home = _Place(self.frame, memory.fork, memory.on_device)
        places: dict[str, _Place] = {}
        for op in [op for op in ops if op.kind == tf.METADATA]:
            tag, replicas = semantics.declared_tag(op, ops), op.attrs.integer("num_replicas")
            if tag and replicas > 1:
                fork = self.new_fork(replicas, tag, op)
                fork.cluster = 1
                places[tag] = _Place(Frame(home.frame), fork, True)
                home.frame.clusters[tag] = places[tag].frame
            elif tag:
                places[tag] = _Place(home.frame, home.fork, True)
        index = 0
        gaps: list[tuple[int, int]] = []
        while index < len(ops):
            tag = self.table.of(ops[index]).tag
            place = places.get(tag, home)
            if is_graph and place is not home and place.left_at >= 0:
                gaps.append((place.left_at, len(memory.accesses)))
            self.frame, memory.fork, memory.on_device = (
                place.frame,
                place.fork,
                place.on_device,
            )
            if dataflow is None:
                index = self._run_same_tag(ops, index, tag)
            else:
                dataflow.run_node(ops[index])
                index += 1
            place.left_at = len(memory.accesses)
        self.frame, memory.fork, memory.on_device = home.frame, home.fork, home.on_device
        for place in places.values():
            if place.frame is not home.frame:
                self.keep_types(place.frame)
        if places and home.fork is None:
            memory.leave_cluster()
        done = 0
        for start, end in sorted(gaps):
            self.interleaved.update(memory.accesses[max(start, done) : end])
            done = max(done, end)

    def run_ops(self, ops: list[Operation]) -> None:
        index = 0
        while index < len(ops):
            index = self._run_same_tag(ops, index, self.table.of(ops[index]).tag)

    def _run_same_tag(self, ops: list[Operation], start: int, tag: str) -> int:
        """Runs up to the first op with another tag, and returns its index. This is the hot loop."""
        known, terms, values = self.table.known, self.terms, self.frame.values
        for index in range(start, len(ops)):
            op = ops[index]
            by_kind = known.get(op.attrs)
            model = by_kind.get(op.kind) if by_kind is not None else None
            if model is None:
                model = self.table.of(op)
            if model.tag is not tag:
                return index
            role, results = model.role, op.results
            if role == PURE and len(results) == 1 and not op.regions:
                operands, result = op.operands, results[0]
                if len(operands) == 2:
                    left = values.get(operands[0]) or self.number(operands[0])
                    right = values.get(operands[1]) or self.number(operands[1])
                    values[result] = terms.of_two(model.label, result.type.dtype, left, right)
                elif len(operands) == 1:
                    left = values.get(operands[0]) or self.number(operands[0])
                    values[result] = terms.of_one(model.label, result.type.dtype, left)
                else:
                    inputs = self.numbers(operands)
                    values[result] = terms.of(model.label, result.type.dtype, inputs)
            elif role == CONSTANT and results:
                values[results[0]] = model.constant
            elif role == READ:
                values[results[0]] = self.memory.load(self.number(op.operands[0]))
            elif role == ASSIGN:
                handle, value = self.numbers(op.operands)
                self.memory.assign(handle, value)
            elif model.is_outside and self.memory.on_device:
                self.memory.on_device = False
                self._run_other(op, model)
                self.memory.on_device = True
            else:
                self._run_other(op, model)
        return len(ops)

    def _run_other(self, op: Operation, model: OpSemantics) -> None:
        if model.role == ACCUMULATE:
            self.effects.accumulate(op, model)
        elif op.regions:
            self._run_holder(op)
        elif op.kind in traits.CALLER:
            self._run_caller(op)
        elif model.role == semantics.STRUCTURE:
            self._run_special(op, model)
        elif self._host is not None and op.kind in transfers.ON_DEVICE:
            self._host.transfer(op)
        else:
            self.effects.run(op, model)

    def _run_special(self, op: Operation, model: OpSemantics) -> None:
        kind, terms = op.kind, self.terms
        joins_replicated_inputs = (
            kind in JOINS
            and self.memory.fork is None
            and any(each.op and each.op.kind == tf.REPLICATED_INPUT for each in op.operands)
        )
        if kind in (tf.METADATA, tf.REPLICATED_INPUT) or joins_replicated_inputs:
            return  # Inputs are worked out for whoever uses them.
        if (
            kind in traits.IDENTITY
            or kind == tf.ANNOTATE_DYNAMIC
            or (kind == semantics.CAST and op.operands[0].type.dtype == op.result.type.dtype)
        ):
            self.bind(op.results, self.numbers(op.operands))
        elif kind in (tf.SHAPE, semantics.VARIABLE_SHAPE):
            self.effects.shape(op)
        elif kind == semantics.TO_BOOL:
            value = self.number(op.operands[0])
            self.effects.give(op, model, [value])
            terms.truth_of[self.number(op.result)] = terms.truth_of.get(value, value)
        elif kind == semantics.IS_INITIALIZED:
            self.effects.is_initialized(op, model)
        elif kind == tf.REPLICATED_OUTPUT and len(op.results) == 1:
            self.bind(op.results, self.numbers(op.operands))
        elif kind == tf.REPLICATED_OUTPUT:
            value = self.on_all_replicas(op.operands[0])
            self._give_copies(op, [value], len(op.results))
        elif kind in semantics.PLUMBING:
            self.effects.give(op, model, [self.replica()] if "Ordinal" in kind else [])
        elif kind.startswith(executor.PREFIX):
            raise Unmodelled(f"{op.label} belongs to TF1's control flow")
        elif kind in JOINS and op.operands:
            inputs = self.numbers(op.operands)
            self.bind(op.results, [self.join(layout_of(op), inputs, op.result.type.is_resource)])
        elif kind in SPLITS and len(op.operands) == 1:
            layout, whole = layout_of(op), self.number(op.operands[0])
            shards = [terms.shard(layout, whole, each.index) for each in op.results]
            for shard in shards if op.operands[0].type.is_resource else ():
                self.memory.add_alias(shard, [whole])
            self.bind(op.results, shards)
        else:
            inputs = self.numbers(op.operands)
            results = self.effects.results(op, model, inputs)
            for result in op.results:
                if result.type.is_resource:
                    self.memory.add_alias(results[result.index], inputs)
            self.bind(op.results, results)

    def _give_copies(self, op: Operation, values: Sequence[int], replicas: int) -> None:
        copies = [self.terms.on_replica(each, r) for each in values for r in range(replicas)]
        self.bind(op.results, copies)
        for result in op.results:
            if result.type.is_resource:
                self.memory.add_alias(copies[result.index], [values[result.index // replicas]])

    def _run_holder(self, op: Operation) -> None:
        kind = op.kind
        if kind in (device.LAUNCH, executor.GRAPH):
            self.bind(op.results, self.run_block(op.body)[: len(op.results)])
        elif kind == device.CLUSTER:
            self._run_cluster(op, lambda: self.run_block(op.body))
        elif kind == device.REPLICATE:
            view = device.Replicate(op)
            given = [view.operands_for(arg) for arg in op.body.args]
            arguments = [self.replicated(each, self.numbers(each)) for each in given]
            clusters = op.body.find(device.CLUSTER, device.CLUSTER_FUNC)
            tag = semantics.tag_of(clusters[0].attrs) if clusters else ""
            self.memory.fork = self.new_fork(view.n, tag, op)
            returned = self.run_block(op.body, arguments)
            self.memory.fork = None
            self._give_copies(op, returned, view.n)
        elif kind == device.PARALLEL_EXECUTE:
            self._run_parallel(op)
        elif kind in traits.CONTROL_REGIONS:
            self._run_control_regions(op)
        elif kind in traits.RUNS_WHOLE and self.effects.holds_only_pure_ops(op):
            self._run_whole(op)
        else:
            raise Unmodelled(f"it is not known when {op.label} runs its regions")

    def _run_whole(self, op: Operation) -> None:
        """The op is a function of its operands and of what its regions compute from any input."""
        inputs = self.numbers(op.operands)
        self._nesting += 1
        for region in op.regions:
            given = [self.terms.of("an input", (self._nesting, arg.index)) for arg in region.args]
            inputs.append(self.terms.of("a region", 0, self.run_block(region, given)))
        self._nesting -= 1
        self.effects.give(op, self.table.of(op), inputs)

    def _run_cluster(self, op: Operation, run: Callable[[], list[int]]) -> None:
        memory, fork, on_device = self.memory, self.memory.fork, self.memory.on_device
        outermost = fork if fork is not None and not fork.cluster else None
        if outermost is not None:
            outermost.cluster = memory.count(outermost.key)
        memory.on_device = True
        made = len(memory.made)
        self.bind(op.results, run())
        if not any(each.type.is_resource for each in op.results):
            memory.retired.update(memory.made[made:])
        memory.on_device = on_device
        if outermost is not None:
            memory.leave_cluster()
            outermost.cluster = 0

    def _run_control_regions(self, op: Operation) -> None:
        host = self._host
        twin = host.take_twin(op) if host and transfers.holds(op, transfers.ON_DEVICE) else None

        def part(index: int, arguments: Sequence[int]) -> list[int]:
            if host is None or twin is None:
                return self.run_block(op.regions[index], arguments)
            return host.run_together(op.regions[index], twin.regions[index], arguments)

        self.memory.nesting += 1
        if op.kind == tf.WHILE_REGION:
            run_loop(self, op, part)
        else:
            run_branches(self, op, len(op.regions), part)
        self.memory.nesting -= 1

    def _run_parallel(self, op: Operation) -> None:
        memory = self.memory
        regions = (
            transfers.distinct_regions(op, self.table) if self.reading.two_worlds else op.regions
        )
        hosts = [region for region in regions if region.find(*transfers.ON_HOST)]
        is_followed = self.reading.two_worlds and bool(hosts)
        if is_followed and (len(hosts) > 1 or self._host is not None):
            raise Unmodelled(f"{op.label} has several host regions")
        host = self._host = transfers.Host(self, hosts[0]) if is_followed else self._host
        mark = len(memory.journal)
        accessed = []
        for region in regions:
            start = len(memory.accesses)
            if not (is_followed and region is hosts[0]):
                self.run_block(region)
            accessed.append(set(memory.accesses[start:]))
        if is_followed and host is not None:
            host.finish()
            accessed.append(host.accessed)
            memory.accesses += host.accessed
            self._host = None
        if self.reading.two_worlds:
            for handle in {entry[0] for entry in memory.journal[mark:]} - {self.world}:
                group = {handle, *memory.written_rivals(handle)}
                if sum(not group.isdisjoint(each) for each in accessed) > 1:
                    raise Unmodelled(f"two regions of {op.label} use a variable that one writes")
        returned = [value for region in op.regions for value in region.terminator.operands]
        self.bind(op.results, self.numbers(returned))

    def _run_caller(self, op: Operation) -> None:
        callees = [self.functions.get(name) for name in calls.callees_of(op)]
        functions = [each for each in callees if each is not None and not each.is_declaration]
        if len(functions) < len(callees):
            if op.kind not in traits.CALL:
                self.memory.doubt = f"{op.label} runs a function that has no body"
            role = semantics.STATELESS if op.attrs.flag("is_stateless") else semantics.WORLD
            self.effects.run(op, OpSemantics(role, self.table.of(op).label, "", False))
            return

        def part(index: int, arguments: Sequence[int]) -> list[int]:
            frame, self.frame = self.frame, Frame()
            if len(arguments) != len(functions[index].args):
                raise Unmodelled(f"{op.label} does not fit {quote(functions[index].name)}")
            returned = self.run_block(functions[index].body, arguments)
            self.keep_types(self.frame)
            self.frame = frame
            return returned

        if op.kind == device.CLUSTER_FUNC:
            self._run_cluster(op, lambda: part(0, self.numbers(op.operands)))
            return
        callee = self.reading.summarized.get(functions[0].name) if functions else None
        if callee is not None and op.kind in traits.CALL:
            self.effects.call(op, functions[0].name, callee)
            return
        path = self.effects.path
        self.memory.nesting += 1
        if op.kind in traits.WHILE:
            run_loop(self, op, part)
        elif op.kind not in traits.CALL:
            run_branches(self, op, len(functions), part)
        else:
            if op.kind != device.LAUNCH_FUNC:
                self.effects.path = self.terms.of("a node", op.origin, [path])
            self.bind(op.results, part(0, self.numbers(op.operands)))
        self.memory.nesting -= 1
        self.effects.path = path
