"""Encloses what has no structured form in graphs of its own, which other passes move as one op."""

from collections.abc import Hashable

from partitioner.diagnostics import GraphError, quote
from partitioner.dialects import executor, tf
from partitioner.ir import Operation, attrs_of
from partitioner.ir.rewrite import escaping_values, replace_values
from partitioner.ir.topological import predecessors, sort_graph
from partitioner.passes.tf1 import nesting
from partitioner.passes.tf1.cycles import strong_components
from partitioner.passes.tf1.plan import Plan
from partitioner.rewrite.graphs import new_island
from partitioner.rewrite.rewriter import Rewriter


def enclose_leftovers(plan: Plan, rewriter: Rewriter) -> None:
    """Each part also takes the nodes that both follow and precede it."""
    graph = plan.scopes.graph
    vertices: dict[Operation, Hashable] = {
        node: plan.construct(node) if plan.is_left(node) else node for node in graph.ops
    }
    edges = [(vertices[each], vertices[node]) for node in graph.ops for each in predecessors(node)]
    leaders: dict[Hashable, Hashable] = {each: each for each in plan.problems}
    for component in strong_components(edges):
        leader = next(each for each in component if each in plan.problems)
        leaders.update(dict.fromkeys(component, leader))
    parts: dict[Hashable, list[Operation]] = {}
    for node, vertex in vertices.items():
        if vertex in leaders:
            parts.setdefault(leaders[vertex], []).append(node)
    for leader, nodes in parts.items():
        _refuse_in_cluster(plan, plan.problems[leader], nodes)
    islands: dict[Operation, Operation] = {}
    for leader, nodes in parts.items():
        culprit = plan.problems[leader]
        for node in nodes:
            rewriter.decide(node, "kept", plan.scopes.problems[culprit])
        islands.update(dict.fromkeys(nodes, _enclose(nodes, culprit)))
    graph.set_ops(list(dict.fromkeys([islands.get(node, node) for node in vertices])))
    for node in graph.ops:
        if node.controls:
            node.controls = list(dict.fromkeys([islands.get(x, x) for x in node.controls]))
    fetch = graph.terminator
    sort_graph(graph)
    graph.insert(fetch)


def _enclose(nodes: list[Operation], culprit: Operation) -> Operation:
    inside = set(nodes)
    results = escaping_values(nodes, inside)
    awaited = [each for node in nodes for each in node.controls if each not in inside]
    for node in nodes:
        node.controls = [each for each in node.controls if each in inside]
    graph = nesting.new_graph(nodes, results)
    graph.attrs = attrs_of({executor.UNSTRUCTURED: True})
    graph.derive_from(culprit)
    nesting.await_leaves(graph.body)
    fetch = graph.body.terminator
    fetch.controls = [each for each in fetch.controls if each.kind != executor.SINK]
    island = new_island([graph], graph.results, culprit)
    island.controls = awaited
    own = set(graph.walk())
    replace_values(dict(zip(results, island.results, strict=True)), lambda user: user not in own)
    return island


def _refuse_in_cluster(plan: Plan, culprit: Operation, nodes: list[Operation]) -> None:
    tagged = next((op for node in nodes for op in node.walk() if tf.is_tagged(op.attrs)), None)
    if tagged is None:
        return
    frame = plan.scopes.of[culprit].frame.name
    entered = (node.attrs.string("frame_name") for node in nodes if node.kind == executor.ENTER)
    frame = frame or next(entered, "")
    what = f"The loop {quote(frame)}" if frame else "A conditional"
    raise GraphError(
        "v1-control-flow",
        f"{what} in TF1's control flow has no structured form, which the cluster of"
        f" {tagged.label} needs: {plan.scopes.problems[culprit]}.",
        "Build it with tf.cond or tf.while_loop, and with resource variables.",
        culprit,
        tagged,
    )
