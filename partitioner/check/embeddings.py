"""The two rewrites of embedding ops: their forms for XLA, and the mode of a named enqueue."""

from typing import Final

from partitioner.check.semantics import SemanticsTable
from partitioner.dialects import tf
from partitioner.ir import Module, Operation, Value
from partitioner.ir.attributes import Dense
from partitioner.ir.literals import dense
from partitioner.ir.types import STRING, tensor_type
from partitioner.ops import traits

DEDUPLICATION: Final = "tf.XlaRecvTPUEmbeddingDeduplicationData"
PLAIN_FORMS: Final = {
    "tf.XlaRecvTPUEmbeddingActivations": "tf.RecvTPUEmbeddingActivations",
    "tf.XlaSendTPUEmbeddingGradients": tf.SEND_GRADIENTS,
}
"""With the batch's deduplication data as its last operand, each is its plain form."""
REWRITTEN: Final = frozenset({DEDUPLICATION, *PLAIN_FORMS, *PLAIN_FORMS.values()})


class Modes:
    """An enqueue trains if its function sends gradients under its name, and else infers."""

    def __init__(self, module: Module) -> None:
        self._wanted: list[tuple[Operation, Value, Dense]] = []
        for function in module.functions:
            sent = {
                op.attrs.get(tf.EMBEDDING_LAYER) for op in function.body.find(tf.SEND_GRADIENTS)
            }
            for op in function.body.find(*traits.ENQUEUES_EMBEDDING):
                if op.operands and tf.EMBEDDING_LAYER in op.attrs:
                    mode = b"train" if op.attrs[tf.EMBEDDING_LAYER] in sent else b"inference"
                    self._wanted.append((op, op.operands[-1], dense(mode, tensor_type(STRING, ()))))

    def learn(self, table: SemanticsTable) -> list[tuple[str, Operation]]:
        """Allows the modes that have since been set rightly, and returns the others."""
        faults = []
        for op, old, mode in self._wanted:
            source = op.operands[-1].op
            if source is not None and source.attrs.get("value") == mode:
                table.modes.setdefault(table.of(op).label, {})[table.constant(mode)] = None
            elif op.operands[-1] is not old:
                faults.append((f"{op.label} has the wrong mode.", op))
        return faults
