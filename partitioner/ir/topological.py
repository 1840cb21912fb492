"""Puts the nodes of a graph in an order that its edges allow, or shows the cycle in it."""

import itertools
from collections.abc import Callable, Sequence

from partitioner.diagnostics import GraphError
from partitioner.ir.core import Block, Operation
from partitioner.ir.rewrite import inputs_of
from partitioner.lazy import nx

_LONGEST_SHOWN_PATH = 24


def predecessors(op: Operation) -> list[Operation]:
    """The ops of the same block that the op has a data or a control edge from."""
    found = []
    for value in inputs_of(op):
        if value.op is not None and value.op.block is op.block:
            found.append(value.op)
    for each in op.controls:
        if each.block is op.block:
            found.append(each)
    return found


def inputs_first(
    roots: list[Operation], inputs: Callable[[Operation], list[Operation]]
) -> list[Operation]:
    """The roots in turn, each after what it needs. An edge that closes a cycle is ignored."""
    placed: list[Operation] = []
    seen: set[Operation] = set()
    stack = [(op, False) for op in roots[::-1]]
    while stack:
        op, is_ready = stack.pop()
        if is_ready:
            placed.append(op)
        elif op not in seen:
            seen.add(op)
            stack += [(op, True), *[(each, False) for each in inputs(op)[::-1]]]
    return placed


def sort_graph(block: Block) -> None:
    """Moves each node's inputs before it. Nodes that are in order stay in that order."""
    placed: dict[Operation, None] = {}
    waiting: dict[Operation, list[Operation]] = {}
    """For each op on the path, the predecessors that are left to look at, last first."""
    path: list[Operation] = []
    for root in block.ops:
        if root in placed:
            continue
        if all(each in placed for each in predecessors(root)):
            placed[root] = None
            continue
        path.append(root)
        while path:
            op = path[-1]
            if op not in waiting:
                waiting[op] = predecessors(op)[::-1]
            if not waiting[op]:
                placed[path.pop()] = None
            elif (needed := waiting[op].pop()) not in placed:
                if needed in waiting:
                    raise _cycle_error(path[path.index(needed) :])
                path.append(needed)
    block.set_ops(list(placed))


def _cycle_error(cycle: list[Operation]) -> GraphError:
    """Shows the shortest way from the cycle's first op, over its other ops, back to the first."""
    start = cycle[0]
    # Edges out of `start` leave from a twin, which makes the cycle a path.
    graph = nx.DiGraph(
        ("twin" if each is start else each, op) for op in cycle for each in predecessors(op)
    )
    rest = nx.shortest_path(graph, "twin", start)
    path = [start, *[op for op in rest if isinstance(op, Operation)]]
    edges = ["control" if a in b.controls else "data" for a, b in itertools.pairwise(path)]
    return GraphError(
        "cycle",
        f"The graph has a cycle: {describe_path(path, edges)}.",
        "Remove one of these edges. Write a loop as tf.While.",
        *path,
    )


def describe_path(path: Sequence[Operation], edges: Sequence[str]) -> str:
    """`a` -data-> `b` -control-> `c`, with the middle of a long path left out."""
    steps = [f"-{edge}-> {op.label}" for edge, op in zip(edges, path[1:], strict=True)]
    if len(steps) > _LONGEST_SHOWN_PATH:
        half = _LONGEST_SHOWN_PATH // 2
        steps[half:-half] = [f"… {len(steps) - 2 * half} more …"]
    return " ".join([path[0].label, *steps])
