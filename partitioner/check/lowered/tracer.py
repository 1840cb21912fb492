"""Runs the host's part of a module on symbols, with each replica and each core by itself.

A module and its lowered form get the same numbers. Unlike the evaluator, this relies on lowering
to keep calls, branches and loops where they are, so each is summarized once and needs no fixpoint.
"""

import re
from collections.abc import Mapping
from typing import Final

from partitioner.check import semantics
from partitioner.check.lowered import actions, assumptions
from partitioner.check.lowered.forwarding import Forwarding, passes_on
from partitioner.check.lowered.launches import is_tpu_cluster
from partitioner.check.lowered.leaves import include
from partitioner.check.lowered.ledger import Ledger
from partitioner.check.lowered.order import Lane
from partitioner.check.lowered.parallel import Parallel
from partitioner.check.lowered.programs import Programs
from partitioner.check.lowered.run import WORLD, Accesses, Frame, Summary
from partitioner.check.terms import Unmodelled
from partitioner.dialects import device, executor, tf
from partitioner.dialects.device_names import (
    ARGUMENT_DEVICE,
    canonical_device,
)
from partitioner.ir import Block, Function, Operation
from partitioner.ops import calls, traits
from partitioner.topology.placement import Hosts

_LANES: Final = "_parallel_execution_ids"
_BRANCH: Final = re.compile(r"([pr]\d+):(\d{1,9})", re.ASCII)
_DEEPEST: Final = 100
_RUNS_PER_OP: Final = 30
_SPARE_RUNS: Final = 200_000


