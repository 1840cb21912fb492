"""default-versions"""

from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.analysis.effects import EffectAnalysis
from partitioner.dialects import device
from partitioner.ir import Module, attrs_of
from partitioner.ir.attributes import Scalar
from partitioner.ir.types import I32
from partitioner.passes.base import Context, Pass
from partitioner.passes.runtime.program import VERSIONS

_PRODUCER = 2474
"""The GraphDef version of TensorFlow 2.22.1, which the op table comes from."""


@dataclass(frozen=True)
class DefaultVersions(Pass):
    """Gives a module that has an outlined cluster and no `tf.versions` those of TensorFlow 2.22.1.

    The TPU compiler needs them, and a graph typed by hand has none.
    """

    name = "default-versions"
    anchors = (device.CLUSTER_FUNC,)
    preserves = (
        CallGraph,
        EffectAnalysis,
    )

    def run(self, module: Module, context: Context) -> None:
        if VERSIONS not in module.attrs and module.body.find(device.CLUSTER_FUNC):
            versions = attrs_of({"producer": Scalar(str(_PRODUCER), I32)})
            module.attrs = module.attrs.updated({VERSIONS: versions})
