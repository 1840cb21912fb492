"""The values that surely are no constants when a program is compiled. It errs towards fewer."""

from collections.abc import Container, Iterable

from partitioner.ir import Block, Operation, Value
from partitioner.ops import traits


def parameters_of(block: Block) -> list[Value]:
    """The arguments, except for those that are empty and so have only one value."""
    return [arg for arg in block.args if 0 not in (arg.type.shape or ())]


def run_time_values(seeds: Iterable[Value], known: Container[Value] = ()) -> set[Value]:
    """The seeds and what is computed from their elements. Those in `known` are none already."""
    found = set(seeds)
    pending = list(found)
    while pending:
        for op in pending.pop().users:
            if not _uses_elements(op) or op.results[0] in found:
                continue
            # One constant operand can decide a selection, a clip or a logical op.
            can_be_decided = op.kind in traits.ELEMENTWISE and (
                len(op.operands) > 2 or op.operands[0].type.dtype == "i1"
            )
            if not can_be_decided or all(each in found or each in known for each in op.operands):
                found.add(op.results[0])
                pending.append(op.results[0])
    return found


def _uses_elements(op: Operation) -> bool:
    """Whether the op's one result cannot be folded without the elements of its operands."""
    kind = op.kind
    if len(op.results) != 1 or kind in traits.READS_ONLY_SHAPES or kind in traits.FILLS_LIKE:
        return False
    is_arithmetic = kind in traits.ELEMENTWISE or kind in traits.REDUCTION
    return is_arithmetic or kind in traits.VIEW or kind in ("tf.Pack", "tf.ToBool")
