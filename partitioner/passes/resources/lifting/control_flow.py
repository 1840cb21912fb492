"""Turns the accesses inside a branch, loop or call into a read before it and a write after it."""

from collections import deque

from partitioner.diagnostics import GraphError
from partitioner.dialects import tf
from partitioner.ir import NO_ATTRS, Block, Builder, Function, Operation, Value
from partitioner.ir.verifier import invalid
from partitioner.ops import calls, traits
from partitioner.passes.base import Context
from partitioner.passes.resources.lifting.callees import LIFTABLE_CALLS, Callees
from partitioner.passes.resources.lifting.forwarding import (
    Flow,
    Flows,
    forward_stores,
    place_copy,
    replace_reads,
)
from partitioner.passes.resources.lifting.selection import Carried, Lifted
from partitioner.passes.resources.lifting.signatures import Output, Signature, plan
from partitioner.passes.resources.lifting.usage import Survey

_CONTROL_FLOW = traits.CONTROL_REGIONS | LIFTABLE_CALLS
_DESCRIBE_SIGNATURE = ("T", "Tin", "Tout", "output_shapes", "_read_only_resource_inputs")
"""Attributes with an entry for each input or output, which the types make redundant."""


class Lifter:
    def __init__(self, callees: Callees, survey: Survey, context: Context) -> None:
        self._callees = callees
        self._survey = survey
        self._context = context
        self._versions: dict[tuple[Function, Signature], Function] = {}
        self._unfinished: deque[tuple[Function, Signature]] = deque()

    def reduce(self, block: Block, lifted: Lifted) -> Flows:
        """Leaves each lifted variable with reads of its first value and one write, unnested."""
        for op in [op for op in block.ops if op.kind in _CONTROL_FLOW]:
            if op.kind in traits.CONTROL_REGIONS:
                self._lift_from_regions(op, lifted)
            elif any(each.type.is_resource for each in op.operands):
                self._lift_from_functions(op, lifted)
        return forward_stores(block, lifted, self._context)

    def finish_callees(self) -> None:
        """Gives the functions the signatures that their callers now use."""
        while self._unfinished:
            self._rewrite(*self._unfinished.popleft())

    def _lift_from_regions(self, op: Operation, lifted: Lifted) -> None:
        is_loop = op.kind == tf.WHILE_REGION
        regions = {region: self.reduce(region, lifted) for region in op.regions}
        before, after = Builder.before(op), Builder.after(op)
        sources: list[tuple[list[Operation], Value]] = []
        # A loop's condition may yield its verdict alone, or pass the loop's variables on too.
        silent = op.body if is_loop and len(op.body.terminator.operands) == 1 else None
        for variable in {variable: None for flows in regions.values() for variable in flows}:
            flows = {region: each.get(variable, Flow()) for region, each in regions.items()}
            reads = [read for flow in flows.values() for read in flow.reads]
            writes = [flow.write for flow in flows.values() if flow.write is not None]
            if is_loop and (write := flows[op.body].write):
                raise _written_in_condition(op, write)
            entry = None
            if reads:
                entry = place_copy(before, reads[0], [variable.handle], [variable.type]).result
            elif len(writes) < len(regions):
                entry = Builder.before(op).value(tf.READ, [variable.handle], variable.type)
            if entry is not None and is_loop and writes:
                op.add_operand(entry)
            for region, flow in flows.items():
                start = region.add_argument(variable.type) if is_loop and writes else entry
                if start is not None:
                    sources.append((flow.reads, start))
                if writes and region is not silent:
                    last = flow.write.operands[1] if flow.write else start
                    assert last is not None
                    region.terminator.add_operand(last)
                self._retire(flow, op.label)
            if writes:
                place_copy(after, writes[-1], [variable.handle, op.add_result(variable.type)], [])
        replace_reads(sources)

    def _lift_from_functions(self, op: Operation, lifted: Lifted) -> None:
        functions = self._callees.of(op)
        if not functions:
            return
        signature, usages = plan(op, functions, self._survey, lifted)
        given = calls.call_arguments(op)
        indices = [parameter.indices[0] for parameter in signature.parameters]
        self._redirect(op, functions, signature, lifted)

        before, after = Builder.before(op), Builder.after(op)
        operands = op.operands[: len(op.operands) - len(given)]
        for index in indices:
            value = given[index]
            if index in usages:
                variable, model = lifted[value], usages[index].read
                before.source = model or op
                name = model.name if model and model.kind == tf.READ else None
                read = before.create(tf.READ, [variable.handle], [variable.type], name=name)
                value = read.result
            operands.append(value)
        results = []
        for index, is_variable in signature.outputs:
            if not is_variable:
                results.append(op.results[index])
                continue
            variable = lifted[given[index]]
            results.append(Value(variable.type, op, 0))
            if write := usages[index].write:
                after.source = write
                after.create(tf.ASSIGN, [variable.handle, results[-1]], name=write.name)
        op.set_operands(operands)
        op.set_results(results)
        op.attrs = op.attrs.without(*_DESCRIBE_SIGNATURE)

    def _redirect(
        self, op: Operation, functions: list[Function], signature: Signature, lifted: Lifted
    ) -> None:
        signatures = [signature] * len(functions)
        if op.kind in traits.WHILE:
            condition = functions[0]
            for handle, usage in self._survey.functions[condition].handles.items():
                is_passed = handle.op is None and handle.block is condition.body
                if usage.write and is_passed and op.operands[handle.index] in lifted:
                    raise _written_in_condition(op, usage.write)
            verdicts = tuple(map(Output, range(len(condition.result_types))))
            signatures[0] = signature._replace(outputs=verdicts)
        is_call = op.kind in traits.CALL
        keys = list(zip(functions, signatures, strict=True))
        for function, wanted in keys:
            if (function, wanted) not in self._versions:
                version = function
                # Like TensorFlow, leave the user's own function of a plain call in the module.
                is_spare = not is_call or function in self._callees.copies
                if not (is_spare and self._callees.has_one_caller(function)):
                    suffix = "_resource_lifted" if is_call else "_lifted"
                    version = self._callees.copy(function, suffix)
                self._versions[function, wanted] = version
                self._unfinished.append((version, wanted))
        self._callees.redirect(op, [self._versions[key] for key in keys])

    def _rewrite(self, function: Function, signature: Signature) -> None:
        args, end = function.args, function.body.terminator
        lifted: Lifted = {}
        for indices, type in signature.parameters:
            if type is not None:
                variable = Carried(args[indices[0]], type)
                lifted.update({args[index]: variable for index in indices})
        outputs = signature.outputs
        end.set_operands([end.operands[each.source] for each in outputs if not each.is_variable])
        flows = self.reduce(function.body, lifted)

        old_results = iter(end.operands)
        returned, result_attrs = [], []
        for index, is_variable in outputs:
            if is_variable:
                write = flows.get(lifted[args[index]], Flow()).write
                returned.append(write.operands[1] if write else args[index])
            else:
                returned.append(next(old_results))
            result_attrs.append(NO_ATTRS if is_variable else function.result_attrs[index])
        for flow in flows.values():
            self._retire(flow, function.label)
        for indices, type in signature.parameters:
            if type is not None:
                arg = args[indices[0]]
                arg.type, arg.attrs = type, arg.attrs.without("tf._resource_arg_unique_id")
        function.body.set_arguments([args[each.indices[0]] for each in signature.parameters])
        function.result_attrs = result_attrs
        function.set_returned(returned)
        function.attrs = function.attrs.without("tf._input_shapes")
        replace_reads((flow.reads, variable.handle) for variable, flow in flows.items())

    def _retire(self, flow: Flow, parent: str) -> None:
        """Erases the write, whose value now leaves `parent`."""
        for read in flow.reads:
            self._context.decide(read, "rewritten", f"{parent} is given the variable's value")
        if flow.write is not None:
            reason = f"{parent} gives back the new value"
            self._context.rewriter.erase(flow.write, reason, "rewritten")


def _written_in_condition(loop: Operation, write: Operation) -> GraphError:
    problem = f"is in a cluster, and {write.label} writes a variable in its condition"
    return invalid(loop, problem, "Move the write into the loop's body.", "write-in-loop-condition")
