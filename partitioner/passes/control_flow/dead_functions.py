from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.ir import Module
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.functions import FunctionEditor


@dataclass(frozen=True)
class RemoveDeadFunctions(Pass):
    """Removes the private functions that no public function or entry point reaches.

    Any attribute that names a function counts as a use of it.
    """

    name = "symbol-dce"
    preserves = (CallGraph,)  # Unless the editor drops it.

    def run(self, module: Module, context: Context) -> None:
        editor = FunctionEditor(module, context.rewriter)
        for function in editor.remove_dead(editor.functions.values()):
            context.decide(function, "removed", "it is private, and nothing that runs names it")
