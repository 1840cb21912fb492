"""Operands that XLA needs as constants, and that only a run can tell."""

from collections.abc import Iterator

from partitioner.analysis.dataflow import reachable
from partitioner.analysis.run_time import RunTimeValues, copies_of
from partitioner.diagnostics import Finding, quote
from partitioner.dialects import tf
from partitioner.ir import Block, Operation, Value
from partitioner.ops import record_of
from partitioner.ops.kernels import input_names
from partitioner.passes.compilability.faults import Fault, ops_of, spell_chain

_RESHAPE = "tf.Reshape"
_SIZE_INPUTS = ("shape", "dims", "multiples", "input_sizes", "filter_sizes", "orig_input_shape")
"""The compiler can take these from a static result type."""
_FIX = (
    "Compute it from constants and static shapes. If it has to vary, use its largest value and"
    " mask the rest, or run the op on the host."
)
_FIX_FOR_UPDATES = "Write at a varying position with XlaDynamicUpdateSlice or TensorScatterUpdate."


def varying_operands(body: Block, data: RunTimeValues) -> Iterator[Fault]:
    kinds = [kind for kind in body.possible_kinds() if record_of(kind).constants]
    for op in body.find(*kinds):
        record = record_of(op.kind)
        for name, value in zip(input_names(op.kind, len(op.operands)), op.operands, strict=False):
            if name not in record.constants or name in record.tolerates or value not in data:
                continue
            if op.kind == _RESHAPE and _may_need_no_shape(op, data):
                continue
            if name not in _SIZE_INPUTS or not all(each.type.is_static for each in op.results):
                yield Fault(op, _not_constant(op, name, value, data))
                break


def _may_need_no_shape(reshape: Operation, data: RunTimeValues) -> bool:
    """The number of elements settles one open size, and a second Reshape replaces the first."""
    copies = reachable(reshape.results, copies_of)
    if any(user.kind == _RESHAPE for each in copies for user in each.users):
        return True
    shape = tf.strip_identities(reshape.operands[1])
    if shape.op is not None and shape.op.kind == "tf.Pack":
        sizes = shape.op.operands
        return sum(each in data or tf.constant_integers(each) == [-1] for each in sizes) < 2
    fact = data.of(shape)
    return fact is None or not fact.is_whole or shape.type.shape == (1,)


def _not_constant(op: Operation, name: str, value: Value, data: RunTimeValues) -> Finding:
    chain = data.chain(value)
    fact = data.of(value)
    assert fact is not None
    message = (
        f"XLA needs the input `{name}` of {op.label}, a {quote(op.kind)}, as a constant, and it"
        f" depends on {fact.cause}: {spell_chain(chain, op)}."
    )
    fix = _FIX_FOR_UPDATES if name in ("begin", "end") else _FIX
    return Finding("not-constant", message, fix, [op, *ops_of(chain)])
