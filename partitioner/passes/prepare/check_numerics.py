from dataclasses import dataclass

from partitioner.ir import Module
from partitioner.passes.base import Context, Pass
from partitioner.passes.prepare.identities import remove_identities


@dataclass(frozen=True)
class RemoveCheckNumerics(Pass):
    """Removes CheckNumerics, so that NaN and infinity no longer stop a step.

    This changes what the graph does, so no pipeline has it. Where `remove-stop-gradient` would
    leave an Identity, so does this pass.
    """

    name = "remove-check-numerics"

    def run(self, module: Module, context: Context) -> None:
        for kind in ("tf.CheckNumerics", "tf.CheckNumericsV2"):
            remove_identities(module, context, kind, "the pipeline asks for no numeric checks")
