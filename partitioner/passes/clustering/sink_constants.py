from collections import Counter
from dataclasses import dataclass
from itertools import filterfalse

from partitioner.analysis.call_graph import CallGraph
from partitioner.analysis.compile_time import compile_time_values
from partitioner.dialects import device, executor, tf
from partitioner.ir import Block, Module, Operation, Value
from partitioner.ir.payloads import size_of
from partitioner.ir.rewrite import captured_values, clone, replace_inside
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.large_constants import is_large_constant

_MOST_COPIED = 32 * 1024 * 1024
"""Characters, of which a byte takes two. Below it, copies cost less than a transfer each step."""


@dataclass(frozen=True)
class SinkConstants(Pass):
    """Puts each constant that a cluster uses into it, where the compiler can see its value.

    A constant that is also used elsewhere is copied. One whose copies for several clusters would
    pass 16 MiB stays their input, unless XLA may need its value at compile time.
    """

    name = "tf-device-constant-sinking"
    anchors = (device.CLUSTER,)
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        captured = {op: _constants_in(op.body) for op in module.body.find(device.CLUSTER)}
        users = Counter([op for some in captured.values() for op in some if is_large_constant(op)])
        costly = {op for op, count in users.items() if _costs_too_much(op, count)}
        for cluster, constants in captured.items():
            if cluster.enclosing(device.CLUSTER) is not None:  # It may have copies by now.
                constants = _constants_in(cluster.body)
            if not costly.isdisjoint(constants):
                needed = compile_time_values(cluster.body)
                left = [op for op in constants if op in costly and op.result not in needed]
                for op in left:
                    context.decide(op, "kept", "it is too large to copy into each of its clusters")
                constants = list(filterfalse(set(left).__contains__, constants))
            _sink_into(cluster.body, constants)


def _constants_in(body: Block) -> list[Operation]:
    sources = [value.op for value in captured_values(body)]
    return [op for op in sources if op is not None and op.kind == tf.CONST]


def _costs_too_much(constant: Operation, clusters: int) -> bool:
    type = constant.result.type
    can_be_input = type.is_float or type.is_integer
    return can_be_input and (clusters - 1) * size_of(constant.attrs["value"]) > _MOST_COPIED


def _sink_into(body: Block, constants: list[Operation]) -> None:
    sunk: list[Operation] = []
    copies: dict[Value, Value] = {}
    for op in constants:
        # In a graph, other nodes may wait for the constant.
        if _is_only_used_in(body, op.result) and not executor.is_graph(op.block):
            op.detach()
            sunk.append(op)
        else:
            sunk.append(clone(op, copies))
    if sunk:
        replace_inside(body, copies)
        body.set_ops(sunk + body.ops)


def _is_only_used_in(body: Block, value: Value) -> bool:
    return all(body.ancestor_of(user) is not None for user in value.users)
