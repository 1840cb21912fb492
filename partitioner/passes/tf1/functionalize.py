from dataclasses import dataclass

from partitioner.analysis.effects import EffectAnalysis
from partitioner.dialects import executor, tf
from partitioner.inference.solver import infer_shapes
from partitioner.ir import Module, Operation, Value
from partitioner.ir.attributes import Shape
from partitioner.passes.base import Context, Pass
from partitioner.passes.shapes.given_shapes import given_shapes
from partitioner.passes.tf1.leftovers import enclose_leftovers
from partitioner.passes.tf1.nesting import refit
from partitioner.passes.tf1.plan import Plan
from partitioner.passes.tf1.scopes import DEEPEST
from partitioner.passes.tf1.structure import Structurer


@dataclass(frozen=True)
class FunctionalizeControlFlow(Pass):
    """Turns TF1's Switch, Merge, Enter, Exit and their kin into branches and loops.

    A frame becomes a WhileRegion, and a conditional an IfRegion or a CaseRegion. Each region is a
    graph, so only edges order its nodes. A Merge or an Exit stays, under its name, as an Identity.

    What has no such form is enclosed as it is in a graph of its own, unless a cluster needs it:
    that is an error. [TF1's control flow](tf1.md) has the rules.
    """

    name = "functionalize-control-flow"
    anchors = executor.V1_CONTROL_FLOW

    def run(self, module: Module, context: Context) -> None:
        effects = EffectAnalysis(module)
        plans = [
            Plan(graph.body, effects)
            for graph in module.body.find(executor.GRAPH)[::-1]
            if not executor.is_unstructured(graph)
            if any(node.kind in executor.V1_CONTROL_FLOW for node in graph.body.ops)
        ]
        fakes = []
        for plan in plans:
            fakes += Structurer(plan, context.rewriter).run()
            if plan.problems:
                enclose_leftovers(plan, context.rewriter)
        _size_fakes([each for each in fakes if tf.is_tagged(each[0].attrs)], module, context)


def _size_fakes(fakes: list[tuple[Operation, Value]], module: Module, context: Context) -> None:
    """XLA needs all branches to return one shape. A FakeParam's shape may reveal another's."""
    for _ in range(DEEPEST):
        fakes = [(fake, value) for fake, value in fakes if not fake.result.type.is_static]
        if fakes:
            infer_shapes(module, given_shapes(module, context.options.shapes))
        sized = [(fake, value) for fake, value in fakes if value.type is not fake.result.type]
        if not sized:
            return
        for fake, value in sized:
            fake.attrs = fake.attrs.updated({"shape": Shape(value.type.shape)})
            fake.result.type = value.type
            refit(fake.block)
