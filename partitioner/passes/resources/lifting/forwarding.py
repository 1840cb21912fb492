"""Reduces a block's accesses to a variable to reads of its first value and one last write."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from partitioner.dialects import tf
from partitioner.ir import Block, Builder, Operation, Type, Value
from partitioner.ir.types import I1, tensor_type
from partitioner.passes.base import Context
from partitioner.passes.resources.lifting.selection import Carried, Lifted
from partitioner.passes.resources.lifting.usage import IS_INITIALIZED, VARIABLE_SHAPE, held_type

_ACCESSES = frozenset({tf.READ, tf.ASSIGN, IS_INITIALIZED, VARIABLE_SHAPE})


@dataclass(slots=True)
class Flow:
    """What is left of one variable's accesses in a block."""

    reads: list[Operation] = field(default_factory=list)
    queries: list[Operation] = field(default_factory=list)
    """Like the reads, these see the variable as it was before the block."""
    shapes: list[Operation] = field(default_factory=list)
    """The VariableShape ops of a variable that cannot be read, since its dtype is not known."""
    write: Operation | None = None


Flows = dict[Carried, Flow]


def forward_stores(block: Block, lifted: Lifted, context: Context) -> Flows:
    """The variables come in the order of their first remaining access."""
    flows: Flows = {}
    stored: dict[Value, Value] = {}
    remaining: dict[Operation, Carried] = {}
    for op in [op for op in block.ops if op.kind in _ACCESSES]:
        variable = lifted.get(op.operands[0])
        if variable is None:
            continue
        if op.kind == VARIABLE_SHAPE and not variable.type.is_resource:
            op = _read_for_shape(op, held_type(op.operands[0]) or variable.type)
        flow = flows.setdefault(variable, Flow())
        write = flow.write
        if op.kind == tf.ASSIGN:
            if write is not None:
                context.decide(write, "removed", f"{op.label} overwrites its value")
                del remaining[write]
                write.erase()
            flow.write = op
        elif op.kind == VARIABLE_SHAPE:
            flow.shapes.append(op)
        elif write is None:
            (flow.reads if op.kind == tf.READ else flow.queries).append(op)
        else:
            value = write.operands[1]
            if op.kind == IS_INITIALIZED:
                value = Builder.before(op).constant(True, tensor_type(I1, ()))
            stored[op.result] = stored.get(value, value)
            context.decide(op, "removed", f"it sees the value that {write.label} assigns")
            op.erase()
            continue
        remaining[op] = variable
    tf.forward_values(stored)
    return {variable: flows[variable] for variable in remaining.values()}


def _read_for_shape(op: Operation, held: Type) -> Operation:
    """Turns a VariableShape into the Shape of a new read, which it returns."""
    read = Builder.before(op).create(tf.READ, op.operands, [held])
    op.set_kind(tf.SHAPE)
    op.set_operands([read.result])
    return read


def replace_reads(sources: Iterable[tuple[list[Operation], Value]]) -> None:
    """Erases each group of reads, and gives their users the value that goes with it."""
    replacements = {}
    for reads, value in sources:
        for read in reads:
            replacements[read.result] = value
            read.erase()
    tf.forward_values(replacements)


def place_copy(
    builder: Builder, model: Operation, operands: list[Value], types: list[Type]
) -> Operation:
    """The access `model` at another place, under its name and without its placement."""
    builder.source = model
    attrs = model.attrs.without(tf.DEVICE, tf.OUTSIDE_TAG)
    return builder.create(model.kind, operands, types, attrs, model.name)
