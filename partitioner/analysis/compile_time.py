"""Which values XLA may need to know when it compiles a cluster."""

from partitioner.dialects import device, tf
from partitioner.dialects.op_table import op_info
from partitioner.ir import Block, Operation, Value
from partitioner.ops import traits

_ARITHMETIC = traits.ELEMENTWISE | {tf.IDENTITY, "tf.Pack", "tf.Select"}
SHAPE_ARITHMETIC = _ARITHMETIC | traits.SIZE_ARITHMETIC
"""Pure ops whose results are hardly larger than their operands."""
_TAKES_ONLY_DATA = _ARITHMETIC | traits.STORES | {device.RETURN}


def compile_time_values(block: Block) -> dict[Value, Operation]:
    """The values that an op may need as constants, each with such an op. It errs towards yes.

    An op needs its sizes, axes and indices, and with them all that they are computed from.
    """
    needed_by: dict[Value, Operation] = {}
    for op in block.walk()[::-1]:
        if not op.operands or op.kind in traits.READS_ONLY_SHAPES:
            continue
        needer = None
        for result in op.results:
            needer = needed_by.get(result, needer)
        if op.kind == tf.YIELD or (op.kind == device.RETURN and op.block is not block):
            needer = op.parent
        if op.kind in traits.STORES:
            needer = needed_by.get(op.operands[0])  # A later read passes the value on.
        if needer is not None:
            needed_by.update(dict.fromkeys(op.operands, needer))
        elif op.kind not in _TAKES_ONLY_DATA:
            needed_by.update(dict.fromkeys(_constant_operands(op), op))
    return needed_by


def _constant_operands(op: Operation) -> list[Value]:
    info = op_info(op.kind)
    calls = info is not None and any("func" in each.kind for each in info.attrs.values())
    if info is None or not info.inputs or calls or op.kind in traits.NEEDS_CONSTANTS:
        return op.operands
    first = 0 if info.inputs[0].only_integers else 1
    return [each for each in op.operands[first:] if each.type.is_integer]
