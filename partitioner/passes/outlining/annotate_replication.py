from dataclasses import dataclass

from partitioner.analysis.access_index import AccessIndex
from partitioner.analysis.aliases import is_composite
from partitioner.analysis.effects import EffectAnalysis
from partitioner.dialects import device, tf
from partitioner.ir import Module, Operation, Value
from partitioner.ir.attributes import as_integer
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.functions import FunctionEditor

SAME_DATA = "mhlo.is_same_data_across_replicas"


@dataclass(frozen=True)
class AnnotateReplication(Pass):
    """Marks the parameters of an outlined cluster that are the same on all replicas.

    They get `mhlo.is_same_data_across_replicas`: values from outside the replicate, mirrored
    variables, and reads of either, through any Identity.

    A read of a shared variable is not marked if the replicate may write it, because one replica
    may read what another wrote; so run this after writes are sunk. A read of a mirrored variable is
    not marked if a write may come first. A handle on a composite device is each replica's own.
    """

    name = "tf-annotate-parameter-replication"
    anchors = (device.CLUSTER_FUNC,)

    def run(self, module: Module, context: Context) -> None:
        editor, analysis = (
            FunctionEditor(module, context.rewriter),
            context.analysis(EffectAnalysis, module),
        )
        replicas: dict[Operation, _Replicas] = {}
        for call in module.body.find(device.CLUSTER_FUNC):
            replicate = call.enclosing(device.REPLICATE)
            if replicate is None:
                continue
            if replicate not in replicas:
                replicas[replicate] = _Replicas(replicate, analysis)
            same = {i for i, each in enumerate(call.operands) if replicas[replicate].agree_on(each)}
            if same:
                for arg in editor.own_callee(call).args:
                    if arg.index in same:
                        arg.attrs = arg.attrs.updated({SAME_DATA: True})


class _Replicas:
    def __init__(self, replicate: Operation, analysis: EffectAnalysis) -> None:
        self._body, self._analysis = replicate.body, analysis
        self._mirrored = set(map(as_integer, replicate.attrs.array("_mirrored_variable_indices")))
        self._accesses: AccessIndex | None = None

    def agree_on(self, value: Value) -> bool:
        read = None
        while value.op is not None and self._body.defines(value):
            if value.op.kind == tf.READ and read is None:
                read = value.op
            elif value.op.kind != tf.IDENTITY:
                return False
            value = value.op.operands[0]
        is_mirrored = value.block is self._body and value.index in self._mirrored
        if not is_mirrored and (
            self._body.defines(value) or is_composite(tf.strip_identities(value))
        ):
            return False
        if read is None:
            return True
        self._accesses = self._accesses or AccessIndex.of_writes(self._body.ops, self._analysis)
        writer = self._accesses.first(self._analysis.of(read).reads, only_writes=True)
        place = self._body.ancestor_of(read)
        assert place is not None
        return writer is None or (is_mirrored and place.is_before(writer))
