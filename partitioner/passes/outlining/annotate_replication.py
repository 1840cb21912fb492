from dataclasses import dataclass

from partitioner.analysis.aliases import ANY, Variable, is_composite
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

    def run(self, module: Module, context: Context) -> None:
        editor, analysis = FunctionEditor(module, context.rewriter), EffectAnalysis(module)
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
        self._first_write: dict[Variable, Operation] | None = None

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
        writers = self._writers(read)
        place = self._body.ancestor_of(read)
        assert place is not None
        return all(is_mirrored and place.is_before(each) for each in writers)

    def _writers(self, read: Operation) -> list[Operation]:
        """For each variable that may be read, the first op of the body that may write it."""
        if self._first_write is None:
            self._first_write = {}
            for op in self._body.ops[::-1]:
                self._first_write.update(dict.fromkeys(self._analysis.of(op).writes, op))
        reads = self._analysis.of(read).reads
        candidates = self._first_write if ANY in reads else [ANY, *reads]
        return [self._first_write[each] for each in candidates if each in self._first_write]
