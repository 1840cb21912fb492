"""Patterns, and the driver that applies them until none matches."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping

from partitioner.ir import DETACHED, Operation
from partitioner.ir.module import MODULE
from partitioner.rewrite.rewriter import Rewriter

Pattern = Callable[[Operation, Rewriter], bool]
"""Rewrites the op through the rewriter, or leaves it. Returns whether it changed anything."""


def apply_patterns(
    ops: Iterable[Operation],
    patterns: Mapping[str, Pattern],
    rewriter: Rewriter,
    fallback: Pattern | None = None,
    *,
    once: bool = False,
) -> None:
    """Tries each op's pattern, by kind, and then `fallback`, such as the removal of dead ops.

    Ops are visited in the order given, and again when a rewrite changes their operands or uses.
    Each rewrite must bring the module nearer to a form that no pattern matches. With `once`
    there is no second visit, which suits patterns that depend on the order or explain a refusal.
    """
    worklist = deque(ops)
    queued = set(worklist)

    def revisit(op: Operation) -> None:
        if op not in queued and (fallback is not None or op.kind in patterns):
            queued.add(op)
            worklist.append(op)

    outer, rewriter.listener = rewriter.listener, None if once else revisit
    try:
        while worklist:
            op = worklist.popleft()
            queued.discard(op)
            if not _is_attached(op):
                continue
            pattern = patterns.get(op.kind)
            is_rewritten = pattern is not None and pattern(op, rewriter)
            if not is_rewritten and fallback is not None:
                fallback(op, rewriter)
    finally:
        rewriter.listener = outer


def _is_attached(op: Operation) -> bool:
    """An erased op's contents stay in its regions, so their parents must be asked too."""
    while op.block is not DETACHED:
        parent = op.block.parent
        if parent is None:
            return True
        op = parent
    return op.kind == MODULE
