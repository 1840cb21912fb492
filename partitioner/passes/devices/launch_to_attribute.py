"""tf-launch-to-device-attribute"""

from dataclasses import dataclass

from partitioner.diagnostics import GraphError, quote
from partitioner.dialects import device, executor, tf
from partitioner.dialects.device_names import canonical_device
from partitioner.ir import Attrs, Module, Operation
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.functions import splice
from partitioner.rewrite.graphs import PARALLEL_IDS, split_islands
from partitioner.rewrite.regions import wrap_each

_UNROLLED = (device.REPLICATE, device.PARALLEL_EXECUTE)
"""Their branches lie within the branch that their launch is in."""


@dataclass(frozen=True)
class LaunchToAttribute(Pass):
    """Replaces each `tf_device.launch` by its ops, and writes its device on every tf op in it.

    An op of any dialect keeps the launch's `_parallel_execution_ids`.

    An op that names another device than its launch is an error. With `legacy-graph-export=false`,
    every island is then split into a node for each op, which
    tf-executor-update-control-dependencies must put in order.
    """

    name = "tf-launch-to-device-attribute"
    anchors = (device.LAUNCH, executor.ISLAND)

    legacy_graph_export: bool = True

    def run(self, module: Module, context: Context) -> None:
        launches = module.body.find(device.LAUNCH)
        nodes = [launch for launch in launches if executor.is_graph(launch.block)]
        wrap_each(nodes, executor.ISLAND, context.rewriter)
        placed: dict[tuple[Attrs, Attrs], Attrs] = {}
        for launch in launches[::-1]:
            for op in launch.body.walk():
                if op.kind.startswith("tf."):
                    key = launch.attrs, op.attrs
                    if key not in placed:
                        placed[key] = _placed(op, launch)
                    op.attrs = placed[key]
                elif PARALLEL_IDS in launch.attrs and _stays_in_branch(op, launch):
                    op.attrs = op.attrs.updated({PARALLEL_IDS: launch.attrs[PARALLEL_IDS]})
            returned = splice(launch.body, launch)
            tf.forward_values(dict(zip(launch.results, returned, strict=True)))
            context.rewriter.erase(launch)
        if not self.legacy_graph_export:
            for graph in module.body.find(executor.GRAPH)[::-1]:
                islands = [node for node in graph.body.ops if node.kind == executor.ISLAND]
                split_islands(graph.body, islands, context.rewriter)


def _stays_in_branch(op: Operation, launch: Operation) -> bool:
    """A node without its branch would end the parallel group, and make later replicas wait."""
    return op.kind in _UNROLLED or (op.block is launch.body and op.next is not None)


def _placed(op: Operation, launch: Operation) -> Attrs:
    """The op's attributes once it has left the launch."""
    own, wanted = op.attrs.get(tf.DEVICE, ""), tf.device_of(launch)
    if not isinstance(own, str):
        message = f"The `device` of {op.label} is not a string."
        raise GraphError("bad-device", message, "Name a device, or remove the attribute.", op)
    if own and canonical_device(own) != canonical_device(wanted):
        raise GraphError(
            "device-conflict",
            f"The device of {op.label} is {quote(own)}, and that of its launch is {quote(wanted)}.",
            "Remove the op's `device`, or move the op out of the launch.",
            op,
        )
    ids = launch.attrs.string(PARALLEL_IDS)
    return op.attrs.updated({tf.DEVICE: own or wanted, **({PARALLEL_IDS: ids} if ids else {})})