class Tracer(Parallel):
    def __init__(
        self,
        ledger: Ledger,
        functions: Mapping[str, Function],
        programs: Programs,
        hosts: Hosts | None,
        is_lowered: bool,
    ) -> None:
        Parallel.__init__(self, ledger, functions, programs, hosts, is_lowered)
        self._functions = functions
        self._forwarding = Forwarding(functions)
        self._summaries: dict[object, Summary] = {}
        self._lanes: dict[str, Lane] = {"": ()}
        self._callee_ops = 0
        """The size of the functions that have been called."""
        self._depth = 0
        self._loops = 0
        self._seen: set[Block] = set()
        self._budget = _SPARE_RUNS

    def trace(self, function: Function) -> Summary:
        arguments: list[int] = []
        first_with_id: dict[int, int] = {}
        for arg in function.args:
            index = arg.index
            if arg.type.is_resource and "tf._resource_arg_unique_id" in arg.attrs:
                unique_id = arg.attrs.integer("tf._resource_arg_unique_id")
                index = first_with_id.setdefault(unique_id, index)
            number = self.ledger.of("an argument", (function.name, index))
            arguments.append(number)
            if arg.type.is_resource:
                self.variables[number] = (number,)
                where = canonical_device(arg.attrs.string(ARGUMENT_DEVICE))
                actions.place_handle(self, number, where)
                if "tf._composite_device" in arg.attrs:
                    self.composites.add(number)
        return self._part(function.body, arguments, "")

    def _part(self, block: Block, arguments: list[int], where: str, kept: int = -1) -> Summary:
        """Runs a block in a frame of its own. Of a condition, `kept` is 1."""
        outer = self.frame, self.device
        self.frame, self.device = Frame(), where
        self._depth += 1
        if self._depth > _DEEPEST:
            raise Unmodelled("its calls and loops are recursive or too deeply nested")
        results = self._block(block, arguments)
        if kept == 1:
            results = [self._truths.get(each, each) for each in results[:1]]
        summary = self.summarize(results, self._graph_of(block))
        self._depth -= 1
        self.frame, self.device = outer
        return summary

    def _graph_of(self, block: Block) -> Block | None:
        """The flat graph that is all of a lowered function."""
        if not self.is_lowered or not block.ops_with_regions:
            return None
        graph = block.ops[0]
        if graph.kind != executor.GRAPH and not isinstance(block.parent, Function):
            return None
        if len(block.ops) != 2 or any(op.block is not graph.body for op, _, _ in self.frame.steps):
            raise Unmodelled("a function is not one flat graph")
        return graph.body

    def _block(self, block: Block, arguments: list[int]) -> list[int]:
        ops = block.ops
        if block not in self._seen:
            self._seen.add(block)
            self._budget += _RUNS_PER_OP * len(ops)
            if isinstance(block.parent, Function) and self._depth > 1:
                self._callee_ops += len(ops)
        self._budget -= len(ops)
        if self._budget < 0:
            raise Unmodelled("its branches and loops call the same functions too often")
        self.bind(list(block.args), arguments)
        values, table, lane = self.values, self.ledger.table, self.frame.lane
        is_outermost = not lane
        for index in range(len(ops) - 1):
            op = ops[index]
            by_kind = self._plain.get(op.attrs)
            plain = by_kind.get(op.kind) if by_kind is not None else None
            if plain is not None and len(op.results) == 1 and not _has_state(op):
                result = op.results[0]
                detail = result.type.dtype, plain[1] or self.device
                key = plain[0], detail, self.numbers(op.operands)
                values[result] = table.setdefault(key, len(table) + 1)
                continue
            if is_outermost and (self.frame.lane or _LANES in op.attrs):
                self.enter(self._lane_of(op))
            self._op(op)
        self.enter(lane)
        return list(self.numbers(block.terminator.operands))

    def _lane_of(self, op: Operation) -> Lane:
        text = op.attrs.string(_LANES)
        if text not in self._lanes:
            self._lanes[text] = tuple([(group, int(at)) for group, at in _BRANCH.findall(text)])
        return self._lanes[text]

    def _op(self, op: Operation) -> None:
        kind, values, ledger = op.kind, self.values, self.ledger
        if kind in traits.CONSTANT:
            values[op.result] = ledger.constant(op)
        elif kind in (tf.READ, tf.ASSIGN):
            where = self.device_of(op)
            if self._first_core and values[op.operands[0]] in self._packed and _is_open(op):
                where = self._first_core
            held = actions.access_variable(self, op, where)
            self.bind(op.results, [held] if kind == tf.READ else [])
        elif kind == semantics.VARIABLE_SHAPE:
            held = actions.access_variable(self, op, "")
            values[op.result] = ledger.shape(held, op.result.type.dtype)
        elif kind == tf.SHAPE and not op.operands[0].type.is_ref:
            values[op.result] = ledger.shape(values[op.operands[0]], op.result.type.dtype)
        elif passes_on(op):
            self.bind(op.results, list(self.numbers(op.operands)))
        elif op.regions:
            self._holder(op)
        elif kind == device.CLUSTER_FUNC and self._lowers and is_tpu_cluster(op):
            self.assumed.add(assumptions.PRINTED)
            self.launches.run_cluster(op)
        elif kind in traits.CALLER:
            self._caller(op)
        elif not self._runtime_op(op):
            self._action(op, None)

    def _named(self, name: str) -> Summary:
        """A function that an op runs in a way of its own, such as a dataset's."""
        function = self._functions.get(name)
        if function is None or function.is_declaration:
            return Summary(self.ledger.of("a function without a body", name), [], {}, False)
        if name not in self._summaries:
            arguments = [self.ledger.of("a captured value", arg.index) for arg in function.args]
            self.variables.update({each: (each,) for each in arguments})
            summary = self._summaries[name] = self._call(function, arguments)
            summary.accesses = {k: v for k, v in summary.accesses.items() if k not in arguments}
        return self._summaries[name]

    def _call(self, function: Function, inputs: list[int]) -> Summary:
        """A callee is traced once for each list of handles that it is given."""
        if len(inputs) != len(function.args):
            raise Unmodelled("a call and its function differ in their inputs")
        arguments = [
            number if arg.type.is_resource else self.ledger.of("a parameter", arg.index)
            for arg, number in zip(function.args, inputs, strict=True)
        ]
        key: object = function, tuple(arguments), self._fed, self.aliases
        if key in self._summaries:
            return self._summaries[key]
        summary = self._summaries.get((key, self.replica))
        if summary is None:
            outer, questions = (self._served, self._key, self.around), self.questions
            self._served, self._key, self.around = -1, 0, ()
            summary = self._part(function.body, arguments, "")
            self._served, self._key, self.around = outer
            self._summaries[key if questions == self.questions else (key, self.replica)] = summary
        else:
            self.which_replica()
        return summary

    def _caller(self, op: Operation) -> None:
        found = [self._functions.get(name) for name in calls.callees_of(op)]
        callees = [each for each in found if each is not None and not each.is_declaration]
        if len(callees) < len(found):
            is_stateless = op.kind in traits.STATELESS_CALLER or op.attrs.flag("is_stateless")
            accesses: Accesses = {} if is_stateless else {WORLD: True}
            for value in op.operands:
                if value.type.is_resource:
                    self.touch(accesses, self.values[value], True)
            self._action(op, Summary(1, [], accesses, bool(accesses)))
        elif op.kind not in traits.CALL:
            self._control(op, [each.body for each in callees])
        else:
            inputs = self.numbers(op.operands)
            summary = self._call(callees[0], list(inputs))
            detail = op.kind, op.attrs.flag("_XlaMustCompile"), self.device_of(op)
            results = self.outputs(op, self._compound(op, "a call", detail, inputs, [summary]))
            for result in op.results[: len(summary.results)]:
                returned = summary.results[result.index]
                if result.type.is_resource and self._outlives(returned, inputs):
                    results[result.index] = returned
            self.bind(op.results, results)

    def _outlives(self, handle: int, inputs: tuple[int, ...]) -> bool:
        return handle in self._names.handles or handle in inputs

    def _compound(
        self, op: Operation, head: str, how: object, inputs: tuple[int, ...], parts: list[Summary]
    ) -> int:
        accesses: Accesses = {}
        for part in parts:
            include(accesses, part.accesses)
        action = self.ledger.of(head, how, (*[each.number for each in parts], *inputs))
        if accesses:
            self.step(op, accesses)
        return self.perform(op, action, accesses, any(each.acts for each in parts))

    def _control(self, op: Operation, blocks: list[Block]) -> None:
        """A branch or a loop, in either form."""
        inputs, where = list(self.numbers(op.operands)), self.device_of(op)
        around, self.around = self.around, self.around + self.frame.replica
        if op.kind == tf.WHILE_REGION or op.kind in traits.WHILE:
            self._loop(op, blocks, inputs, where)
        else:
            parts = [self._arm(block, inputs[1:], where) for block in blocks]
            is_if = op.kind == tf.IF_REGION or op.kind in traits.IF
            selector = self._truths.get(inputs[0], inputs[0]) if is_if else inputs[0]
            whole = self._compound(op, "a branch", (is_if, where), (selector,), parts)
            results = self.outputs(op, whole)
            for result in op.results:
                options = {each.results[result.index] for each in parts}
                if result.type.is_resource and all(each in self.variables for each in options):
                    found = {variable for each in options for variable in self.variables[each]}
                    self.variables[results[result.index]] = tuple(sorted(found))
            self.bind(op.results, results)
        self.around = around

    def _loop(self, op: Operation, blocks: list[Block], inputs: list[int], where: str) -> None:
        forwarded = self._forwarding.arguments(blocks[1])
        if not len(forwarded) == len(inputs) == len(op.results):
            raise Unmodelled(f"{op.label} does not pass on one value for each loop variable")
        changing = [index for index, source in enumerate(forwarded) if source != index]
        names = list(inputs)
        for index in changing:
            names[index] = self.ledger.of("a loop variable", (self._loops, index))
        self._loops += 1
        test, body = self._arm(blocks[0], names, where, 1), self._arm(blocks[1], names, where)
        self._loops -= 1
        following = (body.effects, *[body.results[index] for index in changing])
        step = Summary(self.ledger.of("a loop's body", 0, following), [], body.accesses, body.acts)
        first = tuple([inputs[index] for index in changing])
        outputs = self.outputs(op, self._compound(op, "a loop", where, first, [test, step]))
        for index in changing:
            inputs[index] = outputs[index]
        self.bind(op.results, inputs)

    def _arm(self, block: Block, arguments: list[int], where: str, kept: int = -1) -> Summary:
        """A region that only calls a function may have become that function."""
        call = _only_call(block)
        callee = self._functions.get(call.attrs.symbol("callee")) if call else None
        if call is None or callee is None or callee.is_declaration:
            return self._part(block, arguments, where, kept)
        self.bind(list(block.args), arguments)
        for op in call.block.ops[: call.block.ops.index(call)]:
            self._op(op)
        self._depth += 1
        if self._depth > _DEEPEST:
            raise Unmodelled("its calls and loops are recursive or too deeply nested")
        summary = self._arm(callee.body, list(self.numbers(call.operands)), where, kept)
        self._depth -= 1
        end = call.block.terminator
        is_awaited = call in end.controls or any(each.op is call for each in end.operands)
        if end.kind == executor.FETCH and any(summary.accesses.values()) and not is_awaited:
            self.lose(call)
        return summary

    def _holder(self, op: Operation) -> None:
        kind = op.kind
        if kind in (device.LAUNCH, executor.GRAPH, executor.ISLAND):
            outer = self.device, self._fed
            if kind == device.LAUNCH:
                self.device = self.device_of(op)
                if self._has_enqueues and self._lowers and not self.aliases:
                    self._fed = self._core_fed_by(op)
            self.bind(op.results, self._block(op.body, [])[: len(op.results)])
            self.device, self._fed = outer
        elif kind == device.REPLICATE:
            self._replicate(op)
        elif kind == device.PARALLEL_EXECUTE:
            self._parallel(op)
        elif kind in traits.CONTROL_REGIONS:
            self._control(op, list(op.regions))
        elif kind == device.CLUSTER:
            part = self._part(op.body, [], self.device)
            self.bind(op.results, self.outputs(op, self._compound(op, "a cluster", 0, (), [part])))
        else:
            raise Unmodelled(f"it is not known when {op.label} runs its regions")

    def _allow_copy(self, blocks: list[Block]) -> None:
        self._seen.difference_update(blocks)  # The answer has each copy.
        self._budget += self._callee_ops  # Callees see other handles.


