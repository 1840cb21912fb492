"""Moves the ops that give every replica the same result out of one replicate."""

import itertools
from collections.abc import Sequence
from typing import Final

from partitioner.analysis.access_index import AccessIndex
from partitioner.analysis.aliases import is_composite
from partitioner.analysis.effects import PURE, EffectAnalysis
from partitioner.dialects import device, tf
from partitioner.ir import Builder, Operation, Value
from partitioner.ir.rewrite import inputs_of
from partitioner.ir.types import shapes_agree
from partitioner.ops import Effect, effect_of
from partitioner.passes.base import Context

_NEVER: Final = frozenset(
    {device.CLUSTER, device.CLUSTER_FUNC, device.REPLICATE, device.PARALLEL_EXECUTE}
)
_WHY_IT_VARIES: Final = {
    Effect.NONDETERMINISTIC: "draws anew for each replica",
    Effect.PER_REPLICA: "gives each replica a result of its own",
    Effect.ALLOCATE: "makes a new resource for each replica",
    Effect.UNREGISTERED: "is not a known op, and is not marked `is_stateless`",
}


class Hoister:
    def __init__(
        self, replicate: device.Replicate, analysis: EffectAnalysis, context: Context
    ) -> None:
        self.replicate, self.body = replicate, replicate.op.body
        self.analysis, self.context = analysis, context
        self.writes: AccessIndex | None = None

    def run(self) -> None:
        self.body.number()
        for shape in self._shapes(self.body.ops):
            self._generalize(shape)
        for op in self.body.ops[:-1]:
            obstacle = self._obstacle(op)
            if not obstacle:
                reason = "it gives every replica the same result"
                self.context.rewriter.move_before(op, self.replicate.op, "hoisted", reason)
            elif op.kind not in _NEVER and op.kind != tf.ASSIGN:
                self.context.decide(op, "kept", obstacle)

    def _shapes(self, ops: Sequence[Operation]) -> list[Operation]:
        """The Shape ops that run on the host, once for each replica."""
        found = []
        for op in ops:
            if op.kind not in _NEVER and not self.replicate.is_on_virtual_device(op):
                found += [op] if op.kind == tf.SHAPE else []
                found += self._shapes(op.body.ops) if op.kind == device.LAUNCH else []
        return found

    def _generalize(self, shape: Operation) -> None:
        """Makes Shape independent of the replica, where the result stays the same."""
        value = shape.operands[0]
        if first := self._first_replica(value):
            shape.set_operand(0, first)
        elif value.op is not None and value.op.kind == tf.READ:
            read = self.body.ancestor_of(value.op)
            first = self._first_replica(value.op.operands[0])
            writer = self._writer(value.op)
            if read is None or first is None:
                return
            # Another replica's write can come first too, unless each has its own variable.
            if writer and (writer.order <= read.order or not self._is_own(value.op.operands[0])):
                return
            builder = Builder.before(self.replicate.op, shape)
            hoisted = builder.create(
                "tf.VariableShape", [first], [shape.result.type], name=shape.name
            )
            reason = "the replicas of a variable have one shape"
            self.context.rewriter.replace(shape, hoisted.results, reason, "hoisted")

    def _first_replica(self, value: Value) -> Value | None:
        """Replica 0's operand for an argument, unless the types show that shapes differ."""
        if value.op is not None or value.block is not self.body:
            return None
        operands = self.replicate.operands_for(value)
        types = list({each.type: None for each in operands})
        shapes = [(t.subtypes[0] if t.is_resource and t.subtypes else t).shape for t in types]
        agree = all(shapes_agree(a, b) for a, b in itertools.combinations(set(shapes), 2))
        return operands[0] if agree else None

    def _is_own(self, handle: Value) -> bool:
        """One packed handle counts as one variable even if it is mirrored, as in the check."""
        given, aliases = self.replicate.operands_for(handle), self.analysis.aliases
        if len(given) == 1:
            return all(
                isinstance(root, Value) and is_composite(root) for root in aliases.roots(given[0])
            )
        return not aliases.is_shared(handle)

    def _writer(self, op: Operation) -> Operation | None:
        """The first op of the body that may write a variable that `op` reads."""
        self.writes = self.writes or AccessIndex.of_writes(self.body.ops, self.analysis)
        return self.writes.first(self.analysis.of(op).reads, only_writes=True)

    def _why_inside(self, value: Value) -> str:
        if value.op is not None or value.index < self.replicate.replicated_count:
            return "which each replica has for itself"
        if value.type.is_resource:
            return "a packed handle, which gives each replica its own variable"
        return "a packed input of the replicate"

    def _obstacle(self, op: Operation) -> str:
        """Why the op must stay, or ""."""
        if op.kind in _NEVER:
            return "it runs once for each replica"
        for each in op.walk():
            if self.replicate.is_on_virtual_device(each):
                return "it runs on a device of each replica"
            if each.kind in _NEVER:
                return f"it holds {each.label}, which runs once for each replica"
        for value in inputs_of(op):
            if value.block is self.body:
                return f"it uses {value.label}, {self._why_inside(value)}"
        effects = self.analysis.of(op)
        if effects is PURE:
            return ""
        if effects.varies or effects.writes:
            why = _WHY_IT_VARIES.get(effect_of(op.kind), "has an effect for each replica")
            return f"{op.kind.removeprefix('tf.')} {why}"
        writer = self._writer(op)
        return f"{writer.label} may write the variable that it reads" if writer else ""
