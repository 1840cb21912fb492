from dataclasses import dataclass

from partitioner.dialects import executor
from partitioner.ir import Block, Builder, Module, Operation, Value
from partitioner.ir.rewrite import replace_values
from partitioner.ir.topological import predecessors
from partitioner.passes.base import Context, Pass
from partitioner.passes.tf1.scopes import Scopes
from partitioner.rewrite import graphs


@dataclass(frozen=True)
class InlineUnstructured(Pass):
    """Puts the nodes that functionalize-control-flow has enclosed back into the graph around them.

    Its first nodes wait for what the enclosed graph waited for. What followed the graph waits for a
    ControlTrigger, which runs once the last nodes have run or are dead.
    """

    name = "inline-unstructured"
    anchors = executor.V1_CONTROL_FLOW

    def run(self, module: Module, context: Context) -> None:
        for outer in module.body.find(executor.GRAPH):
            contents = {
                island: _inline(inner, island)
                for island in outer.body.ops
                if (inner := graphs.wrapped_op(island)) and executor.is_unstructured(inner)
            }
            if contents:
                graphs.replace_nodes(outer.body, contents, context.rewriter, last_only=True)


def _inline(graph: Operation, island: Operation) -> list[Operation]:
    fetch, scopes = graph.body.terminator, Scopes(graph.body)
    nodes = graph.body.ops[:-1]
    last = list(dict.fromkeys(predecessors(fetch)))
    for node in nodes:
        # A Merge starts with any one of its inputs.
        is_first = not any(predecessors(node)) or (
            node.kind == executor.MERGE and any(x.op not in scopes.of for x in node.operands)
        )
        if is_first and node.kind != executor.SOURCE:
            node.controls = [*node.controls, *island.controls]
    trigger = Builder.at_end(Block(), graph).create(executor.CONTROL_TRIGGER)
    trigger.detach()
    # No edge may leave a frame, so only the step as a whole can wait for a node in one.
    trigger.controls = [each for each in last if scopes.of[each].frame is scopes.root]
    end = island.block.terminator
    end.controls = [*end.controls, *[x for x in last if scopes.of[x].frame is not scopes.root]]
    if island not in end.controls:
        end.controls = [*end.controls, island]
    results: dict[Value, Value] = dict(zip(island.results, fetch.operands, strict=True))
    fetch.set_operands([])
    replace_values(results)
    return [*nodes, trigger]
