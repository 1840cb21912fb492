"""Which loop variables never change. A loop's regions see outer values, and its functions those."""

from collections.abc import Mapping

from partitioner.check.semantics import CAST
from partitioner.dialects import device, executor, tf
from partitioner.ir import Block, Function, Operation, Value
from partitioner.ops import calls, traits


def passes_on(op: Operation) -> bool:
    """Whether result i is operand i."""
    if op.kind == CAST:
        source = op.operands[0].type
        return source.dtype == op.result.type.dtype and not source.is_ref
    return op.kind in traits.IDENTITY and not any(each.type.is_ref for each in op.operands)


class Forwarding:
    def __init__(self, functions: Mapping[str, Function]) -> None:
        self._functions = functions
        self._known: dict[Block, list[int]] = {}

    def arguments(self, block: Block) -> list[int]:
        """For each value that the block returns, the argument that it is, or -1."""
        if block not in self._known:
            self._known[block] = []  # What a recursive call sees.
            sources = [self._source(each) for each in block.terminator.operands]
            self._known[block] = [
                each.index if each.op is None and each.block is block else -1 for each in sources
            ]
        return self._known[block]

    def _source(self, value: Value) -> Value:
        while (op := value.op) is not None:
            if op.kind in (executor.GRAPH, executor.ISLAND, device.LAUNCH):
                value = op.body.terminator.operands[value.index]
                continue
            index, block = value.index if passes_on(op) else -1, self._last_block(op)
            if block is not None and value.index < len(found := self.arguments(block)):
                index = found[value.index]
                if op.kind not in traits.CALL and index != value.index:
                    break
            if not 0 <= index < len(op.operands):
                break
            value = op.operands[index]
        return value

    def _last_block(self, op: Operation) -> Block | None:
        """A call's callee, or a loop's body."""
        if op.kind == tf.WHILE_REGION:
            return op.regions[1]
        if op.kind == device.CLUSTER_FUNC or not (
            op.kind in traits.CALL or op.kind in traits.WHILE
        ):
            return None
        function = self._functions.get(calls.callees_of(op)[-1])
        return None if function is None or function.is_declaration else function.body
