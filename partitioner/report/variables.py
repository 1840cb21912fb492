"""The variables that a cluster reads and writes, by itself or through ops lifted out of it."""

from partitioner.analysis.aliases import may_overlap
from partitioner.analysis.effects import EffectAnalysis, Effects
from partitioner.cost.boundary import PASSES_ON, source_of
from partitioner.dialects import device, tf
from partitioner.ir import Block, Operation, Value
from partitioner.ops import Effect, effect_of


class Accesses:
    """`read` and `written` hold handles. Of a replicated variable, that is replica 0's."""

    def __init__(self, effects: EffectAnalysis) -> None:
        self.read: dict[Value, None] = {}
        self.written: dict[Value, None] = {}
        self._analysis = effects
        self._effects: dict[Operation, Effects] = {}

    def add_input(self, outer: Value, inner: Value, body: Block) -> None:
        """`inner` is what the ops of `body` know the input as."""
        source = source_of(outer)
        if outer.type.is_resource:
            self._add_handle(source, inner, body)
        elif source.op is not None and source.op.kind == tf.READ:
            self.read[source_of(source.op.operands[0])] = None

    def _add_handle(self, variable: Value, inner: Value, body: Block) -> None:
        handles = [inner]
        for handle in handles:  # The list grows as it is read.
            for user in handle.users:
                if user.block is not body and body.ancestor_of(user) is None:
                    continue
                kind = user.kind
                if kind == tf.IDENTITY:
                    handles.append(user.results[0])
                    continue
                effect = effect_of(kind)
                if effect is Effect.READ:
                    reads, writes = True, False
                elif effect is Effect.WRITE:
                    reads, writes = kind != tf.ASSIGN, True
                else:
                    if user not in self._effects:
                        self._effects[user] = self._analysis.of(user)
                    own, effects = self._analysis.aliases.variables(handle), self._effects[user]
                    writes = may_overlap(own, effects.writes)  # Perhaps by an update, which reads.
                    reads = writes or may_overlap(own, effects.reads)
                if reads:
                    self.read[variable] = None
                if writes:
                    self.written[variable] = None

    def add_outputs(self, cluster: Operation) -> None:
        values = list(cluster.results)
        ends: dict[Operation, dict[Value, Value]] = {}
        for value in values:  # The list grows as it is read.
            for user in value.users:
                if user.kind == tf.ASSIGN:
                    self.written[source_of(user.operands[0])] = None
                elif user.kind in PASSES_ON:
                    values += user.results[:1] if user.operands[0] is value else ()
                elif user.kind == device.RETURN:
                    if user not in ends:
                        ends[user] = _returned_as(user)
                    values.append(ends[user][value])


def _returned_as(end: Operation) -> dict[Value, Value]:
    holder = end.parent
    assert holder is not None
    step = device.Replicate(holder).n if holder.kind == device.REPLICATE else 1
    before = holder.regions[: holder.regions.index(end.block)]
    start = sum(len(region.terminator.operands) for region in before)
    pairs = list(zip(end.operands, holder.results[start::step], strict=False))
    # A value that is returned twice is followed to the result that is assigned.
    assigned = [pair for pair in pairs if any(each.kind == tf.ASSIGN for each in pair[1].users)]
    return dict(pairs + assigned)
