"""Which values XLA may need to know when it compiles a cluster."""

from partitioner.analysis.dataflow import solve
from partitioner.dialects import device, tf
from partitioner.dialects.op_table import op_info
from partitioner.ir import Block, Operation, Value
from partitioner.ops import flow, record_of, traits
from partitioner.ops.kernels import input_names

_ARITHMETIC = traits.ELEMENTWISE | {tf.IDENTITY, "tf.Pack", "tf.Select"}
SHAPE_ARITHMETIC = _ARITHMETIC | traits.SIZE_ARITHMETIC
"""Pure ops whose results are hardly larger than their operands."""
_TAKES_ONLY_DATA = _ARITHMETIC | traits.READS_ONLY_SHAPES | {device.RETURN}


def compile_time_values(block: Block) -> dict[Value, Operation]:
    """The values that an op may need as constants, each with such an op. It errs towards yes.

    An op needs its sizes, axes and indices, and with them all that they are computed from.
    """
    seeds: list[tuple[Value, Operation]] = []
    stored: dict[Value, list[Value]] = {}
    ops = block.walk()
    for op in ops:
        if op.kind in traits.STORES:
            stored.setdefault(op.operands[0], []).extend(op.operands[1:])
        elif op.kind in traits.TERMINATOR and op.block is not block:
            # What is not simply passed on, such as a loop's verdict, is the parent's to use.
            used = [each for at, each in enumerate(op.operands) if flow.outgoing(op, at) is None]
            seeds += [(each, op.parent or op) for each in used]
        elif op.operands and op.kind not in _TAKES_ONLY_DATA:
            seeds += [(each, op) for each in _constant_operands(op)]
    inside = {block, *[region for op in ops for region in op.regions]}
    expanded: set[Operation] = set()

    def sources(value: Value, needer: Operation) -> list[tuple[Value, Operation]]:
        found = [*stored.get(value, ())]  # A read passes them on.
        if value.block in inside:
            found += flow.incoming(value) or ()
            op = value.op
            if op is not None and op not in expanded and op.kind not in traits.READS_ONLY_SHAPES:
                expanded.add(op)
                found += op.operands
        return [(each, needer) for each in found]

    return solve(seeds, sources)


def _constant_operands(op: Operation) -> list[Value]:
    info = op_info(op.kind)
    calls = info is not None and any("func" in each.kind for each in info.attrs.values())
    if info is None or not info.inputs or calls or op.kind in traits.NEEDS_CONSTANTS:
        return op.operands
    first = 0 if info.inputs[0].only_integers else 1
    guessed = [each for each in op.operands[first:] if each.type.is_integer]
    listed = record_of(op.kind).constants
    named = zip(input_names(op.kind, len(op.operands)) if listed else (), op.operands, strict=False)
    return guessed + [value for name, value in named if name in listed]
