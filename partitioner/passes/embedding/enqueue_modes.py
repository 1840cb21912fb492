"""tf-tpu-update-embedding-enqueue-op-inputs"""

from dataclasses import dataclass, field

from partitioner.analysis.call_graph import CallGraph
from partitioner.diagnostics import GraphError, count, quote
from partitioner.dialects import executor, tf
from partitioner.ir import Builder, Function, Module, Operation
from partitioner.ir.literals import dense
from partitioner.ir.types import STRING, tensor_type
from partitioner.ops import traits
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.placing import placement

_MODE = tensor_type(STRING, ())


@dataclass
class _Layer:
    enqueues: list[Operation] = field(default_factory=list)
    receives: list[Operation] = field(default_factory=list)
    sends: list[Operation] = field(default_factory=list)

    def add(self, op: Operation) -> None:
        if op.kind in traits.ENQUEUES_EMBEDDING:
            self.enqueues.append(op)
        else:
            (self.sends if op.kind == tf.SEND_GRADIENTS else self.receives).append(op)

    @property
    def ops(self) -> list[Operation]:
        return [*self.enqueues, *self.receives, *self.sends]


@dataclass(frozen=True)
class UpdateEnqueueModes(Pass):
    """Tells each named embedding enqueue whether gradients will follow its batch.

    The ops of one lookup share a name in `_tpu_embedding_layer`. The enqueue's mode becomes `train`
    if its function sends gradients under that name, and else `inference`. The name is removed.

    A name needs one enqueue and one receive, and at most one send. With `keep-unmatched`, the ops
    of any other name stay as they are, as when the host enqueues for each core under one name.
    """

    name = "tf-tpu-update-embedding-enqueue-op-inputs"
    anchors = traits.EMBEDDING_STEP
    preserves = (CallGraph,)

    keep_unmatched: bool = False

    def run(self, module: Module, context: Context) -> None:
        for function in module.functions:
            layers = _layers(function)
            has_enqueue = any(each.enqueues for each in layers.values())
            for name, layer in layers.items():
                problem = _mismatch(name, layer, has_enqueue)
                if problem and not self.keep_unmatched:
                    fix = "Give the enqueue, the dequeue and the gradients of each lookup one name."
                    message = f"The mode of an embedding lookup is unclear: {problem}."
                    raise GraphError("unmatched-embedding-op", message, fix, *layer.ops)
                for op in layer.enqueues:
                    if problem:
                        context.decide(op, "kept", problem)
                    else:
                        _set_mode(op, layer.sends, context)
                for op in () if problem else layer.ops:
                    op.attrs = op.attrs.without(tf.EMBEDDING_LAYER)


def _layers(function: Function) -> dict[str, _Layer]:
    layers: dict[str, _Layer] = {}
    for op in function.body.find(*traits.EMBEDDING_STEP):
        if isinstance(name := op.attrs.get(tf.EMBEDDING_LAYER), str):
            layers.setdefault(name, _Layer()).add(op)
    return layers


def _mismatch(name: str, layer: _Layer, has_enqueue: bool) -> str:
    """A function with no named enqueue has its batches enqueued elsewhere."""
    enqueues, receives, sends = len(layer.enqueues), len(layer.receives), len(layer.sends)
    if max(enqueues, receives, sends) == 1 and (enqueues == receives or not has_enqueue):
        return ""
    return (
        f"the name {quote(name)} has {count(enqueues, 'enqueue')}, {count(receives, 'receive')}"
        f" and {count(sends, 'send')} in one function"
    )


def _set_mode(enqueue: Operation, sends: list[Operation], context: Context) -> None:
    value = dense(b"train" if sends else b"inference", _MODE)
    attrs = placement(enqueue.attrs).updated({"value": value})
    mode = Builder.before(enqueue).value(tf.CONST, (), _MODE, attrs)
    if executor.is_graph(enqueue.block) and mode.op and (old := enqueue.operands[-1].op):
        mode.op.controls = [old] if old.block is enqueue.block else ()
    enqueue.set_operand(len(enqueue.operands) - 1, mode)
    reason = f"{sends[0].label} sends its gradients" if sends else "no op sends its gradients"
    context.decide(enqueue, "rewritten", reason)