def _is_open(op: Operation) -> bool:
    """Whether the op uses a packed variable, and nothing says on which device."""
    handle, where = op.operands[0], tf.device_of(op)
    while handle.op is not None and handle.op.kind == tf.IDENTITY:
        handle = handle.op.operands[0]
    view = device.replicate_of(handle)
    return (
        view is not None
        and handle.index >= view.replicated_count
        and op.enclosing(device.LAUNCH, device.CLUSTER, device.REPLICATE) is view.op
        and (not where or actions.COMPOSITE in where)
    )


def _has_state(op: Operation) -> bool:
    for value in op.operands:
        if value.type.is_ref or value.type.is_resource:
            return True
    return bool(op.regions)


def _only_call(block: Block) -> Operation | None:
    """The call, if the block only hands values to a function and returns what that gives."""
    if len(block.ops) == 2 and block.ops[0].kind == executor.GRAPH:
        block = block.ops[0].body
    if "func.call" not in block.kinds:
        return None
    rest = [op for op in block.ops[:-1] if op.kind not in traits.CONSTANT and not passes_on(op)]
    if not rest or rest[0].kind != "func.call" or tf.device_of(rest[0]):
        return None
    returned = block.terminator.operands
    if len(rest) == 2 and rest[1].kind == semantics.TO_BOOL and returned[:1] == rest[1].results:
        return rest[0] if rest[1].operands == rest[0].results else None
    is_forwarded = returned == rest[0].results or (
        block.terminator.kind == tf.YIELD and returned == [*rest[0].results, *block.args]
    )
    return rest[0] if len(rest) == 1 and is_forwarded else None
