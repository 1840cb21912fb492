from collections.abc import Sequence
from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.dialects import tf
from partitioner.ir import Module, Operation
from partitioner.passes.base import Context, Pass
from partitioner.passes.prepare import batch_norm_rules as rules
from partitioner.passes.prepare.batch_norm_rules import FORWARD, GRADIENTS, OLDER, Norm, is_training
from partitioner.passes.prepare.hardware import device_type, gpu_generations
from partitioner.rewrite.expand import expansion
from partitioner.rewrite.formula import NotDecomposableError
from partitioner.rewrite.patterns import apply_patterns

_DEVIATION = 4
"""`reserve_space_2` among the forward op's outputs and the gradient's inputs."""
_SHAPE_USERS = tf.kinds("ZerosLike Shape")


@dataclass(frozen=True)
class ExpandBatchNorm(Pass):
    """Rewrites FusedBatchNormV3, and every version of FusedBatchNormGrad, as arithmetic.

    For inference that is `x * m + (offset - mean * m)` with `m = scale / sqrt(variance +
    epsilon)`, for any shape, if only `y` is used. Training and gradients need a static shape.
    Half types are computed in the type of `scale`.

    A GPU's kernels keep other numbers in the reserve spaces than a CPU's, so a training op and its
    gradients are rewritten together or not at all.
    """

    name = "expand-batch-norm"
    anchors = (FORWARD, *OLDER, *GRADIENTS)
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        ops = module.body.find(*self.anchors)
        held = _held_back([op for op in ops if is_training(op)], bool(gpu_generations(module)))
        # Gradients go first, so that the reserve spaces that they drop are not computed.
        ops.reverse()
        for op in ops:
            if op in held:
                context.decide(op, "kept", held[op])
        reason = "more devices run primitive ops"
        patterns = dict.fromkeys(GRADIENTS, expansion(rules.gradient, reason))
        patterns[FORWARD] = expansion(rules.forward, reason)
        apply_patterns([op for op in ops if op not in held], patterns, context.rewriter, once=True)


def _held_back(ops: Sequence[Operation], has_gpu: bool) -> dict[Operation, str]:
    """The training ops that must stay, with the reasons."""
    families: dict[Operation, list[Operation]] = {}
    strays: list[Operation] = []
    """Ops whose partners cannot be seen, as across a call. Any two of them may be partners."""
    for op in ops:
        if op.kind not in GRADIENTS:
            families[op] = [op]
        elif len(op.operands) > _DEVIATION and op.operands[_DEVIATION].op in families:
            source = op.operands[_DEVIATION].op
            assert source is not None
            families[source].append(op)
        else:
            strays.append(op)
    held: dict[Operation, str] = {}
    for forward, family in families.items():
        users = {user for space in forward.results[_DEVIATION:] for user in space.users}
        if all(user.kind in _SHAPE_USERS for user in users.difference(family)):
            held |= _hold_together(family)
        else:
            strays += family
    held |= _hold_together(strays)
    if any(device_type(op) in (("GPU", None) if has_gpu else ("GPU",)) for op in strays):
        reason = "its reserve spaces may be shared with a GPU's kernel, which fills them otherwise"
        held = dict.fromkeys(strays, reason) | held
    return held


def _hold_together(ops: Sequence[Operation]) -> dict[Operation, str]:
    obstacles = {op: reason for op in ops if (reason := _obstacle(op))}
    if not obstacles:
        return {}
    reason = f"it may share reserve spaces with {next(iter(obstacles)).label}, which stays"
    return dict.fromkeys(ops, reason) | obstacles


def _obstacle(op: Operation) -> str:
    if op.kind in OLDER:
        return "upgrade-batch-norm has not made it a FusedBatchNormV3"
    try:
        Norm(op)
    except NotDecomposableError as reason:
        return str(reason)
    return ""
