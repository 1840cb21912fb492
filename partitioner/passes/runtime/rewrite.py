"""tf-tpu-rewrite"""

from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.diagnostics import GraphError, count, quote
from partitioner.dialects import device, executor, tf
from partitioner.ir import Module, Operation, Value, attrs_of
from partitioner.ir.types import STRING, tensor_type
from partitioner.ir.verifier import invalid
from partitioner.passes.base import Context, Pass
from partitioner.passes.runtime import ops
from partitioner.passes.runtime.execution import Execution, misplaced_partition
from partitioner.passes.runtime.program import Programs, check_attributes
from partitioner.passes.runtime.result_shapes import return_shapes
from partitioner.passes.runtime.status import CompilationResults
from partitioner.passes.runtime.system import Assignment, assign, find_hosts
from partitioner.rewrite.forwarder import Forwarder
from partitioner.rewrite.functions import FunctionEditor
from partitioner.rewrite.growth import refuse_repeats

_STATUS = tensor_type(STRING, ())
_KEY = tensor_type(STRING, (3,))


@dataclass(frozen=True)
class RewriteForTpu(Pass):
    """Replaces each outlined TPU cluster by a compile op, and an execute op for each of its cores.

    `_TPUCompileMlir` carries the cluster's function with its callees, and takes the shape of each
    input that is not static. Inputs with a tiled sharding are padded and split, and such outputs
    are joined and cut to size. Where only the compiler learns that size, the program returns it.
    The cores run in one `tf_device.parallel_execute`, beside the host's branches, which get the
    program's key. `TPUCompilationResult` becomes the compile op's status.

    The TPUs are those of the request's option `devices`, or else of the module's `tf.devices`, or
    else of the topology. A replicate lists each replica's cores and hosts in its `devices`.
    """

    name = "tf-tpu-rewrite"
    request_options = ("devices", "topology")

    def run(self, module: Module, context: Context) -> None:
        results = CompilationResults(module)
        clusters = [op for op in module.body.find(device.CLUSTER_FUNC) if _is_for_tpu(op, context)]
        if clusters:
            hosts = find_hosts(module, clusters, context)
            assignments = {cluster: assign(cluster, hosts) for cluster in clusters}
            editor = FunctionEditor(module, context.rewriter)
            shapes: dict[Value, Value] = {}
            for cluster, assignment in assignments.items():
                shapes |= return_shapes(cluster, len(assignment.cores[0]), editor)
            calls = context.analysis(CallGraph, module)
            if len(clusters) > 1:
                _refuse_repeats_in_programs(clusters, calls)
            programs, forwarder = Programs(module, calls, context.programs), Forwarder()
            named: dict[Operation, dict[str, tuple[str, ...]]] = {}
            for cluster, assignment in assignments.items():
                _name_devices(cluster, assignment, named)
                cores = count(len(assignment.cores) * len(assignment.cores[0]), "TPU core")
                context.decide(cluster, "rewritten", f"it is compiled for {cores}")
                _rewrite(cluster, assignment, programs, results, shapes, forwarder)
            forwarder.finish()
            for op in module.body.find(tf.PARTITIONED_OUTPUT):
                raise misplaced_partition(op, "does not take its input straight from a cluster")
        results.erase()


def _is_for_tpu(cluster: Operation, context: Context) -> bool:
    """Refuses a TPU cluster that cannot be lowered."""
    attrs = cluster.attrs
    if tf.CLUSTER_TAG not in attrs and tf.DEVICE_TYPE_TAG not in attrs:
        return False
    target = attrs.get(tf.DEVICE_TYPE_TAG)
    if not attrs.data(tf.CLUSTER_TAG) or target not in ("TPU", "CPU", "GPU", ""):
        problem = f"needs a name as `{tf.CLUSTER_TAG}` and TPU as `{tf.DEVICE_TYPE_TAG}`"
        raise invalid(cluster, problem, "Set both attributes.", "bad-cluster-attribute")
    if target in ("CPU", "GPU"):
        context.decide(cluster, "kept", f"it is to be compiled for a {target}")
        return False
    if executor.is_graph(cluster.block) or (
        cluster.parent is not None
        and cluster.parent.kind == device.PARALLEL_EXECUTE
        and executor.is_graph(cluster.parent.block)
    ):
        fix = "Run tf-executor-to-functional-conversion first."
        raise invalid(cluster, "is a node of a tf_executor.graph", fix, "cluster-in-graph")
    check_attributes(cluster)
    return True


def _refuse_repeats_in_programs(clusters: list[Operation], calls: CallGraph) -> None:
    """Each program is a text of its own, with the constants of all that it calls."""
    entries = [calls.callee(op, op.attrs.symbol("func")) for op in clusters]
    bodies = [each.body for entry in entries for each in calls.callees_first([entry])]
    refuse_repeats(bodies)


def _name_devices(
    cluster: Operation, assignment: Assignment, named: dict[Operation, dict[str, tuple[str, ...]]]
) -> None:
    """`named` holds the aliases that earlier clusters gave their replicates."""
    replicate = cluster.enclosing(device.REPLICATE)
    if replicate is None:
        return
    aliases = named.setdefault(replicate, {})
    for alias, names in assignment.aliases().items():
        if aliases.setdefault(alias, names) != names:
            message = f"{cluster.label} and a cluster in its replicate disagree on {quote(alias)}."
            fix = "Give both one device assignment, or each a replicate of its own."
            raise GraphError("device-conflict", message, fix, cluster)
    devices = attrs_of({**replicate.attrs.dictionary("devices"), **aliases})
    replicate.attrs = replicate.attrs.updated({"devices": devices})


def _rewrite(
    cluster: Operation,
    assignment: Assignment,
    programs: Programs,
    results: CompilationResults,
    result_shapes: dict[Value, Value],
    forwarder: Forwarder,
) -> None:
    forwarder.settle(cluster)
    execution = Execution(cluster, assignment, result_shapes)
    builder, host = execution.builder, assignment.compiler
    attrs = programs.attributes(cluster, assignment)
    shapes = [each.shape(builder) for each in execution.inputs if not each.value.type.is_static]
    types = [_STATUS, *[_KEY] * len(assignment.cores[0])]
    compiled = ops.launch(builder, host, ops.COMPILE, shapes, types, attrs)
    ops.launch(builder, host, ops.ASSERT_COMPILED, [results.connect(cluster, compiled, builder)])
    execution.replace(compiled.results[1:], forwarder)
