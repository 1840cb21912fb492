"""tf-drop-while-shape-invariant-in-device-cluster"""

from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.dialects import device, tf
from partitioner.ir import Module
from partitioner.ops import traits
from partitioner.passes.base import Context, Pass

_INVARIANT = "shape_invariant"


@dataclass(frozen=True)
class DropShapeInvariants(Pass):
    """Removes `shape_invariant` from the loops in clusters, where XLA needs one shape anyway.

    The attribute keeps the compile op from refining the types of a loop's variables. A list whose
    element shape it learns would then enter the loop through a Cast, which it cannot lower.
    """

    name = "tf-drop-while-shape-invariant-in-device-cluster"
    anchors = (tf.WHILE_REGION, *sorted(traits.WHILE))
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        for loop in module.body.find(*self.anchors):
            if _INVARIANT in loop.attrs and loop.enclosing(device.CLUSTER):
                loop.attrs = loop.attrs.without(_INVARIANT)
