from dataclasses import dataclass

from partitioner.dialects.entry_points import is_visible
from partitioner.ir import Module
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.functions import FunctionEditor


@dataclass(frozen=True)
class RemoveDeadFunctions(Pass):
    """Removes the private functions that no public function or entry point reaches.

    Any attribute that names a function counts as a use of it.
    """

    name = "symbol-dce"

    def run(self, module: Module, context: Context) -> None:
        editor = FunctionEditor(module, context.rewriter)
        hidden = [each for each in editor.functions.values() if not is_visible(each)]
        for function in editor.remove_dead(hidden):
            context.decide(function, "removed", "it is private, and nothing that runs names it")
