"""Checks what holds for every op, and hands each op to the verifier of its kind."""

from collections.abc import Callable

from partitioner.diagnostics import GraphError
from partitioner.ir.core import MAX_NESTING, Block, Operation, Value

Verifier = Callable[[Operation], None]


def invalid(op: Operation, problem: str, fix: str, code: str = "invalid-op") -> GraphError:
    """The error for an op that breaks a rule. `problem` goes on from the op's name."""
    subject = f"{op.label} ({op.kind})" if op.origin else f"An unnamed {op.kind}"
    return GraphError(code, f"{subject} {problem}.", fix, op)


def too_deep(what: str) -> GraphError:
    return GraphError(
        "too-deep",
        f"{what} are nested more than {MAX_NESTING} levels deep.",
        "Flatten the nesting; regions can be moved into functions.",
    )


def verify_structure(root: Operation, verifier_for: Callable[[str], Verifier | None]) -> None:
    """Raises `GraphError` at the first value used out of reach, or the first broken rule."""
    verifiers: dict[str, Verifier | None] = {}
    for region in root.regions:
        _verify_block(region, 0, verifiers, verifier_for)


def _verify_block(
    block: Block,
    depth: int,
    verifiers: dict[str, Verifier | None],
    verifier_for: Callable[[str], Verifier | None],
) -> None:
    if depth > MAX_NESTING:
        raise too_deep("Regions")
    block.number()
    for kind in block.kinds - verifiers.keys():
        verifiers[kind] = verifier_for(kind)
    for op in block.ops:
        order = op.order
        for operand in op.operands:
            source = operand.op
            if source is None or source.block is not block or source.order >= order:
                _check_reach(op, operand)
        if op.controls:
            _check_controls(op)
        verify = verifiers[op.kind]
        if verify is not None:
            verify(op)
        for region in op.regions:
            _verify_block(region, depth + 1, verifiers, verifier_for)


def _check_controls(op: Operation) -> None:
    block = op.block
    for source in op.controls:
        if source.block is not block or source.order >= op.order:
            problem = f"waits for {source.label}, which is no earlier node of its graph"
            raise invalid(op, problem, "Remove that control input.", "out-of-scope")
    if block.parent is None or block.parent.kind != "tf_executor.graph":
        fix = "Remove them: outside a graph, the order of the list is the order of effects."
        raise invalid(op, "has control inputs but is not a node of a graph", fix)


def _check_reach(op: Operation, operand: Value) -> None:
    user = operand.block.ancestor_of(op)
    if user is None:
        fix = "Return the value from the region that makes it, and use that op's output."
        raise invalid(op, f"uses {operand.label}, which it cannot see", fix, "out-of-scope")
    if operand.op is not None and operand.op.order >= user.order:
        fix = "List each op after its inputs; only the nodes of a graph may come in any order."
        raise invalid(op, f"uses {operand.label} before it is made", fix, "out-of-scope")
