from dataclasses import dataclass

from partitioner.ir import Function, Module
from partitioner.passes.base import Context, Pass
from partitioner.passes.control_flow.liveness import remove_unneeded


@dataclass(frozen=True)
class RemoveDeadFunctions(Pass):
    """Removes the private functions that no public function or entry point reaches.

    Any attribute that names a function counts as a use of it.
    """

    name = "symbol-dce"

    def run(self, module: Module, context: Context) -> None:
        functions = [op for op in module.body.ops if isinstance(op, Function)]
        for function in remove_unneeded(module, functions):
            context.decide(function, "removed", "it is private, and nothing that runs names it")
