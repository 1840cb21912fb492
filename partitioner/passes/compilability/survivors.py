"""What no folding removes from a program before XLA sees it. It errs towards fewer."""

from collections.abc import Container, Mapping, Sequence

from partitioner.analysis.run_time import RunTimeValues
from partitioner.dialects import tf
from partitioner.ir import Block, Operation, Value
from partitioner.ops import Effect, calls, effect_of, flow, traits
from partitioner.ops.shaping import Elements

_BRANCHES = traits.IF | traits.CASE | {tf.IF_REGION, tf.CASE_REGION}


class Survivors:
    """What the program's results and effects use, outside the branches that may be folded away."""

    def __init__(
        self,
        entry: Block,
        data: RunTimeValues,
        elements: Mapping[Value, Elements] | None = None,
        callees: Mapping[str, Block] | None = None,
        effects: Container[str] = (),
    ) -> None:
        """Writes stay, and so do the ops of the kinds `effects`."""
        self.ops: set[Operation] = set()
        self.values: set[Value] = set()
        self._data, self._effects = data, effects
        self._elements, self._callees = elements or {}, callees or {}
        self._compiled: dict[Operation, list[Block]] = {}
        self._pending = list(entry.terminator.operands)
        self._keep_effects(entry)
        while self._pending:
            value = self._pending.pop()
            if value not in self.values:
                self.values.add(value)
                self._need(value)

    def _keep_effects(self, entry: Block) -> None:
        blocks, seen = [entry], {entry}
        while blocks:
            for op in blocks.pop().ops:
                if op.regions or op.kind in traits.CALLER:
                    fresh = [each for each in self._blocks(op) if each not in seen]
                    seen.update(fresh)
                    blocks += fresh
                elif (
                    op.kind in self._effects
                    or effect_of(op.kind) is Effect.WRITE
                    or (tf.OUTSIDE_TAG in op.attrs and effect_of(op.kind) is Effect.SIDE_EFFECT)
                ):
                    self._keep(op)

    def _keep(self, first: Operation) -> None:
        op: Operation | None = first
        while op is not None and op not in self.ops:
            self.ops.add(op)
            if op.kind == tf.WHILE_REGION:
                self._pending += op.body.terminator.operands[:1]
            elif op.kind in _BRANCHES:
                self._pending += op.operands[:1]
            elif op.kind not in traits.CALLER and not _ignores_elements(op):
                self._pending += op.operands
            op = op.parent

    def _need(self, value: Value) -> None:
        op = value.op or value.block.parent
        if op is None or (value.op is None and op.kind != tf.WHILE_REGION):
            return
        if op.kind in traits.IDENTITY:
            self._pending += op.operands[value.index : value.index + 1]
            return
        self._keep(op)
        if op.kind == tf.WHILE_REGION:
            self._pending.append(op.operands[value.index])
            if self._blocks(op):
                self._pending += [op.results[value.index], *(flow.incoming(value) or ())]
        elif op.kind in traits.RETURNS_REGION:
            self._pending += [each.terminator.operands[value.index] for each in self._blocks(op)]

    def _blocks(self, op: Operation) -> list[Block]:
        """Those of its regions or callees that are surely compiled if the op is."""
        if op not in self._compiled:
            names = calls.callees_of(op) if op.kind in traits.CALLER else []
            blocks = [*op.regions, *(self._callees[n] for n in names if n in self._callees)]
            if op.kind in _BRANCHES:
                blocks = self._taken(op, blocks)
            elif op.kind in traits.WHILE or op.kind == tf.WHILE_REGION:
                blocks = blocks if self._stays_a_loop(op, blocks) else []
            self._compiled[op] = blocks
        return self._compiled[op]

    def _taken(self, op: Operation, branches: list[Block]) -> list[Block]:
        selector = op.operands[0]
        if selector in self._data:
            return branches
        known = self._elements.get(selector, ())
        if len(known) != 1 or known[0] is None:
            return []
        is_case = op.kind in traits.CASE or op.kind == tf.CASE_REGION
        index = known[0] if is_case else int(not known[0])
        return branches[index : index + 1] if 0 <= index < len(branches) else branches[-1:]

    def _stays_a_loop(self, op: Operation, blocks: Sequence[Block]) -> bool:
        """XLA unrolls no loop before it compiles the body, but a constant condition may fold."""
        if len(blocks) != 2 or any(each.last is None for each in blocks):
            return False
        condition, body = blocks
        pending, seen = condition.terminator.operands[:1], set()
        while pending:  # A conjunction is a constant only if one of its terms is false.
            value = tf.strip_identities(pending.pop())
            if value in seen:
                continue
            seen.add(value)
            if value.op is not None and value.op.kind == "tf.LogicalAnd":
                pending += value.op.operands
            elif value not in self._data and self._elements.get(value) != (1,):
                return False
        if op.kind == tf.WHILE_REGION:
            return True
        # The arguments of a condition in functional form all look like data.
        carried = zip(condition.args, body.args, body.terminator.operands, strict=False)
        changing = {seen for seen, old, new in carried if tf.strip_identities(new) is not old}
        roots = [self._data.chain(each)[-1] for each in seen if each in self._data]
        return any(
            root in changing or root.op is not None or op.operands[root.index] in self._data
            for root in roots
        )


def _ignores_elements(op: Operation) -> bool:
    return op.kind in traits.READS_ONLY_SHAPES or op.kind in traits.FILLS_LIKE
