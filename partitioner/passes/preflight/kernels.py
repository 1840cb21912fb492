"""Reports the ops that have no kernel, once for each kind of op and reason."""

from collections.abc import Container, Iterator

from partitioner.diagnostics import Finding
from partitioner.dialects import tf
from partitioner.dialects.cluster_tags import SOFT_PLACEMENT
from partitioner.ir import Attrs, Module
from partitioner.ops.kernels import lacks_host_kernel
from partitioner.passes.host.unsupported import (
    Unsupported,
    target_of,
    unsupported_ops,
)
from partitioner.passes.preflight.survey import Cluster, merged
from partitioner.passes.resources.decompose.rules import ALL_RULES

NOT_COMPILED = frozenset(
    {tf.IDENTITY, tf.IDENTITY_N, tf.VAR_HANDLE, tf.READ, tf.ASSIGN, *ALL_RULES}
)
"""Later passes can bypass, lift or decompose these."""


def missing_kernels(cluster: Cluster, module: Module, blamed: Container[str]) -> Iterator[Finding]:
    """Leaves out the `blamed` nodes, for which a cause has been reported."""
    attrs = cluster.metadata.attrs
    held = [each for op in cluster.members for region in op.regions for each in region.walk()]
    found = unsupported_ops(module, cluster.members + held, target_of(attrs), NOT_COMPILED)
    return kernel_findings([each for each in found if each.op.origin not in blamed], attrs)


def kernel_findings(found: list[Unsupported], attrs: Attrs) -> Iterator[Finding]:
    """For those that a cluster with these attributes cannot move to the host."""
    alike: dict[tuple[str, str], list[Unsupported]] = {}
    for each in found:
        if not attrs.flag(SOFT_PLACEMENT) or lacks_host_kernel(each.op.kind):
            alike.setdefault((each.op.kind, each.problem), []).append(each)
    for some in alike.values():
        yield merged(some[0].finding(), [each.op for each in some])
