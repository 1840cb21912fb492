from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.analysis.compile_time import compile_time_values
from partitioner.dialects import device, tf
from partitioner.inference.solver import infer_shapes
from partitioner.ir import Builder, Module, Operation, Value
from partitioner.ir.module import function_of
from partitioner.ir.rewrite import captured_values
from partitioner.passes.base import Context, Pass
from partitioner.passes.simplify.specializing import differing_calls, specialize
from partitioner.passes.simplify.tracing import ConstantTracer
from partitioner.rewrite.functions import FunctionEditor

_MOST_ROUNDS = 8
"""Each round follows differing constants one call deeper."""
_MOST_COPIED = 500_000
"""Ops. Nested calls could otherwise ask for exponentially many copies."""


@dataclass(frozen=True)
class MakeClusterConstants(Pass):
    """Gives a cluster its own constant for each input that XLA may need at compile time.

    Such an input is a size, an axis or an index, or what one is computed from. Its value is
    followed back through Identity, arithmetic, the arguments of calls, the captures of loops, and
    replicated inputs that are equal for all replicas. A function whose callers pass different
    integer constants is copied for each. Any other input that may have two values stays an input,
    and the host's ops all stay.
    """

    name = "make-cluster-constants"
    anchors = (device.CLUSTER,)
    preserves = (CallGraph,)  # Unless the editor drops it.

    def run(self, module: Module, context: Context) -> None:
        analyses, room = context.rewriter.analyses, _MOST_COPIED
        for left in range(_MOST_ROUNDS)[::-1]:
            tracer, unknown = ConstantTracer(module, analyses), []
            for cluster in module.body.find(device.CLUSTER):
                unknown += _make_constants(cluster, tracer, context)
            if not (unknown and left):
                break
            groups = differing_calls(unknown, analyses.get(CallGraph, module), tracer)
            room -= sum(len(each.walk()) * (len(alike) - 1) for each, alike in groups.items())
            if not groups or room < 0:
                break
            specialize(groups, FunctionEditor(module, context.rewriter))
            analyses.discard(infer_shapes)


def _make_constants(cluster: Operation, tracer: ConstantTracer, context: Context) -> list[Value]:
    """Returns the needed integers that are still unknown, and that a caller may know."""
    traced = {v: tracer.trace(v) for v in captured_values(cluster.body) if _is_candidate(v)}
    function = function_of(cluster)
    is_called = function is not None and not function.is_public
    hoped = [v for v, found in traced.items() if is_called and not found and v.type.is_integer]
    if not hoped and not any(traced.values()):
        return []
    needed_by = compile_time_values(cluster.body)
    builder = Builder(cluster.body, cluster.body.first, cluster)
    made: dict[Value, Value] = {}
    for value, constant in traced.items():
        if constant is not None and value in needed_by:
            builder.source = value.op or needed_by[value]
            made[value] = builder.value(tf.CONST, (), constant.type, {"value": constant})
            _explain(value, needed_by[value], context)
    if made:
        tf.forward_values(made, set(cluster.body.walk()).__contains__)
    return [each for each in hoped if each in needed_by]


def _is_candidate(value: Value) -> bool:
    """A plain constant is left to `tf-device-constant-sinking`."""
    type = value.type
    is_number = type.is_integer or type.is_float or type.dtype == "i1"
    return is_number and (value.op is None or value.op.kind != tf.CONST)


def _explain(value: Value, needer: Operation, context: Context) -> None:
    if value.op is not None:
        reason = f"{needer.label} may need its value at compile time, and gets it as a constant"
        context.decide(value.op, "kept", reason)
