"""The call interface: which functions a `CALLER` runs, and how its operands reach them."""

from collections.abc import Sequence

from partitioner.ir import Attr, Operation, Value
from partitioner.ir.attributes import Symbol, symbols_in
from partitioner.ops import traits
from partitioner.ops.record import record_of


def callees_of(op: Operation) -> list[str]:
    """Its callee, its branches in order, or its condition and its body."""
    if op.kind in traits.CASE:
        return [next(iter(symbols_in(branch)), "") for branch in op.attrs.array("branches")]
    return [op.attrs.symbol(key) for key in record_of(op.kind).callees]


def set_callees(op: Operation, names: Sequence[str]) -> None:
    """Makes the op run these functions, given in the order of `callees_of`."""
    if op.kind in traits.CASE:
        branches = zip(op.attrs.array("branches"), names, strict=True)
        op.attrs = op.attrs.updated({"branches": tuple(_renamed(*each) for each in branches)})
    else:
        pairs = zip(record_of(op.kind).callees, names, strict=True)
        op.attrs = op.attrs.updated({key: _renamed(op.attrs[key], name) for key, name in pairs})


def _renamed(symbol: Attr, name: str) -> Symbol:
    return Symbol(name, symbol.attrs if isinstance(symbol, Symbol) else None)


def call_arguments(op: Operation) -> list[Value]:
    """The operands that become the callees' arguments: all but a branch's selector."""
    return op.operands[1:] if op.kind in traits.IF or op.kind in traits.CASE else op.operands


def passed_values(op: Operation) -> list[Value]:
    """Values that stand for all that the callees' arguments can be: for a loop, its results."""
    return op.results if op.kind in traits.WHILE else call_arguments(op)
