"""Makes, replaces and splits the nodes of a tf_executor.graph."""

from collections.abc import Mapping, Sequence

from partitioner.diagnostics import GraphError, quote
from partitioner.dialects import executor, tf
from partitioner.ir import Block, Builder, Function, Operation, Value
from partitioner.ir.rewrite import replace_values
from partitioner.rewrite.regions import new_region_op, wrap_each
from partitioner.rewrite.rewriter import Rewriter

PARALLEL_IDS = "_parallel_execution_ids"
"""The replicas and branches that an op came from, outermost first: `r0:1,p2:0`."""

Replacements = Mapping[Operation, Sequence[Operation]]


def only_graph(function: Function) -> Block:
    """The nodes of a function that consists of one graph."""
    if function.is_declaration:
        raise GraphError(
            "not-one-graph",
            f"The function {quote(function.name)} is only declared, so it has no graph.",
            "Give it a body, or remove it if nothing calls it.",
            function,
        )
    ops = function.body.ops
    if len(ops) != 2 or ops[0].kind != executor.GRAPH:
        raise GraphError(
            "not-one-graph",
            f"The function {quote(function.name)} does not consist of one tf_executor.graph.",
            "Run tf-functional-to-executor-conversion first.",
            function,
        )
    return ops[0].body


def is_island(node: Operation) -> bool:
    """Whether a node is an island, be it explicit or implied around a single op."""
    return node.kind == executor.ISLAND or not node.kind.startswith(executor.PREFIX)


def wrapped_op(node: Operation) -> Operation | None:
    """The op that a node stands for, unless it is an island that does more than wrap one."""
    if node.kind != executor.ISLAND:
        return node
    first, end = node.body.ops[0], node.body.terminator
    return first if first.next is end and first.results == end.operands else None


def new_island(ops: Sequence[Operation], yielded: Sequence[Value], source: Operation) -> Operation:
    """A detached island. Its ops are taken as `Block.set_ops` takes them."""
    return new_region_op(executor.ISLAND, ops, yielded, source)


def typed_island(
    ops: Sequence[Operation], returned: Sequence[Value], results: Sequence[Value], source: Operation
) -> Operation:
    """An island that yields `returned` with the types of `results`."""
    island = new_island(ops, returned, source)
    end = island.body.terminator
    for index, (value, result) in enumerate(zip(returned, results, strict=True)):
        if value.type is not result.type:
            end.set_operand(index, tf.cast(Builder.before(end, source), value, result.type))
            island.results[index].type = result.type
    return island


def new_no_op(controls: Sequence[Operation], source: Operation) -> Operation:
    """A detached node that waits for `controls`."""
    node = Builder.at_end(Block(), source).create(tf.NO_OP)
    node.detach()
    node.controls = controls
    return node


def replace_nodes(
    graph: Block, replacements: Replacements, rewriter: Rewriter, last_only: bool = False
) -> None:
    """Lists each key's nodes where the key stood, as `Block.set_ops` does.

    What waited for the key waits for them all, or only for the last if that follows the others.
    """
    for node, new in replacements.items():
        rewriter.redirect(node, new[-1:] if last_only else new)
    graph.set_ops([each for node in graph.ops for each in replacements.get(node, (node,))])
    rewriter.commit()


def fill_if_empty(island: Operation) -> None:
    """Gives an island that has no op one that passes its values on, in the branch of its yield."""
    end = island.body.terminator
    if island.body.first is end:
        kind = (tf.NO_OP, tf.IDENTITY, tf.IDENTITY_N)[min(len(end.operands), 2)]
        types = [value.type for value in end.operands]
        filler = Builder.before(end, island).create(kind, end.operands, types, end.attrs)
        end.set_operands(list(filler.results))


def token_gate(island: Operation) -> list[Operation]:
    """A detached node, if one is needed, that waits for the control arguments of an island."""
    if not island.operands:
        return []
    gate = new_island([new_no_op((), island)], [], island)
    gate.set_operands(island.operands)
    island.set_operands([])
    return [gate]


def forward_yields(islands: Sequence[Operation]) -> None:
    """Lets the users of islands, which are given in order, take what those yield directly."""
    yielded: dict[Value, Value] = {}
    for island in islands:
        end = island.body.terminator
        for result, value in zip(island.results, end.operands, strict=True):
            yielded[result] = yielded.get(value, value)
        end.set_operands([])
    replace_values(yielded)


def split_islands(graph: Block, islands: Sequence[Operation], rewriter: Rewriter) -> None:
    """Makes a node of each op in these islands, in order, and adds no edge between them.

    The control edges between islands stay. Those to the fetch go, like the order within an island:
    tf-executor-update-control-dependencies restores both.
    """
    for island in islands:
        fill_if_empty(island)
    islands = [island for island in islands if wrapped_op(island) is None]
    if not islands:
        return
    contents: dict[Operation, list[Operation]] = {}
    for island in islands:
        gate, ops = token_gate(island), island.body.ops[:-1]
        controls = [*island.controls, *gate]
        if controls:
            for op in ops:
                op.controls = controls
        contents[island] = [*gate, *ops]
    forward_yields(islands)
    fetch = graph.terminator
    fetch.controls = [node for node in fetch.controls if node not in contents]
    replace_nodes(graph, contents, rewriter)
    wrap_inner_graphs(graph, rewriter)


def wrap_inner_graphs(graph: Block, rewriter: Rewriter) -> None:
    """A graph is the one op that cannot be a node without an explicit island."""
    inner = [node for node in graph.ops_with_regions if node.kind == executor.GRAPH]
    wrap_each(inner, executor.ISLAND, rewriter)
