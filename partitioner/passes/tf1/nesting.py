"""Graphs inside regions, and the values and edges that cross their bounds."""

from collections.abc import Mapping, Sequence

from partitioner.dialects import executor, tf
from partitioner.ir import Attr, Block, Builder, Operation, Value
from partitioner.ir.attributes import Shape
from partitioner.ir.rewrite import clone, inputs_of
from partitioner.ir.topological import predecessors
from partitioner.ir.types import dereferenced
from partitioner.ops import traits

FAKE_PARAM = "tf.FakeParam"
_PLACEMENT = (tf.DEVICE, tf.LEGACY_CLUSTER_TAG, tf.CLUSTER_TAG, tf.DEVICE_TYPE_TAG, tf.OUTSIDE_TAG)


def new_graph(nodes: Sequence[Operation], fetched: Sequence[Value]) -> Operation:
    """A detached graph. Its nodes are taken as `Block.set_ops` takes them."""
    graph = Operation(executor.GRAPH, [], [each.type for each in fetched])
    graph.add_region().set_ops([*nodes, Operation(executor.FETCH, list(fetched))])
    return graph


def add_region(holder: Operation, nodes: Sequence[Operation], yielded: Sequence[Value]) -> Block:
    """Gives a branch or a loop a region that is one graph, and returns the graph's body."""
    graph = new_graph(nodes, yielded)
    holder.add_region().set_ops([graph, Operation(tf.YIELD, list(graph.results))])
    return graph.body


def holder_of(graph: Block) -> Operation:
    assert graph.parent is not None and graph.parent.parent is not None
    return graph.parent.parent


def await_leaves(graph: Block) -> None:
    """Makes the fetch wait for each node that nothing else follows."""
    followed = {each for node in graph.ops for each in predecessors(node)}
    fetch = graph.terminator
    fetch.controls = [*fetch.controls, *[op for op in graph.ops[:-1] if op not in followed]]


def refit(graph: Block) -> None:
    """Gives a graph the types of what it fetches."""
    assert graph.parent is not None
    for result, value in zip(graph.parent.results, graph.terminator.operands, strict=True):
        result.type = value.type


class Crossings:
    """Legalizes the edges between the nodes of `top` and of the graphs that were made in it."""

    def __init__(self, top: Block, inner: Sequence[Block]) -> None:
        self._top = top
        self._inner = dict.fromkeys(inner)
        self._exported: dict[Value, Value] = {}
        self._copies: dict[tuple[Value, Block], Value] = {}
        self.fakes: list[tuple[Operation, Value]] = []
        """Each FakeParam, and the value of another branch that it stands in for."""

    def _chain(self, node: Operation) -> list[Operation]:
        """The node's holders, outermost first, and the node."""
        chain = [node]
        while chain[-1].block in self._inner:
            chain.append(holder_of(chain[-1].block))
        return chain[::-1]

    def order(self, waits: Mapping[Operation, Sequence[Operation]]) -> None:
        """Puts each edge between the two nodes of one graph that are, or hold, its ends."""
        edges: dict[Operation, dict[Operation, None]] = {}
        for node, awaited in waits.items():
            own = self._chain(node)
            node.controls = ()
            for each in awaited:
                for source, target in zip(self._chain(each), own, strict=False):
                    if source is not target:
                        if source.block is target.block:
                            edges.setdefault(target, {})[source] = None
                        break
        for node, sources in edges.items():
            node.controls = list(sources)

    def export_values(self) -> None:
        """A gradient's branch uses values of the forward branch, which its If must return."""
        for graph in self._inner:
            for node in graph.ops:
                visible = {each.block for each in self._chain(node)}
                for user in [node] if node.kind in tf.REGION_OPS else node.walk():
                    given = [self._reach(each, graph, visible) for each in user.operands]
                    if given != user.operands:
                        user.set_operands(given)

    def _reach(self, value: Value, graph: Block, visible: set[Block]) -> Value:
        while value.op and value.op.block in self._inner and value.op.block not in visible:
            if value.op.kind in traits.CONSTANT:  # A copy is still a constant to XLA.
                if (value, graph) not in self._copies:
                    graph.insert(copy := clone(value.op, {}), graph.first)
                    self._copies[value, graph] = copy.result
                return self._copies[value, graph]
            if value not in self._exported:
                self._exported[value] = self._export(value)
            value = self._exported[value]
        return value

    def _export(self, value: Value) -> Value:
        holder = holder_of(value.block)
        for region in holder.regions:
            graph, given = region.ops[0], value
            if graph.body is not value.block:
                attrs = {**placement(holder), "shape": Shape(value.type.shape)}
                builder = Builder.before(graph.body.terminator, value.op)
                fake = builder.create(FAKE_PARAM, (), [value.type], attrs)
                self.fakes.append((fake, value))
                given = fake.result
            graph.body.terminator.add_operand(given)
            region.terminator.add_operand(graph.add_result(value.type))
        return holder.add_result(value.type)

    def read_references(self, holders: Sequence[Operation]) -> None:
        """Reads each reference variable that a construct uses just before the construct starts."""
        for holder in holders:
            reads: dict[Value, Value] = {}
            for value in inputs_of(holder) if holder.block is self._top else ():
                if value.type.is_ref and value not in reads:
                    type = dereferenced(value.type)
                    builder = Builder.before(holder)
                    read = builder.create(tf.IDENTITY, [value], [type], placement(holder))
                    read.controls = list(dict.fromkeys(predecessors(holder)))
                    reads[value] = read.result
            for op in holder.walk() if reads else ():
                op.set_operands([reads.get(each, each) for each in op.operands])


def placement(op: Operation) -> dict[str, Attr]:
    """The attributes that say where the op runs."""
    return {key: op.attrs[key] for key in _PLACEMENT if key in op.attrs}
