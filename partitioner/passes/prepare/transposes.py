from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.dialects import executor, tf
from partitioner.dialects.sharding import SHARDING
from partitioner.ir import DETACHED, Module, Operation
from partitioner.ir.types import types_agree
from partitioner.ops import traits
from partitioner.passes.base import Context, Pass
from partitioner.passes.prepare.identities import bypass
from partitioner.rewrite.formula import permuted_type
from partitioner.rewrite.placing import placement
from partitioner.rewrite.rewriter import Rewriter

_TRANSPOSE = "tf.Transpose"
_ELEMENTWISE = traits.ELEMENTWISE | {tf.IDENTITY}
_Order = list[int]


@dataclass(frozen=True)
class CancelTransposes(Pass):
    """Removes a Transpose that undoes another, and the other too if nothing else uses it.

    Elementwise ops may lie between, if all their inputs are scalars or transposed in one way and
    all their outputs are transposed back. The ops must share a block, a cluster and a device.
    """

    name = "cancel-transposes"
    anchors = (_TRANSPOSE,)
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        orders = {op: order for op in module.body.find(_TRANSPOSE) if (order := _order_of(op))}
        undone: set[Operation] = set()
        skipped: dict[Operation, None] = {}
        seen: set[Operation] = set()
        for op in orders:
            defining_op = op.operands[0].op
            if op in undone or defining_op is None or defining_op in undone or defining_op in seen:
                continue
            between = _connected(defining_op, seen) if _is_elementwise(defining_op) else []
            entries, exits = _borders(between) if between else ([defining_op], [op])
            if undone.isdisjoint(entries) and _cancel(op, entries, between, exits, orders):
                for user in between or exits:
                    _skip_entries(user, orders)
                for exit in exits:
                    _wait_for(exit, _waits_beside_data(exit))
                for member in between:
                    member.result.type = permuted_type(member.result.type, orders[op])
                    member.attrs = member.attrs.without("_output_shapes")
                undone.update(exits)
                skipped.update(dict.fromkeys(entries))
        constants = {op.operands[1].op: None for op in orders if op in undone or op in skipped}
        for op in orders:
            if op in undone:
                bypass(op, context.rewriter, "it undoes an earlier Transpose")
        for op in skipped:
            _erase_if_unused(op, context.rewriter, "a later Transpose undoes it")
        for constant in filter(None, constants):
            _erase_if_unused(constant, context.rewriter)


def _is_plain(op: Operation) -> bool:
    values = op.operands + op.results
    is_data = all(each.type.is_tensor and not each.type.is_ref for each in values)
    return is_data and len(op.results) == 1 and not op.regions and SHARDING not in op.attrs


def _is_elementwise(op: Operation) -> bool:
    may_be_retyped = op.kind in _ELEMENTWISE and not tf.needs_exact_types(op)
    return may_be_retyped and _is_plain(op) and op.result.type.shape != ()


def _order_of(op: Operation) -> _Order | None:
    """The permutation of a Transpose, if it is constant and fits the types."""
    order = tf.constant_integers(op.operands[1])
    if not order or sorted(order) != list(range(len(order))) or not _is_plain(op):
        return None
    data = op.operands[0].type
    if data.shape is not None and len(data.shape) != len(order):
        return None
    return order if types_agree(permuted_type(data, order), op.result.type) else None


def _connected(start: Operation, seen: set[Operation]) -> list[Operation]:
    """The elementwise ops that data edges join to `start`."""
    members = [start]
    seen.add(start)
    for member in members:
        for op in (*[value.op for value in member.operands], *member.result.users):
            if op is not None and op not in seen and _is_elementwise(op):
                seen.add(op)
                members.append(op)
    return members


def _borders(members: list[Operation]) -> tuple[list[Operation], list[Operation]]:
    """The ops that feed the members with more than a scalar, and those that the members feed."""
    inside = set(members)
    inputs = [value for op in members for value in op.operands if value.type.shape != ()]
    if any(value.op is None for value in inputs):
        return [], []
    entries = [value.op for value in inputs if value.op and value.op not in inside]
    return entries, [user for op in members for user in op.result.users if user not in inside]


def _cancel(
    last: Operation,
    entries: list[Operation],
    between: list[Operation],
    exits: list[Operation],
    orders: dict[Operation, _Order],
) -> bool:
    """Whether every exit, such as `last`, undoes every entry."""
    back, where = orders[last], placement(last.attrs)
    there = sorted(range(len(back)), key=back.__getitem__)
    shapes = [op.result.type.shape for op in between]
    return (
        bool(entries)
        and all(orders.get(op) == there for op in entries)
        and all(orders.get(op) == back for op in exits)
        and all(shape is None or len(shape) == len(back) for shape in shapes)
        and all(
            op.block is last.block and placement(op.attrs) is where
            for op in (*entries, *between, *exits)
        )
    )


def _skip_entries(user: Operation, entries: dict[Operation, _Order]) -> None:
    """Gives the op the inputs of the transposes that it uses, and what else those wait for."""
    operands = list(user.operands)
    controls: list[Operation] = []
    for index, value in enumerate(operands):
        if value.op is not None and value.op in entries:
            operands[index] = value.op.operands[0]
            controls += _waits_beside_data(value.op)
    user.set_operands(operands)
    _wait_for(user, controls)


def _wait_for(op: Operation, controls: list[Operation]) -> None:
    if controls:
        op.controls = list(dict.fromkeys([*op.controls, *controls]))


def _waits_beside_data(transpose: Operation) -> list[Operation]:
    constant = transpose.operands[1].op
    if not executor.is_graph(transpose.block) or constant is None:
        return []
    waits = [*transpose.controls, *(constant.controls if constant.block is transpose.block else ())]
    return [op for op in waits if op is not transpose.operands[0].op]


def _erase_if_unused(op: Operation, rewriter: Rewriter, reason: str = "") -> None:
    if op.block is DETACHED or op.is_used:
        return
    # It may be what ties a control edge to one branch of a Switch.
    if not any(value.op and value.op.kind.startswith(executor.PREFIX) for value in op.operands):
        rewriter.erase(op, reason)
