"""tf-executor-update-control-dependencies"""

import re
from dataclasses import dataclass

from partitioner.analysis.dependences import Branches
from partitioner.analysis.effects import EffectAnalysis
from partitioner.diagnostics import GraphError, quote
from partitioner.dialects import executor
from partitioner.ir import Block, Function, Module, Operation
from partitioner.ir.attributes import Attr
from partitioner.ir.core import MAX_NESTING
from partitioner.ops import traits
from partitioner.passes.base import Context, Pass
from partitioner.passes.islands.sequencing import Sequencer
from partitioner.rewrite.graphs import (
    PARALLEL_IDS,
    fill_if_empty,
    is_island,
    only_graph,
    wrapped_op,
)

_BRANCH = re.compile(r"([pr]\d+):(\d+)", re.ASCII)


@dataclass(frozen=True)
class UpdateControlDependencies(Pass):
    """Replaces the control edges of a graph by those that keep its effects in their listed order.

    Each function must be one graph with one op in each island; an empty island gets a NoOp or an
    Identity. The fetch waits for every effect, and for each unused op that must run, such as
    CheckNumerics. Consecutive nodes whose `_parallel_execution_ids` name different branches of one
    group get no edges between them.

    Sends and receives follow only those with the same key, and collectives only collectives (or
    their ordering tokens) and unknown ops. A graph with TF1's control flow is left as it is: an
    edge there also decides whether a node runs.
    """

    name = "tf-executor-update-control-dependencies"

    def run(self, module: Module, context: Context) -> None:
        functions = [op for op in module.body.ops if isinstance(op, Function)]
        for function in functions:
            _require_single_ops(only_graph(function))
        analysis = EffectAnalysis(module)
        for graph in module.body.find(executor.GRAPH):
            if all(is_island(node) for node in graph.body.ops[:-1]):
                _update(graph.body, analysis)
            else:
                context.decide(graph, "kept", "its control edges steer TF1's control flow")


def _require_single_ops(graph: Block) -> None:
    for node in graph.ops:
        if node.kind == executor.ISLAND:
            fill_if_empty(node)
        if wrapped_op(node) is None:
            raise GraphError(
                "not-one-op",
                f"An island ({node.label}) does not hold exactly one op and yield its outputs.",
                "Run tf-executor-split-into-island-per-op first.",
                node,
            )


def _update(graph: Block, analysis: EffectAnalysis) -> None:
    fetch = graph.terminator
    sequence = Sequencer(analysis, fetch)
    parsed: dict[Attr | None, Branches] = {None: {}}
    required = []
    for node in graph.ops[:-1]:
        op = wrapped_op(node) or node
        ids = op.attrs.get(PARALLEL_IDS)
        if ids not in parsed:
            parsed[ids] = _branches(op)
        sequence.enter(parsed[ids])
        sequence.add(node)
        if op.kind in traits.MUST_RUN and not node.is_used:
            required.append(node)
    last = sequence.last_effects(fetch)
    if required:
        awaited = {each for node in sequence.nodes for each in node.controls}.union(last)
        last += [node for node in required if node not in awaited]
    fetch.controls = last
    graph.set_ops([*sequence.nodes, fetch])


def _branches(op: Operation) -> Branches:
    text = op.attrs.string(PARALLEL_IDS)
    parts = text.split(",")
    found = {match[1]: match[2] for part in parts if (match := _BRANCH.fullmatch(part))}
    if len(found) != len(parts) or len(parts) > MAX_NESTING:
        raise GraphError(
            "bad-parallel-ids",
            f"The `{PARALLEL_IDS}` of {op.label} cannot be read: {quote(text)}.",
            f"List at most {MAX_NESTING} groups, each once and with its branch: `r0:1,p2:0`.",
            op,
        )
    return found
