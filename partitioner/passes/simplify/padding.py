"""Which values may be smaller than their types say, because their tensors are padded."""

from partitioner.analysis.dataflow import reachable
from partitioner.dialects import device, executor, tf
from partitioner.ir import Module, Operation, SymbolTable, Value
from partitioner.ir.rewrite import captured_values
from partitioner.ir.types import DYNAMIC
from partitioner.ops import calls, flow, traits


def padded_values(module: Module) -> dict[Value, None]:
    """The padded tensors with a static size, and all that is computed from them.

    Nothing that inference says of their sizes or elements may be folded.
    """
    body = module.body
    seeds = [
        each for op in body.find(*traits.SETS_BOUND) if _hides_bound(op) for each in op.results
    ]
    for op in body.find(device.CLUSTER, device.CLUSTER_FUNC, tf.METADATA):
        if op.attrs.array("padding_map"):
            seeds += op.operands + captured_values(*op.regions)
            if op.kind == tf.METADATA:
                seeds += [v for each in op.block.find(tf.REPLICATED_INPUT) for v in each.results]
    if not seeds:
        return {}
    functions = SymbolTable(module)
    callers: dict[Operation | None, list[Operation]] = {}
    for op in body.find(*traits.CALLER):
        for name in calls.callees_of(op):
            callers.setdefault(functions.get(name), []).append(op)

    def reached_by(point: Value | Operation) -> list[Value | Operation]:
        if isinstance(point, Value):
            return list(point.users)
        found: list[Value | Operation] = list(point.results)
        for region in point.regions:
            found += region.args
        if point.kind in traits.CALLER:
            found += [functions[name] for name in calls.callees_of(point) if name in functions]
        elif point.kind in traits.TERMINATOR and point.parent is not None:
            found += callers.get(point.parent, [])
            found += [v for i in range(len(point.operands)) for v in flow.outgoing(point, i) or ()]
        elif point.kind == executor.SINK and point.operands[0].op is not None:
            found.append(point.operands[0].op)
        return found

    start: list[Value | Operation] = list(seeds)
    return {each: None for each in reachable(start, reached_by) if isinstance(each, Value)}


def _hides_bound(op: Operation) -> bool:
    """Whether its result's type does not show that a size is dynamic."""
    if len(op.operands) != 3 or len(op.results) != 1:
        return True
    shape, axis = op.result.type.shape, tf.constant_integers(op.operands[1])
    if shape is None:
        return False
    return not (axis and 0 <= axis[0] < len(shape) and shape[axis[0]] == DYNAMIC)
