"""dissolve-xla-clusters"""

from dataclasses import dataclass

from partitioner.dialects import device, executor, tf
from partitioner.ir import Attrs, Module
from partitioner.ops import traits
from partitioner.passes.base import Context, Pass
from partitioner.passes.devices.form_xla_clusters import is_xla_cluster
from partitioner.rewrite.functions import FunctionEditor

_CALL_DEFAULTS = {"config": "", "config_proto": "", "executor_type": ""}


@dataclass(frozen=True)
class DissolveXlaClusters(Pass):
    """Turns each cluster for XLA on a CPU or GPU into a call with `_XlaMustCompile`.

    TensorFlow's runtime compiles such a call by itself. A call that asked to be compiled and is in
    no cluster gets the attribute back too. TPU clusters are left as they are.
    """

    name = "dissolve-xla-clusters"
    anchors = (device.CLUSTER, device.CLUSTER_FUNC, *traits.PARTITIONED_CALL)

    def run(self, module: Module, context: Context) -> None:
        clusters = [op for op in module.body.find(device.CLUSTER) if is_xla_cluster(op)]
        others = []
        for cluster in clusters:
            call, end = cluster.body.ops[0], cluster.body.terminator
            is_call = call.kind in traits.PARTITIONED_CALL and call.next is end
            if is_call and not executor.is_graph(cluster.block):
                call.attrs = _must_compile(call.attrs, cluster.attrs)
                call.move_before(cluster)
                tf.forward_values(dict(zip(cluster.results, end.operands, strict=True)))
                context.rewriter.erase(cluster)
            else:
                others.append(cluster)
        editor = FunctionEditor(module, context.rewriter)
        for cluster in others:
            editor.outline_as_call(cluster, device.CLUSTER_FUNC)
        for op in module.body.find(device.CLUSTER_FUNC):
            if is_xla_cluster(op) and "func" in op.attrs:
                attrs = op.attrs.updated({**_CALL_DEFAULTS, "f": op.attrs["func"]})
                op.attrs = _must_compile(attrs.without("func", "allow_soft_placement"), op.attrs)
                op.set_kind("tf.StatefulPartitionedCall")
        for op in module.body.find(*traits.PARTITIONED_CALL):
            if is_xla_cluster(op):
                op.attrs = _must_compile(op.attrs, op.attrs)


def _must_compile(call: Attrs, cluster: Attrs) -> Attrs:
    placement = {tf.DEVICE: name} if (name := cluster.string(tf.DEVICE)) else {}
    return call.without(tf.DEVICE_TYPE_TAG).updated({**placement, "_XlaMustCompile": True})
