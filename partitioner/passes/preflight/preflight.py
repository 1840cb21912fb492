from collections.abc import Iterator
from dataclasses import dataclass

from partitioner.analysis.effects import EffectAnalysis
from partitioner.diagnostics import Finding, GraphError
from partitioner.dialects import device
from partitioner.ir import Module, Operation, SymbolTable
from partitioner.ir.module import function_of
from partitioner.passes.base import Context, Pass
from partitioner.passes.clustering.require_clusters import missing_metadata
from partitioner.passes.preflight.boundary import crossings, live_placeholders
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
    gone.
    """

    name = "preflight"

    def run(self, module: Module, context: Context) -> None:
        errors: list[Finding] = []
        for finding in _findings(module, context):
            is_error = finding.diagnostic.severity == "error"
            (errors if is_error else context.warnings).append(finding)
        if errors:
            raise GraphError.of(errors)


def _findings(module: Module, context: Context) -> Iterator[Finding]:
    surveys = {function: Survey(function) for function in module.functions}
    hosts, symbols, analysis = tpu_hosts(module), SymbolTable(module), EffectAnalysis(module)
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
            yield from cycle_findings(survey, analysis, context)
            yield from live_placeholders(survey, analysis)
            yield from crossings(survey, symbols)
        for cluster in survey.clusters:
            yield from unmarked_outputs(cluster)
