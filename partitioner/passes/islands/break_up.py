"""tf-executor-break-up-islands"""

from dataclasses import dataclass

from partitioner.analysis.effects import EffectAnalysis
from partitioner.dialects import executor, tf
from partitioner.ir import Block, Builder, Module, Operation, Value
from partitioner.ir.rewrite import inputs_of
from partitioner.ops import traits
from partitioner.passes.base import Context, Pass
from partitioner.passes.islands.sequencing import Sequencer
from partitioner.rewrite import graphs
from partitioner.rewrite.rewriter import Rewriter

_MOST_PASSED_THROUGH = 8


@dataclass(frozen=True)
class BreakUpIslands(Pass):
    """Makes a node of each op in an island, with the control edges that its effects need.

    Each function must be one graph. The first ops of an island wait for all that the island
    waited for, and whatever used the island waits for its last ops, through a NoOp if there are
    several. The fetch waits for each stateful If, Case and While, which TensorFlow may inline.
    """

    name = "tf-executor-break-up-islands"

    def run(self, module: Module, context: Context) -> None:
        bodies = [graphs.only_graph(function) for function in module.functions]
        analysis = EffectAnalysis(module)
        # The analysis looks through islands, so all must be planned before any is taken apart.
        plans = [(graph, _plan(graph, analysis)) for graph in bodies]
        for graph, pieces in plans:
            if pieces:
                _apply(graph, pieces, context.rewriter)
                graphs.wrap_inner_graphs(graph, context.rewriter)


def _plan(graph: Block, analysis: EffectAnalysis) -> dict[Operation, list[Operation]]:
    """The nodes that replace each island. The last one follows all the others."""
    pieces = {}
    for island in graph.ops:
        if island.kind == executor.ISLAND:
            graphs.fill_if_empty(island)
            if graphs.wrapped_op(island) is None:
                pieces[island] = _pieces(island, analysis)
    return pieces


def _pieces(island: Operation, analysis: EffectAnalysis) -> list[Operation]:
    entry, awaited = _entry(island)
    sequence = Sequencer(analysis, island)
    for op in island.body.ops[:-1]:
        sequence.add(op)
    ends: dict[Operation, None] = {}
    for op in sequence.nodes:
        defining_ops = [each.op for each in op.operands if each.op and each.op.block is island.body]
        for each in (*op.controls, *[each for each in defining_ops if not _may_be_inlined(each)]):
            ends.pop(each, None)
        if not (defining_ops or op.controls):
            op.controls = awaited
        ends[op] = None
    if len(ends) > 1:
        sequence.join(list(ends))
    return entry + sequence.nodes


def _entry(island: Operation) -> tuple[list[Operation], list[Operation]]:
    """New nodes that go before the island's ops, and what the first of those ops wait for."""
    entry = graphs.token_gate(island)
    awaited = [*island.controls, *entry]
    for value in island.body.terminator.operands:
        if value.op is None or value.op.block is not island.block:
            continue
        if graphs.is_island(value.op):
            awaited.append(value.op)
        else:  # Waiting for a Switch is not the same as waiting for one of its outputs.
            entry.append(Builder.at_end(Block(), island).create(tf.IDENTITY, [value], [value.type]))
            awaited.append(entry[-1])
    if len(awaited) > 1:
        entry.append(graphs.new_no_op(list(dict.fromkeys(awaited)), island))
        return entry, entry[-1:]
    return entry, awaited


def _may_be_inlined(op: Operation) -> bool:
    """Whether the op's outputs can be ready before its effects are done."""
    is_control_flow = op.kind in traits.CALLER and op.kind not in traits.CALL
    promises = op.kind in traits.STATELESS_CALLER or op.attrs.flag("is_stateless")
    return is_control_flow and not promises


def _apply(graph: Block, pieces: dict[Operation, list[Operation]], rewriter: Rewriter) -> None:
    follows: dict[Value, list[Operation]] = {}
    for island, new in pieces.items():
        for result, value in zip(island.results, island.body.terminator.operands, strict=True):
            # The last end follows the earlier ones, so a long chain of them can be cut short.
            follows[result] = [*follows.get(value, [])[-_MOST_PASSED_THROUGH:], new[-1]]
    graphs.replace_nodes(graph, pieces, rewriter, last_only=True)
    added = {
        node: [end for value in inputs_of(node) for end in follows.get(value, ())]
        for node in graph.ops
    }
    added[graph.terminator] += [op for new in pieces.values() for op in new if _may_be_inlined(op)]
    graphs.forward_yields(list(pieces))
    for node, ends in added.items():
        if ends:
            # TensorFlow sees the data inputs of its own kinds of node only.
            known = set() if graphs.is_island(node) else {value.op for value in node.operands}
            more = [end for end in ends if end not in known]
            node.controls = list(dict.fromkeys([*node.controls, *more]))
