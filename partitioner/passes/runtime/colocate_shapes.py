"""colocate-variable-shapes"""

from dataclasses import dataclass

from partitioner.analysis.aliases import is_composite
from partitioner.dialects import device, tf
from partitioner.dialects.device_names import core_alias
from partitioner.ir import Module, Operation, Value
from partitioner.passes.base import Context, Pass
from partitioner.passes.runtime import ops
from partitioner.rewrite.regions import wrap_each


@dataclass(frozen=True)
class ColocateShapes(Pass):
    """Runs each `VariableShape` of a packed variable on a core that holds one of its components.

    The compile op takes such shapes. A packed handle is on no single device, so TensorFlow's
    placer cannot choose one for them. Outside the replicate the core is the first replica's, and
    inside it each replica's own. An op that the graph has put on another device stays there.
    """

    name = "colocate-variable-shapes"
    anchors = ("tf.VariableShape",)

    def run(self, module: Module, context: Context) -> None:
        shapes = [op for op in module.body.find("tf.VariableShape") if _is_unplaced(op)]
        cores = _component_cores(module) if shapes else {}
        shapes = [op for op in shapes if tf.strip_identities(op.operands[0]) in cores]
        for op, launch in zip(
            shapes, wrap_each(shapes, device.LAUNCH, context.rewriter), strict=True
        ):
            handle = tf.strip_identities(op.operands[0])
            launch.attrs = launch.attrs.updated({tf.DEVICE: cores[handle]})
            op.attrs = op.attrs.without(tf.DEVICE)
            context.decide(op, "moved", "a component of its packed variable lives on that core")


def _is_unplaced(op: Operation) -> bool:
    where = tf.device_of(op)
    return (not where or ops.COMPOSITE in where) and not op.enclosing(device.LAUNCH, device.CLUSTER)


def _component_cores(module: Module) -> dict[Value, str]:
    """For each packed handle that a program uses, the core on which to ask for its shape."""
    cores: dict[Value, str] = {}
    replicates: dict[Operation, None] = {}
    for op in module.body.find(ops.EXECUTE, ops.EXECUTE_AND_UPDATE):
        launch, holder = ops.launch_of(op), op.enclosing(device.REPLICATE)
        if launch is None:
            continue
        if holder is not None:
            replicates[holder] = None
        for handle in (tf.strip_identities(each) for each in op.operands if each.type.is_resource):
            _record(handle, tf.device_of(launch), holder, cores)
    # A variable that no execute op takes is read on the first core.
    for holder in replicates:
        if core_alias(0) in holder.attrs.dictionary("devices"):
            for arg in holder.body.args:
                _record(arg, core_alias(0), holder, cores)
    return cores


def _record(handle: Value, core: str, holder: Operation | None, cores: dict[Value, str]) -> None:
    listed = holder.attrs.dictionary("devices").array(core) if holder else ()
    first = str(listed[0]) if listed else core
    replicate = device.replicate_of(handle)
    if replicate is None:
        if is_composite(handle):
            cores.setdefault(handle, first)
    elif handle.index >= replicate.replicated_count:
        outer = tf.strip_identities(replicate.operands_for(handle)[0])
        where = tf.device_of(outer.op) if outer.op else ""
        # The placer follows a handle that is made on a real device.
        if not where or ops.COMPOSITE in where:
            cores.setdefault(handle, core)
            cores.setdefault(outer, first)
