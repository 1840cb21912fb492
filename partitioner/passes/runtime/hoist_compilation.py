"""hoist-compilation"""

from dataclasses import dataclass

from partitioner.dialects import device, executor, tf
from partitioner.ir import Module, Operation
from partitioner.passes.base import Context, Pass
from partitioner.passes.runtime import ops


@dataclass(frozen=True)
class HoistCompilation(Pass):
    """Compiles a replicate's program once, before the replicate, instead of once for each replica.

    `_TPUCompileMlir` fills a cache, so tf-replicate-invariant-op-hoisting leaves it alone. But the
    entry depends only on the op's attributes and on the shapes that it is given, and filling it
    twice is the same as once. So it leaves when those shapes have left: run that pass first.
    The check of its status goes with it. A compile op in a loop or a branch stays.
    """

    name = "hoist-compilation"
    anchors = (ops.COMPILE,)

    def run(self, module: Module, context: Context) -> None:
        for op in module.body.find(ops.COMPILE):
            unit = ops.launch_of(op) or op
            holder = unit.parent
            if holder and holder.kind == device.REPLICATE and not executor.is_graph(holder.block):
                _hoist(op, unit, device.Replicate(holder), context)


def _hoist(op: Operation, unit: Operation, replicate: device.Replicate, context: Context) -> None:
    body = replicate.op.body
    own = next((value for value in op.operands if value.block is body), None)
    if own is not None:
        context.decide(op, "kept", f"it uses {own.label}, which each replica has for itself")
    elif replicate.is_on_virtual_device(unit) or replicate.is_on_virtual_device(op):
        context.decide(op, "kept", "it runs on a device of each replica")
    else:
        context.decide(op, "hoisted", "every replica compiles the same program")
        moving = [unit]
        for each in moving:
            each.move_before(replicate.op)
            for user in list(each.results[0].users) if each.results else ():
                follower = ops.launch_of(user) or user
                is_check = (
                    user.kind in (tf.IDENTITY, ops.ASSERT_COMPILED) and follower.block is body
                )
                if is_check and not any(map(replicate.is_on_virtual_device, (user, follower))):
                    moving.append(follower)
