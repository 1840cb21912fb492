"""Removes what only passes values on, so that each access names its handle directly."""

from collections.abc import Sequence

from partitioner.diagnostics import GraphError
from partitioner.dialects import tf
from partitioner.ir import Argument, Block, Function, Operation, Value
from partitioner.ir.verifier import invalid
from partitioner.ops import calls, flow, traits
from partitioner.passes.base import Context
from partitioner.passes.resources.lifting.callees import LIFTABLE_CALLS, Callees
from partitioner.rewrite.regions import keep_results


def clean_up(block: Block, callees: Callees, context: Context) -> None:
    """The block's callees must be clean already. No function gains or loses a value here."""
    cleaner = _Cleaner(callees, context)
    cleaner.visit(block)
    if isinstance(block.parent, Function):
        returned = block.terminator.operands
        block.parent.set_returned(
            [cleaner.source(v) if v.type.is_resource else v for v in returned]
        )
    tf.forward_values(cleaner.sources)
    for op in cleaner.branches[::-1]:
        keep_results(op, [each.index for each in op.results if each.users])


class _Cleaner:
    def __init__(self, callees: Callees, context: Context) -> None:
        self._callees = callees
        self._context = context
        self.sources: dict[Value, Value] = {}
        self.branches: list[Operation] = []
        """The IfRegion and CaseRegion ops that gave handles."""

    def source(self, value: Value) -> Value:
        return self.sources.get(value, value)

    def visit(self, block: Block) -> None:
        for op in block.ops:
            if op.kind in traits.IDENTITY or op.kind == "tf.Cast":
                self._visit_pass_through(op)
            elif op.kind in LIFTABLE_CALLS:
                self._visit_call(op)
            elif op.kind == tf.WHILE_REGION:
                self._visit_loop(op)
            elif op.regions:
                for region in op.regions:
                    self.visit(region)
                if op.kind in traits.CONTROL_REGIONS:
                    self._tie_branches(op)

    def _visit_pass_through(self, op: Operation) -> None:
        if not all(each.type.is_resource for each in (*op.operands, *op.results)):
            # An Identity of a TF1 reference is a read.
            is_read = any(each.type.is_ref for each in op.operands)
            if op.kind == "tf.Cast" or is_read or "_XlaSharding" in op.attrs:
                return
            pairs = zip(op.results, op.operands, strict=True)
            if any(result.type.dtype != operand.type.dtype for result, operand in pairs):
                return  # Its users would get another dtype than the one that they declare.
        if op.block.parent is not None and op.block.parent.kind.startswith("tf_executor."):
            return  # Control edges may lead to it.
        for result, operand in zip(op.results, op.operands, strict=True):
            self.sources[result] = self.source(operand)
        self._context.rewriter.erase(op, "it only passes a value on inside a cluster")

    def _visit_call(self, op: Operation) -> None:
        is_loop, given = op.kind in traits.WHILE, calls.call_arguments(op)
        functions = self._callees.of(op)[is_loop:]
        if functions and op.kind == "func.call" and any(each.type.is_resource for each in given):
            # A func.call needs exact types, which handles and values lose as they are forwarded.
            settings = dict.fromkeys(("config", "config_proto", "executor_type"), "")
            op.set_kind("tf.StatefulPartitionedCall")
            op.attrs = op.attrs.without("callee").updated({"f": op.attrs["callee"], **settings})
        for index in _handle_results(op) if functions else ():
            returned = [each.body.terminator.operands[index] for each in functions]
            if not all(isinstance(each, Argument) for each in returned):
                raise _untied(op, index)
            handles = [given[each.index] for each in returned]
            self._tie(op, index, [given[index], *handles] if is_loop else handles)

    def _visit_loop(self, op: Operation) -> None:
        indices = _handle_results(op)
        for region in op.regions:
            for index in indices:
                self.sources[region.args[index]] = self.source(op.operands[index])
            self.visit(region)
        for index in indices:
            self._tie(op, index, flow.incoming(op.results[index]) or ())
        if indices:
            keep_results(op, [each.index for each in op.results if not each.type.is_resource])

    def _tie_branches(self, op: Operation) -> None:
        if indices := _handle_results(op):
            for index in indices:
                self._tie(op, index, flow.incoming(op.results[index]) or ())
            keep_results(op, [each.index for each in op.results if not each.type.is_resource])
            self.branches.append(op)

    def _tie(self, op: Operation, index: int, handles: Sequence[Value]) -> None:
        """Replaces a result with the one outer handle that it is on every path."""
        handle, *others = dict.fromkeys(map(self.source, handles))
        if others or any(region.defines(handle) for region in op.regions):
            raise _untied(op, index)
        self.sources[op.results[index]] = handle


def _handle_results(op: Operation) -> list[int]:
    return [each.index for each in op.results if each.type.is_resource]


def _untied(op: Operation, index: int) -> GraphError:
    return invalid(
        op,
        f"is in a cluster, and its output {index} is not one of its own handles on every path",
        "Return the handle that was passed in, or read the variable and return its value.",
        "untraceable-handle",
    )
