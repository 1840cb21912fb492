from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.analysis.compile_time import compile_time_values
from partitioner.dialects import device, tf
from partitioner.ir import Builder, Module, Operation, Value
from partitioner.ir.rewrite import captured_values
from partitioner.passes.base import Context, Pass
from partitioner.passes.simplify.tracing import ConstantTracer


@dataclass(frozen=True)
class MakeClusterConstants(Pass):
    """Gives a cluster its own constant for each input that XLA may need at compile time.

    Such an input is a size, an axis or an index, or what one is computed from. Its value is
    followed back through Identity, arithmetic, the arguments of calls, the captures of loops, and
    replicated inputs that are equal for all replicas. An input that may have two values stays an
    input, and the host's ops all stay.
    """

    name = "make-cluster-constants"
    anchors = (device.CLUSTER,)
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        tracer = ConstantTracer(module, lambda: context.analysis(CallGraph, module))
        for cluster in module.body.find(device.CLUSTER):
            inputs = [each for each in captured_values(cluster.body) if _is_candidate(each)]
            known = {each: found for each in inputs if (found := tracer.trace(each)) is not None}
            needed_by = compile_time_values(cluster.body) if known else {}
            builder = Builder(cluster.body, cluster.body.first, cluster)
            made: dict[Value, Value] = {}
            for value, constant in known.items():
                if value in needed_by:
                    builder.source = value.op or needed_by[value]
                    made[value] = builder.value(tf.CONST, (), constant.type, {"value": constant})
                    _explain(value, needed_by[value], context)
            if made:
                inside = set(cluster.body.walk())
                tf.forward_values(made, inside.__contains__)


def _is_candidate(value: Value) -> bool:
    """A plain constant is left to `tf-device-constant-sinking`."""
    type = value.type
    is_number = type.is_integer or type.is_float or type.dtype == "i1"
    return is_number and (value.op is None or value.op.kind != tf.CONST)


def _explain(value: Value, needer: Operation, context: Context) -> None:
    if value.op is not None:
        reason = f"{needer.label} may need its value at compile time, and gets it as a constant"
        context.decide(value.op, "kept", reason)
