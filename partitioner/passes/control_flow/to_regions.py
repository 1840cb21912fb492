from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.dialects import tf
from partitioner.ir import Module
from partitioner.ops import calls
from partitioner.passes.base import Context, Pass
from partitioner.rewrite import forms


@dataclass(frozen=True)
class ControlFlowToRegions(Pass):
    """Turns If, Case and While into IfRegion, CaseRegion and WhileRegion.

    Each region calls the function that the op named, with a Cast where a type differs, and a
    ToBool where a condition is not a scalar boolean. The op keeps its device and the attributes
    that start with `_`.

    With `allow-passthrough-args`, a loop's condition also yields its arguments, and a
    GeneratorDataset becomes a GeneratorDatasetRegion.
    """

    name = "tf-functional-control-flow-to-regions"
    anchors = forms.FUNCTIONAL | {forms.GENERATOR}

    allow_passthrough_args: bool = False

    def run(self, module: Module, context: Context) -> None:
        generators = [forms.GENERATOR] if self.allow_passthrough_args else []
        ops = [op for f in module.functions for op in f.body.find(*forms.FUNCTIONAL, *generators)]
        graph = context.analysis(CallGraph, module)
        for op in ops:
            if op.kind == forms.GENERATOR:
                names = [op.attrs.symbol(key) for key in forms.GENERATOR_FUNCTIONS]
                forms.generator_to_regions(op, [graph.callee(op, name) for name in names])
                continue
            functions = [graph.callee(op, name) for name in calls.callees_of(op)]
            forms.to_regions(op, functions, casts=True)
            if self.allow_passthrough_args and op.kind == tf.WHILE_REGION:
                for arg in op.body.args:
                    op.body.terminator.add_operand(arg)
