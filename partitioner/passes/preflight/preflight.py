from collections.abc import Iterator
from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.analysis.effects import EffectAnalysis
from partitioner.diagnostics import Finding, GraphError
from partitioner.dialects import device
from partitioner.ir import Function, Module, Operation, SymbolTable
from partitioner.ir.module import function_of
from partitioner.passes.base import Context, Pass
from partitioner.passes.clustering.require_clusters import missing_metadata
from partitioner.passes.preflight.boundary import CANNOT_CROSS, crossings, live_placeholders
from partitioner.passes.preflight.kernels import missing_kernels
from partitioner.passes.preflight.structure import cycle_findings, marker_findings, unmarked_outputs
from partitioner.passes.preflight.survey import Survey
from partitioner.topology.placement import Placement, tpu_hosts


@dataclass(frozen=True)
class Preflight(Pass):
    """Reports all the mistakes that it can find at once, each cause once, and changes nothing.

    It finds: a topology or device assignment that does not fit, wrong replica counts, ops and
    dtypes with no TPU kernel, a live Placeholder in a cluster, a string, variant or handle that
    would have to cross between host and TPU, tags with no metadata, and a cycle through the host.
    It warns of a value that leaves a replicated cluster without a TPUReplicatedOutput.

    It runs just before tf-tpu-cluster-formation, when tags have one spelling and dead nodes are
    gone. With `defer-kernels`, it looks for missing kernels only in a graph that it refuses
    anyway. That is for pipelines in which place-host-ops looks for them later.
    """

    name = "preflight"
    preserves = (
        CallGraph,
        EffectAnalysis,
    )

    defer_kernels: bool = False

    def run(self, module: Module, context: Context) -> None:
        surveys = {function: Survey(function) for function in module.functions}
        errors: list[Finding] = []
        for finding in _findings(surveys, module, context):
            is_error = finding.diagnostic.severity == "error"
            (errors if is_error else context.warnings).append(finding)
        if errors or not self.defer_kernels:
            crossing = [each.diagnostic for each in errors if each.diagnostic.code == CANNOT_CROSS]
            blamed = {node for each in crossing for node in each.nodes}
            for cluster in (each for survey in surveys.values() for each in survey.clusters):
                errors += missing_kernels(cluster, module, blamed)
        if errors:
            raise GraphError.of(errors)


def _findings(
    surveys: dict[Function, Survey], module: Module, context: Context
) -> Iterator[Finding]:
    hosts, symbols = tpu_hosts(module), SymbolTable(module)
    analysis = context.analysis(EffectAnalysis, module)
    # Formation drops a metadata op that has no members, whatever it says.
    carriers = [each.metadata for s in surveys.values() for each in s.clusters if each.replicas]
    for op in carriers:
        yield from Placement(op).findings(hosts)
    # A formed cluster may be in a replicate that names its devices itself.
    for op in module.body.find(device.CLUSTER, device.CLUSTER_FUNC):
        yield from Placement(op).findings()

    def joins_cluster(op: Operation) -> bool:
        function = function_of(op)
        survey = surveys.get(function) if function else None
        return survey is not None and (not survey.is_complete or bool(survey.cluster_of(op)))

    strays = [op for survey in surveys.values() for op in survey.strays]
    yield from missing_metadata(module, strays, joins_cluster)
    for survey in surveys.values():
        yield from survey.findings
        yield from marker_findings(survey)
        if survey.clusters:
            yield from cycle_findings(survey, analysis)
            yield from live_placeholders(survey, analysis)
            yield from crossings(survey, symbols)
        for cluster in survey.clusters:
            yield from unmarked_outputs(cluster)
