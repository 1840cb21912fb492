"""tf-rewrite-tpu-embedding-ops"""

from dataclasses import dataclass

from partitioner.diagnostics import GraphError, quote
from partitioner.dialects import executor
from partitioner.ir import Block, Builder, Module, Operation
from partitioner.ir.attributes import Opaque
from partitioner.ir.types import handle_type, tensor_type
from partitioner.passes.base import Context, Pass

XLA_FORMS = {
    "tf.RecvTPUEmbeddingActivations": "tf.XlaRecvTPUEmbeddingActivations",
    "tf.SendTPUEmbeddingGradients": "tf.XlaSendTPUEmbeddingGradients",
}
_DEDUPLICATION = "tf.XlaRecvTPUEmbeddingDeduplicationData"
_SEGMENTS = "operandSegmentSizes"


@dataclass(frozen=True)
class RewriteEmbeddings(Pass):
    """Replaces the ops that receive embeddings and send their gradients by those that XLA compiles.

    Both then take the batch's deduplication data, which a new op receives at the start of their
    block. So a block may have only one of each. The nodes of a `tf_executor.graph` are left alone.
    """

    name = "tf-rewrite-tpu-embedding-ops"
    anchors = tuple(XLA_FORMS)

    def run(self, module: Module, context: Context) -> None:
        blocks: dict[Block, dict[str, Operation]] = {}
        for op in module.body.find(*XLA_FORMS):
            if not executor.is_graph(op.block):
                first = blocks.setdefault(op.block, {}).setdefault(op.kind, op)
                if first is not op:
                    message = f"{first.label} and {op.label} are both {quote(op.kind)} in one step."
                    fix = "Receive all tables with one op, and send all gradients with one."
                    raise GraphError("repeated-embedding-op", message, fix, op, first)
        for block, by_kind in blocks.items():
            source = next(iter(by_kind.values()))
            data = Builder(block, block.first, source).value(
                _DEDUPLICATION,
                [],
                tensor_type(handle_type("variant"), ()),
                {"config": source.attrs.get("config", "")},
            )
            for kind, op in by_kind.items():
                context.decide(op, "rewritten", "XLA compiles only its form with deduplication")
                op.set_kind(XLA_FORMS[kind])
                op.add_operand(data)
                if isinstance(sizes := op.attrs.get(_SEGMENTS), Opaque):
                    longer = Opaque(f"{sizes.text.removesuffix('>')}, 1>")
                    op.attrs = op.attrs.updated({_SEGMENTS: longer})
