"""require-compilable"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.analysis.run_time import RunTimeValues
from partitioner.diagnostics import Finding, GraphError, quote
from partitioner.dialects import device, tf
from partitioner.dialects.device_names import is_core
from partitioner.ir import Function, Module, Operation, Value
from partitioner.passes.base import Context, Pass
from partitioner.passes.compilability.constants import varying_operands
from partitioner.passes.compilability.survivors import Survivors
from partitioner.passes.embedding.rewrite_ops import XLA_FORMS
from partitioner.passes.host.channel import HOST_COMPUTE
from partitioner.passes.runtime import ops
from partitioner.passes.runtime.program import read_embedded
from partitioner.passes.runtime.unknown_sizes import unsized_results

_DYNAMIC = (tf.ANNOTATE_DYNAMIC, tf.COPY_DYNAMIC)
"""The copy has a kernel on a TPU, but none that a program can hold."""
_MARKERS = sorted(
    tf.kinds(
        "TPUReplicatedInput TPUReplicatedOutput TPUPartitionedInput TPUPartitionedInputV2"
        " TPUPartitionedOutput TPUPartitionedOutputV2"
    )
)
_EFFECTS = frozenset({*XLA_FORMS, HOST_COMPUTE})
_LEAVE_TO_TENSORFLOW = "Check the graph with the default pipeline, and let TensorFlow lower it."


@dataclass(frozen=True)
class RequireCompilable(Pass):
    """Refuses a lowered graph whose TPU programs cannot compile or run, and changes nothing.

    It finds a handle among a program's arguments, an op that has no kernel because TensorFlow's
    bridge always replaces it, an operand that must be a constant and is not, and a result of
    host ops whose shape the compiler cannot infer.

    An op that the compiler may drop unseen, such as one in a branch whose condition may be
    constant, gets a warning instead. A program that passes may still fail for another reason.
    """

    name = "require-compilable"

    def run(self, module: Module, context: Context) -> None:
        # The replicas of one node are one mistake.
        strays = filter(_has_no_kernel, module.body.find(*_DYNAMIC))
        by_node = {(op.origin, op.source_location): op for op in strays}
        findings = [_bridge_only(op) for op in by_node.values()]
        for text in dict.fromkeys(
            op.attrs.string("mlir_module") for op in module.body.find(ops.COMPILE)
        ):
            functions = context.programs.get(text) or _read_program(text)
            if functions:
                findings += _Program(functions).findings()
        errors = [each for each in findings if each.diagnostic.severity == "error"]
        context.warnings += [each for each in findings if each.diagnostic.severity != "error"]
        if errors:
            raise GraphError.of(errors)


def _has_no_kernel(op: Operation) -> bool:
    where = device.placement_of(op)
    return op.kind == tf.ANNOTATE_DYNAMIC or (bool(where) and not is_core(where))


def _read_program(text: str) -> list[Function]:
    """The program of a compile op that came with the input."""
    module = read_embedded(text)
    graph = CallGraph(module)
    return graph.callees_first([each for each in module.functions if each.name == "main"])


class _Program:
    def __init__(self, functions: Sequence[Function]) -> None:
        """The entry is the last of the `functions`."""
        self._functions, self._entry = functions, functions[-1]
        self._data = RunTimeValues()
        self._compiled: set[Operation] | None = None

    def findings(self) -> Iterator[Finding]:
        yield from (_handle(arg) for arg in self._entry.args if arg.type.is_resource)
        for op, finding in self._faults():
            if self._compiled is None:
                bodies = {each.name: each.body for each in self._functions}
                self._compiled = Survivors(self._entry.body, self._data, {}, bodies, _EFFECTS).ops
            if op not in self._compiled:
                finding.diagnostic.severity = "warning"
                finding.diagnostic.message += " The program compiles only if that op is dropped."
            yield finding

    def _faults(self) -> Iterator[tuple[Operation, Finding]]:
        for function in self._functions:
            for op in function.body.find(*XLA_FORMS, *_DYNAMIC, *_MARKERS):
                yield op, _bridge_only(op)
            for op in function.body.find(HOST_COMPUTE):
                yield from ((op, _host_shape(op, *each)) for each in unsized_results(op)[:1])
        yield from (
            (each.op, each.finding) for each in varying_operands(self._entry.body, self._data)
        )


def _handle(arg: Value) -> Finding:
    users = [op for op in arg.users if op.kind not in (tf.READ, tf.ASSIGN)] or list(arg.users)
    who = users[0].label if users else "the program"
    if arg.type.subtypes:
        cause = f"{who} needs the handle itself"
        fix = "Move that op to the host, or give it the variable's value in place of the handle."
    else:
        cause = f"{who} uses a handle whose type does not say what it holds"
        fix = (
            "Give the handle a type such as tensor<!tf_type.resource<tensor<4xf32>>> in the"
            " function that has the cluster, or let TensorFlow lower the graph."
        )
    message = f"A TPU program takes only tensors, and a variable could not be lifted: {cause}."
    return Finding("handle-in-program", message, fix, users)


def _bridge_only(op: Operation) -> Finding:
    message = (
        f"The op {quote(op.kind)} cannot be compiled or run where it is: only TensorFlow's bridge"
        f" removes it, and this pipeline has left it at {op.label}."
    )
    fix = _LEAVE_TO_TENSORFLOW
    if op.kind in _MARKERS:
        fix = "Put it outside the cluster, next to the input or output that it marks."
    elif op.kind in _DYNAMIC:
        fix = "Make it a host op at the start of the cluster, whose results only TPU ops use."
    return Finding("op-not-lowered", message, fix, [op])


def _host_shape(op: Operation, index: int, cause: str) -> Finding:
    message = (
        f"The TPU needs the shape of result {index} of the host ops that end in {op.label},"
        f" and the compiler cannot infer it: {cause}."
    )
    fix = "Give that result a static type, as `set_shape` does in a graph saved with its shapes."
    return Finding("host-shape-unknown", message, fix, [op])
