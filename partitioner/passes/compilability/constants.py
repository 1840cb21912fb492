"""Operands that XLA needs as constants, and that only a run can tell."""

from collections.abc import Iterator

from partitioner.analysis.run_time import RunTimeValues
from partitioner.diagnostics import Finding, quote
from partitioner.ir import Block, Operation, Value
from partitioner.ops import record_of
from partitioner.ops.kernels import input_names
from partitioner.passes.compilability.faults import Fault, ops_of, spell_chain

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
            if name not in _SIZE_INPUTS or not all(each.type.is_static for each in op.results):
                yield Fault(op, _not_constant(op, name, value, data))
                break


def _not_constant(op: Operation, name: str, value: Value, data: RunTimeValues) -> Finding:
    chain = data.chain(value)
    root = data.of(chain[-1])
    assert root is not None
    message = (
        f"XLA needs the input `{name}` of {op.label}, a {quote(op.kind)}, as a constant, and it"
        f" depends on {root.root}: {spell_chain(chain, op)}."
    )
    fix = _FIX_FOR_UPDATES if name in ("begin", "end") else _FIX
    return Finding("not-constant", message, fix, [op, *ops_of(chain)])
