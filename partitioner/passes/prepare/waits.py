"""Keeps what a graph's nodes wait for, while ops are replaced and removed."""

from collections.abc import Sequence

from partitioner.dialects import executor, tf
from partitioner.ir import Block, Builder, Operation, Value
from partitioner.rewrite.placing import placement


def awaited_by(op: Operation) -> list[Operation]:
    """The ops of its block that a node waits for, through data or control."""
    makers = [value.op for value in op.operands if value.op and _may_wait(value.op, op.block)]
    return list(dict.fromkeys([*op.controls, *makers]))


def _may_wait(op: Operation, block: Block) -> bool:
    return op.block is block and (op.kind != tf.CONST or bool(op.controls))


def resolve_controls(
    controls: Sequence[Operation], stand_ins: dict[Operation, Sequence[Operation]]
) -> list[Operation]:
    seen: dict[Operation, None] = {}
    pending = list(controls)[::-1]
    while pending:
        op = pending.pop()
        if op not in seen:
            seen[op] = None
            pending.extend(stand_ins.get(op, ())[::-1])
    return [op for op in seen if op not in stand_ins]


def keep_waiting(node: Operation, ops: list[Operation], outputs: list[Operation]) -> None:
    """Gives the new nodes control inputs, so that each output waits for all that `node` did.

    An op that overwrites a variable may count on the node to come after the read of that variable.
    """
    graph = node.block
    sources = [value for value in node.operands if value.op and _may_wait(value.op, graph)]
    gates: dict[Value, Operation] = {}

    def gate(value: Value) -> Operation:
        """A node to wait for that is live just when the value is."""
        assert value.op is not None
        if value.op.kind not in (executor.SWITCH, executor.SWITCH_N):
            return value.op
        if value not in gates:
            builder = Builder.before(node)
            gates[value] = builder.create(tf.IDENTITY, [value], [value.type], placement(node.attrs))
        return gates[value]

    # In a TF1 loop, only a control input puts a constant into the loop's frame.
    in_frames = executor.ENTER in graph.kinds
    awaited: dict[Operation | None, set[Operation]] = {}
    for op in ops:
        has = {each for value in op.operands for each in awaited.get(value.op, ())}
        has.update(value.op for value in op.operands if value.op)
        is_gated = op.kind != tf.CONST or in_frames or op in outputs
        controls = [each for each in node.controls if each not in has] if is_gated else []
        if op in outputs or (op.kind == tf.CONST and in_frames):
            missing = [value for value in sources if value.op not in has]
            controls += [gate(value) for value in missing]
            has.update(value.op for value in missing if value.op)
        op.controls = list(dict.fromkeys(controls)) or ()
        awaited[op] = has.union(controls)


def keep_holders_waiting(op: Operation, ops: list[Operation]) -> None:
    """Makes an island, or another node around `op`, wait for the inputs that it no longer uses."""
    used = {value for each in ops for value in each.operands}
    for value in op.operands:
        maker, graph = value.op, value.block
        if value not in used and maker and graph is not op.block and executor.is_graph(graph):
            holder = graph.ancestor_of(op)
            if holder is not None and _may_wait(maker, graph):
                holder.controls = list(dict.fromkeys([*holder.controls, maker]))
