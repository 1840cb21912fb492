from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.analysis.dataflow import reachable
from partitioner.analysis.run_time import RunTimeValues
from partitioner.diagnostics import Finding, GraphError
from partitioner.dialects import device, tf
from partitioner.dialects.cluster_tags import SOFT_PLACEMENT
from partitioner.inference.result import Inference
from partitioner.inference.solver import infer_shapes
from partitioner.ir import Module, Operation, Value
from partitioner.ops import traits
from partitioner.passes.base import Context, Pass
from partitioner.passes.compilability import constants, cores, lists, shapes, variables
from partitioner.passes.compilability.faults import Fault
from partitioner.passes.compilability.survivors import Survivors
from partitioner.passes.host.tags import marked_ops, on_host
from partitioner.passes.host.unsupported import Unsupported, target_of, unsupported_ops
from partitioner.passes.preflight.kernels import NOT_COMPILED, kernel_findings
from partitioner.passes.preflight.survey import merged


@dataclass(frozen=True)
class CheckClusters(Pass):
    """Reports at once all that XLA will refuse in the TPU's clusters, and changes nothing.

    It finds: an operand that must be a constant and is not, a list that has no bound or grows, a
    loop variable whose shape changes, branches of different ranks, shapes that cannot agree, and
    replica groups or a sharding that do not fit. With any of these it reports missing kernels too.
    It warns of a variable that the step makes and reads unset.

    A dead op, a host op, and an op in a branch that may be folded away are no errors.
    [Will it compile?](compile.md) has the rules. It expects inlined clusters.
    """

    name = "check-clusters"
    anchors = (device.CLUSTER,)
    preserves = (CallGraph, infer_shapes)

    def run(self, module: Module, context: Context) -> None:
        clusters = [op for op in module.body.find(device.CLUSTER) if target_of(op.attrs) == "TPU"]
        if not clusters:
            return
        inference = context.analysis(infer_shapes, module)
        data = RunTimeValues(
            inference.elements, lambda name: context.analysis(CallGraph, module).callers.get(name)
        )
        errors: list[Finding] = []
        for cluster in clusters:
            for finding in _findings(cluster, module, inference, data):
                is_error = finding.diagnostic.severity == "error"
                (errors if is_error else context.warnings).append(finding)
        if errors:
            for cluster in clusters:
                errors += kernel_findings(_unsupported(cluster, module), cluster.attrs)
            raise GraphError.of(errors)


def _findings(
    cluster: Operation, module: Module, inference: Inference, data: RunTimeValues
) -> Iterator[Finding]:
    body = cluster.body
    faults = [
        *constants.varying_operands(body, data),
        *lists.unsized_lists(body, inference.elements),
        *shapes.changing_loops(body, inference),
        *shapes.differing_branches(body, data),
        *shapes.mismatches(cluster, inference),
        *cores.bad_groups(cluster, inference),
        *cores.missing_cores(cluster),
        *variables.unset_variables(cluster, module),
    ]
    if not faults:
        return
    compiled, moved = Survivors(body, data, inference.elements), _host_ops(cluster, module)
    alike: dict[tuple[str, object], list[Fault]] = {}
    for fault in faults:
        is_used = fault.value is None or fault.value in compiled.values
        if is_used and fault.op in compiled.ops and not _is_within(fault.op, moved):
            said = fault.finding.diagnostic
            # The lists of one loop's gradient, and the writes to one list, are one mistake.
            subject = said.nodes[0] if said.nodes else fault.op
            alike.setdefault((said.code + said.severity, subject), []).append(fault)
    for some in alike.values():
        first = some[0].finding
        ops = list({each.op: None for each in some})
        if len(ops) > 1:
            first.diagnostic.message = merged(first, ops).diagnostic.message
        yield first


def _unsupported(cluster: Operation, module: Module) -> list[Unsupported]:
    return unsupported_ops(module, cluster.body.walk(), "TPU", NOT_COMPILED)


def _host_ops(cluster: Operation, module: Module) -> Container[Operation]:
    """All that place-host-ops may move."""
    seeds: list[Operation | Value] = [*marked_ops(cluster.body)]
    if cluster.attrs.flag(SOFT_PLACEMENT):
        seeds += [each.entry for each in _unsupported(cluster, module)]
    found = reachable(seeds, _tied_to)
    return {each for each in found if isinstance(each, Operation)}


def _tied_to(point: Operation | Value) -> Sequence[Operation | Value]:
    """An op's values that cannot be sent, or such a value's ops. Variables will be lifted."""
    if isinstance(point, Operation):
        return [
            value
            for value in point.operands + point.results
            if value.type.dtype in ("string", "variant")
            or (value.op is not None and value.op.kind in traits.LOCAL_STORAGE)
        ]
    users = [op.parent if op.kind == tf.YIELD else op for op in point.users]
    ends = [point.op or point.block.parent, *users]
    return [op for op in ends if op is not None and op.kind.startswith("tf.")]


def _is_within(first: Operation, moved: Container[Operation]) -> bool:
    op: Operation | None = first
    while op is not None and op not in moved:
        op = op.parent
    return op is not None or on_host(first)
