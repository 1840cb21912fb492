"""Which functions are summarized once, since running each call in its place would take too long.

Such a function is compared on its own, and a call of it is one op with the callee's effects.
"""

from collections import Counter
from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from partitioner.check import semantics
from partitioner.dialects import device, tf
from partitioner.ir import Function, Operation
from partitioner.ops import calls, traits

_MOST_RUNS = 20_000
_RUNS_PER_OP = 5
_INERT = (semantics.PURE, semantics.CONSTANT, semantics.STRUCTURE)


class Callee(NamedTuple):
    acts: bool
    finds_handles: bool
    """Whether it may use resources that it is not given."""


def shared_callees(
    functions: Mapping[str, Function], table: semantics.SemanticsTable
) -> dict[str, Callee]:
    """The host's functions that are called several times, if calls multiply the work."""
    sites = {name: each.body.find(*traits.CALLER) for name, each in functions.items()}
    callees = {
        name: [each for op in ops for each in calls.callees_of(op) if each in functions]
        for name, ops in sites.items()
    }
    counts = Counter(each for some in callees.values() for each in some)
    if max(counts.values(), default=0) < 2:
        return {}
    try:
        order = list(TopologicalSorter(callees).static_order())
    except CycleError:
        return {}
    sizes = {name: sum(len(b.ops) for b in each.body.blocks()) for name, each in functions.items()}
    runs: dict[str, int] = {}
    for name in order:
        runs[name] = sizes[name] + sum(runs[each] for each in callees[name])
    total = sum(size for name, size in runs.items() if name not in counts)
    if total <= _MOST_RUNS + _RUNS_PER_OP * sum(sizes.values()):
        return {}

    on_device: set[str] = set()
    for name in order[::-1]:
        for op in sites[name]:
            if name in on_device or _is_on_device(op):
                on_device.update(calls.callees_of(op))
    found: dict[str, Callee] = {}
    for name in order:
        roles = {table.of(op).role for op in functions[name].body.walk()}
        inner = [found[each] for each in callees[name]]
        found[name] = Callee(
            not roles.issubset(_INERT) or any(each.acts for each in inner),
            semantics.MAKES_HANDLE in roles or any(each.finds_handles for each in inner),
        )
    return {name: found[name] for name in order if counts[name] > 1 and name not in on_device}


def _is_on_device(op: Operation) -> bool:
    is_inside = op.enclosing(device.CLUSTER) is not None
    return is_inside or op.kind == device.CLUSTER_FUNC or tf.is_tagged(op.attrs)
