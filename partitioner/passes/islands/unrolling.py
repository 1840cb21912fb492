"""What unrolling a replicate and a parallel_execute have in common."""

from collections.abc import Callable

from partitioner.dialects import executor
from partitioner.ir import Block, Function, Operation, Value
from partitioner.ir.rewrite import map_attrs, replace_values
from partitioner.rewrite import graphs
from partitioner.rewrite.rewriter import Rewriter

Expand = Callable[[Operation], tuple[list[Operation], list[Value]]]
"""Gives an op's branches as detached islands, and the values that stand for its results."""


def unroll(
    function: Function,
    kind: str,
    letter: str,
    expand: Expand,
    rewriter: Rewriter,
    legacy: bool,
    first_group: int = 0,
) -> int:
    """Replaces each node that is, or only wraps, an op of `kind` by an island for each branch.

    Returns how many it replaced. Their groups are numbered from `first_group`.
    """
    by_graph: dict[Block, dict[Operation, Operation]] = {}
    for op in function.body.find(kind):
        node = op.parent if op.parent and op.parent.kind == executor.ISLAND else op
        if executor.is_graph(node.block) and graphs.wrapped_op(node) is op:
            by_graph.setdefault(node.block, {})[node] = op
    # Inner graphs go first, since the copies of an outer op are not in the list.
    ops = [op for each in by_graph.values() for op in each.values()]
    groups = {op: number for number, op in enumerate(ops, first_group)}
    for graph, found in reversed(by_graph.items()):
        awaited = {each for node in graph.ops for each in node.controls}
        replacements: dict[Operation, list[Operation]] = {}
        values: dict[Value, Value] = {}
        branches: list[Operation] = []
        for node, op in found.items():
            islands, results = expand(op)
            values.update(zip(node.results, results, strict=True))
            gate = graphs.token_gate(node) if node is not op else []
            for index, island in enumerate(islands):
                island.controls = [*node.controls, *gate]
                if not legacy:
                    _mark(island, op, f"{letter}{groups[op]}:{index}")
            replacements[node] = [*gate, *islands]
            if node in awaited:
                replacements[node].append(graphs.new_island([], [], op))
                replacements[node][-1].controls = islands
            branches += islands
        for node, new in replacements.items():
            graph.extend(new, node)
            rewriter.erase(node, stand_ins=new[-1:])
        replace_values(values)
        rewriter.commit()
        if legacy:
            _fetch_unused(graph, branches)
        else:
            filled = [each for each in branches if len(each.body.ops) > 1]
            graphs.split_islands(graph, filled, rewriter)
    return len(ops)


def _mark(island: Operation, op: Operation, branch: str) -> None:
    """The yield is marked too: an empty island has nothing else that could tell its branch."""
    outer = op.attrs.string(graphs.PARALLEL_IDS)
    ids = {graphs.PARALLEL_IDS: f"{outer},{branch}" if outer else branch}
    map_attrs(island.body.ops, lambda attrs: attrs.updated(ids))


def _fetch_unused(graph: Block, branches: list[Operation]) -> None:
    """Makes the branches that nothing waits for run all the same."""
    awaited = {each for node in graph.ops for each in node.controls}
    unused = [each for each in branches if each not in awaited and not each.is_used]
    graph.terminator.controls = [*graph.terminator.controls, *unused]
