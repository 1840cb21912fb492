"""Finds the ops of clusters that XLA cannot compile. It changes nothing."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from partitioner.analysis.dataflow import solve
from partitioner.diagnostics import Finding, quote
from partitioner.dialects import tf
from partitioner.dialects.cluster_tags import SOFT_PLACEMENT
from partitioner.ir import Attrs, Function, Module, Operation, SymbolTable, Value
from partitioner.ops import Effect, calls, effect_of, traits
from partitioner.ops.kernels import Target, lacks_host_kernel, missing_kernel
from partitioner.passes.host.tags import on_host

_Path = tuple[tuple[Operation, str], ...]
_LONGEST_PATH = 12
_TARGETS: dict[str, Target] = {"CPU": "CPU", "GPU": "GPU"}


class Unsupported(NamedTuple):
    op: Operation
    problem: str
    """Such as `no TPU kernel for strings`."""
    calls: _Path = ()
    """The calls that lead to it from the cluster, each with its callee. A long path is cut."""

    @property
    def entry(self) -> Operation:
        """The op of the cluster that runs it."""
        return self.calls[0][0] if self.calls else self.op

    def finding(self) -> Finding:
        steps = [f"{call.label} calls {quote(callee)}" for call, callee in self.calls]
        if len(steps) == _LONGEST_PATH:
            steps.insert(-1, "…")
        path = f" It is reached as follows: {' → '.join(steps)}." if steps else ""
        fix = (
            f"Set `{SOFT_PLACEMENT}` on the cluster, or give the op `{tf.OUTSIDE_TAG}`, to run it"
            " on the host; or use another op or dtype."
        )
        if lacks_host_kernel(self.op.kind):
            fix = "Use another op, since the host's CPU has no kernel for it either."
        return Finding(
            "no-kernel",
            f"There is {self.problem} to run {self.op.label}, a {quote(self.op.kind)}.{path}",
            fix,
            [self.op, *[call for call, _ in self.calls[::-1]]],
        )


def target_of(attrs: Attrs) -> Target:
    return _TARGETS.get(attrs.string(tf.DEVICE_TYPE_TAG), "TPU")


def unsupported_ops(
    module: Module, ops: Sequence[Operation], target: Target, ignored: frozenset[str] = frozenset()
) -> list[Unsupported]:
    """Those of `ops` and of their callees that have no kernel, and are not yet on the host."""
    symbols = functools.cache(lambda: SymbolTable(module))

    def callees(ops: Sequence[Operation], path: _Path) -> list[tuple[Function, _Path]]:
        return [
            (symbols()[name], (*path[: _LONGEST_PATH - 1], (call, name)))
            for call in ops
            if call.kind in traits.CALLER and not on_host(call)
            for name in calls.callees_of(call)
            if name in symbols()
        ]

    paths = solve(callees(ops, ()), lambda callee, path: callees(callee.body.walk(), path))
    return [
        Unsupported(op, problem, path)
        for some, path in [(ops, ()), *[(each.body.walk(), paths[each]) for each in paths]]
        for op, problem in _problems(some, target, ignored | traits.PLACEHOLDER).items()
    ]


def _problems(
    ops: Sequence[Operation], target: Target, ignored: frozenset[str]
) -> dict[Operation, str]:
    verdicts: dict[tuple[object, ...], str | None] = {}
    problems: dict[Operation, str] = {}
    for op in ops:
        parts: list[object] = [op.kind, len(op.results)]
        for value in op.operands + op.results:
            parts.append(value.type.element)
        key = tuple(parts)
        if key not in verdicts:
            verdicts[key] = None if op.kind in ignored else missing_kernel(op, target)
        if (problem := verdicts[key]) and not on_host(op):
            problems[op] = problem
    folded = _folded(ops) if problems else set()
    return {op: problem for op, problem in problems.items() if op not in folded}


def _folded(ops: Sequence[Operation]) -> set[Operation]:
    """The ops that the compiler evaluates: integer arithmetic on constants and static shapes."""
    folded: set[Operation] = set()

    def is_known(value: Value) -> bool:
        return value.op is not None and (value.op in folded or value.op.kind == tf.CONST)

    for op in ops:
        if op.kind in traits.READS_ONLY_SHAPES:
            folds = all(value.type.is_static for value in op.operands)
        elif op.kind == tf.IDENTITY:
            folds = all(map(is_known, op.operands))
        else:
            folds = (
                effect_of(op.kind) is Effect.PURE
                and not op.regions
                and all(is_known(value) and value.type.is_integer for value in op.operands)
                and all(result.type.is_integer for result in op.results)
            )
        if folds and op.operands:
            folded.add(op)
    return folded
