"""tf-xla-cluster-formation"""

from collections.abc import Sequence
from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.diagnostics import GraphError, quote
from partitioner.dialects import device, tf
from partitioner.dialects.cluster_tags import SOFT_PLACEMENT
from partitioner.dialects.entry_points import ENTRY
from partitioner.ir import Attr, Attrs, Function, Module, Operation
from partitioner.ops import traits
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.functions import FUNCTION_NAME
from partitioner.rewrite.regions import new_region_op, wrap_each


@dataclass(frozen=True)
class FormXlaClusters(Pass):
    """Puts each outermost call that asks to be compiled into a `tf_device.cluster`.

    Those are the partitioned calls with `_xla_compile_device_type`, which is what
    `_XlaMustCompile` becomes, that an entry function reaches. The callees of the other partitioned
    calls on the way get `tf._noinline`, so that they still run concurrently.
    """

    name = "tf-xla-cluster-formation"
    anchors = traits.PARTITIONED_CALL

    def run(self, module: Module, context: Context) -> None:
        marks = {ENTRY, "tf_saved_model.initializer_type"}
        entries = [each for each in module.functions if not marks.isdisjoint(each.attrs)]
        for callee in _form(context.analysis(CallGraph, module), entries, context):
            callee.attrs = callee.attrs.updated({"tf._noinline": True})


def is_xla_cluster(cluster: Operation) -> bool:
    """Whether a cluster, or a call, asks to be compiled for a device that is no TPU."""
    attrs = cluster.attrs
    return not tf.is_tagged(attrs) and attrs.get(tf.DEVICE_TYPE_TAG, "TPU") != "TPU"


def cluster_all_compiled(calls: CallGraph, context: Context) -> None:
    """Clusters whatever asks to be compiled, starting from the functions that nothing calls."""
    entries = [each for each in calls.functions.module.functions if each.name not in calls.callers]
    for function in entries:
        if tf.DEVICE_TYPE_TAG in function.attrs:
            _wrap_body(function)
    _form(calls, entries, context)


def _form(calls: CallGraph, entries: Sequence[Function], context: Context) -> list[Function]:
    """Returns the callees of the partitioned calls that stay outside the clusters."""
    pending = list(entries)
    seen = set(pending)
    compiled: dict[Operation, None] = {}
    uncompiled = []
    while pending:
        for op, name in calls.calls_in[pending.pop()]:
            callee = calls.functions.get(name)
            is_partitioned = op.kind in traits.PARTITIONED_CALL and name == op.attrs.symbol("f")
            if op.kind == device.CLUSTER_FUNC or op.enclosing(device.CLUSTER):
                continue
            if is_partitioned and callee is None:
                message = f"The function {quote(name)}, which {op.label} calls, is not defined."
                raise GraphError("missing-callee", message, "Add it, or correct the name.", op)
            if op.kind in traits.PARTITIONED_CALL and tf.DEVICE_TYPE_TAG in op.attrs:
                compiled[op] = None
            elif callee is not None:
                if is_partitioned:
                    uncompiled.append(callee)
                if callee not in seen:
                    seen.add(callee)
                    pending.append(callee)
    clusters = wrap_each(list(compiled), device.CLUSTER, context.rewriter)
    for op, cluster in zip(compiled, clusters, strict=True):
        cluster.attrs = _cluster_attrs(op.attrs, op.attrs.symbol("f"), True)
        context.decide(op, "moved", "it asks to be compiled, so it is an XLA cluster")
    return uncompiled


def _cluster_attrs(attrs: Attrs, name: str, soft_placement: "Attr | None") -> Attrs:
    kept = attrs.without(*[key for key in attrs if key != tf.DEVICE and not key.startswith("_")])
    placement = {} if soft_placement is None else {SOFT_PLACEMENT: soft_placement}
    return kept.updated({FUNCTION_NAME: name, **placement})


def _wrap_body(function: Function) -> None:
    """Makes one cluster of a function that asks to be compiled."""
    *ops, end = function.body.ops
    if len(ops) == 1 and ops[0].kind == device.CLUSTER:
        return
    cluster = new_region_op(device.CLUSTER, ops, end.operands, function)
    function.body.set_ops([cluster, end])
    end.set_operands(list(cluster.results))
    name, placement = f"{function.name}_cluster_func", function.attrs.get(SOFT_PLACEMENT)
    cluster.attrs = _cluster_attrs(function.attrs, name, placement)
