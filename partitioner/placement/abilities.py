"""Which targets can run an op, and why the faster ones cannot."""

import re
from typing import NamedTuple

from partitioner.diagnostics import quote
from partitioner.dialects import tf
from partitioner.ir import Operation, Value
from partitioner.ops import Effect, effect_of, kernels, traits
from partitioner.placement.costs import is_small_constant
from partitioner.placement.groups import GROUPS
from partitioner.placement.schedule import HOST
from partitioner.placement.targets import Target

_KERNELS: dict[str, kernels.Target] = {"tpu": "TPU", "gpu": "GPU", "cpu": "CPU"}
_QUANTIZED = re.compile(r"!quant\.uniform<([iu])(\d+)")


class Ability(NamedTuple):
    lanes: tuple[int, ...]
    """Where the op may run: the accelerators from the fastest to the slowest, then the host."""
    reason: str
    """Why it runs on the first of them."""


class Abilities:
    """Ops of one kind, attributes and types share one answer."""

    def __init__(self, targets: list[Target]) -> None:
        self._targets = targets
        self._listed = [_kinds(each.ops) | {tf.CONST} | traits.LITERAL for each in targets]
        self._excepted = [_kinds(each.except_ops) for each in targets]
        self._limits_dtypes = any(each.dtypes is not None for each in targets)
        self._known: dict[object, Ability] = {}

    def of(self, op: Operation) -> Ability:
        data = op.operands
        if self._limits_dtypes:
            # Axes and sizes are parameters of the op, not data that the target computes with.
            data = [v for v in data if not (v.type.is_integer and v.op and is_small_constant(v.op))]
        key = (op.kind, op.attrs, len(data), *[v.type for v in (*op.operands, *op.results)])
        if key not in self._known:
            self._known[key] = self._ability(op, _dtypes([*data, *op.results]))
        return self._known[key]

    def _ability(self, op: Operation, dtypes: list[str]) -> Ability:
        if tf.OUTSIDE_TAG in op.attrs:
            return Ability((HOST,), f"{quote(tf.OUTSIDE_TAG)} asks for the host")
        lanes: list[int] = []
        clauses = []
        for lane, target in enumerate(self._targets[1:], 1):
            obstacle = self._obstacle(op, dtypes, lane)
            if not lanes:
                clauses.append(f"{quote(target.name)} {obstacle or 'runs it'}")
            if not obstacle:
                lanes.append(lane)
        if not lanes or not op.kind.startswith("tf.Xla"):  # Those exist only for the compiler.
            lanes.append(HOST)
        return Ability(tuple(lanes), ", and ".join(clauses) or "the host is the only target")

    def _obstacle(self, op: Operation, dtypes: list[str], lane: int) -> str:
        """A phrase that follows the target's name, or nothing if it runs the op."""
        target, unlisted = self._targets[lane], f"does not run {quote(op.kind)}"
        if op.kind in self._excepted[lane]:
            return unlisted
        for dtype in dtypes:
            if target.dtypes is not None and dtype not in target.dtypes:
                return f"does not take {quote(dtype)}"
        sets = [_KERNELS[each] for each in target.ops if each in _KERNELS]
        if op.kind in self._listed[lane] and not (sets and op.kind == tf.CONST):
            return ""
        obstacles = [_xla_obstacle(op, dtypes, each) for each in sets]
        return min(obstacles, key=bool, default=unlisted)


def _dtypes(values: list[Value]) -> list[str]:
    """An absent operand has none, and a quantized tensor counts as TensorFlow's type for it."""
    names = [each.type.dtype for each in values if each.type.dtype != "none"]
    found = [_QUANTIZED.match(each) for each in names]
    return [
        f"q{'u' * (m[1] == 'u')}int{m[2]}" if m else n for n, m in zip(names, found, strict=True)
    ]


def _kinds(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(kind for name in names for kind in GROUPS.get(name, (name,)))


def _xla_obstacle(op: Operation, dtypes: list[str], backend: kernels.Target) -> str:
    """A kernel is not enough: XLA drops an Assert, and draws other numbers from the same seed."""
    if op.kind in traits.HLO:
        return ""
    missing, effect = kernels.missing_kernel(op, backend), effect_of(op.kind)
    if missing is None:
        return f"is not known to run {quote(op.kind)}"
    if missing:
        return f"has {missing}"
    if "variant" in dtypes or "string" in dtypes:
        return "cannot exchange strings or variants with the host"
    if effect is Effect.NONDETERMINISTIC:
        is_seeded = op.attrs.get("seed") or op.attrs.get("seed2")
        return "would draw other numbers from its seed" if is_seeded else ""
    if effect is not Effect.PURE or op.kind in traits.MUST_RUN:
        return "might not do all that it does on the host"
    return ""
