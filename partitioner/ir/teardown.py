"""Frees the IR, which is all cycles, several times faster than the collector would."""

from partitioner.ir.core import DETACHED, Block, Operation


def unlink(objects: list[object]) -> None:
    """Breaks the cycles of the ops and blocks among `objects`. None of them may be used again."""
    for each in objects:
        if isinstance(each, Operation):
            each.operands.clear()
            each.results.clear()
            each.regions = each.controls = ()
            each.prev = each.next = None
            each.block = DETACHED
        elif isinstance(each, Block):
            each.args.clear()
