"""Lists without a size. XLA keeps a list in one buffer, which it allocates when it compiles."""

from collections.abc import Iterator, Mapping
from typing import Literal

from partitioner.analysis.run_time import before_loops
from partitioner.diagnostics import Finding, count
from partitioner.dialects import tf
from partitioner.ir import Block, Operation, Value
from partitioner.ops import traits
from partitioner.ops.shaping import Elements
from partitioner.passes.compilability.faults import Fault

_SET_ITEM = "tf.TensorListSetItem"
_FIXED_SIZE = "Give the TensorArray the largest size that it can reach, and no `dynamic_size`."

Known = Mapping[Value, Elements]


def unsized_lists(body: Block, known: Known) -> Iterator[Fault]:
    for op in body.find(*traits.CREATES_LIST):
        size = _integer(op.operands[1], known)
        if size is not None and size < 0:
            yield Fault(op, _unbounded(op))
    for op in body.find("tf.TensorArrayV3"):
        if op.attrs.flag("dynamic_size"):
            message = f"The TensorArray {op.label} has `dynamic_size`, which XLA refuses."
            yield Fault(op, Finding("list-grows", message, _FIXED_SIZE, [op]))
    origins: dict[Value, Value] = {}
    for op in body.find(_SET_ITEM):
        if op.attrs.flag("resize_if_index_out_of_bounds"):
            yield from _growth(op, _origin(op.operands[0], origins).op, known)


def _integer(value: Value, known: Known) -> int | None:
    elements = known.get(value, ())
    return elements[0] if len(elements) == 1 else None


def _unbounded(op: Operation) -> Finding:
    loops = [user for user in op.result.users if user.kind == tf.WHILE_REGION][:1]
    message = f"The list {op.label} has no bound on its length, and XLA needs one."
    fix = "Give the list a size, or a `max_num_elements`."
    if loops:
        message += f" The loop {loops[0].label} fills it, as a loop does for its gradient."
        fix = "Give the loop `maximum_iterations`, or the list a size."
    return Finding("list-unbounded", message, fix, [*loops, op])


def _origin(value: Value, origins: dict[Value, Value]) -> Value:
    """The list before any write or loop."""
    path = []
    while value not in origins:
        path.append(value)
        op = value.op or value.block.parent
        if op is None or op.kind not in (_SET_ITEM, tf.WHILE_REGION, *traits.IDENTITY):
            origins[value] = value
        else:
            value = op.operands[value.index]
    origins.update(dict.fromkeys(path, origins[value]))
    return origins[value]


def _growth(write: Operation, made: Operation | None, known: Known) -> Iterator[Fault]:
    if made is None or made.kind not in traits.CREATES_LIST:
        return
    size = _integer(made.operands[1], known)
    last, is_reached = _largest(write.operands[1], write, known)
    if size is None or size < 0 or (last is not None and last < size):
        return
    is_certain = size == 0 or (last is not None and is_reached)
    message = (
        f"The list {made.label} has room for {count(size, 'element')}, and {write.label}"
        f" {'writes' if is_certain else 'may write'} past its end. XLA does not grow a list, and"
        " computes a wrong value without an error."
    )
    severity: Literal["error", "warning"] = "error" if is_certain else "warning"
    yield Fault(write, Finding("list-grows", message, _FIXED_SIZE, [made, write], severity))


def _largest(index: Value, write: Operation, known: Known) -> tuple[int | None, bool]:
    """A bound on the index, and whether the write surely reaches it."""
    index = before_loops(index)
    if (constant := _integer(index, known)) is not None:
        return constant, True
    loop = index.block.parent
    if index.op is not None or loop is None or loop.kind != tf.WHILE_REGION:
        return None, False
    counter = _counter(loop, index.index, known)
    trips = [_trips(loop, each, known) for each in _terms(loop.body.terminator.operands[0])]
    if counter is None or not (bounds := [each for each in trips if each is not None]):
        return None, False
    if min(bounds) == 0:
        return -1, False
    start, step = counter
    return start + step * (min(bounds) - 1), None not in trips and write.block is index.block


def _terms(condition: Value) -> list[Value]:
    """Of a conjunction."""
    pending, terms = [condition], {}
    while pending:
        value = tf.strip_identities(pending.pop())
        if value not in terms:
            is_and = value.op is not None and value.op.kind == "tf.LogicalAnd"
            terms[value] = not is_and
            pending += value.op.operands if value.op and is_and else []
    return [value for value, is_term in terms.items() if is_term]


def _counter(loop: Operation, index: int, known: Known) -> tuple[int, int] | None:
    """The start and the step of a loop variable that counts up."""
    body = loop.regions[1]
    update = tf.strip_identities(body.terminator.operands[index]).op
    if update is None or update.kind not in ("tf.Add", "tf.AddV2"):
        return None
    start, step = _integer(loop.operands[index], known), _integer(update.operands[1], known)
    if tf.strip_identities(update.operands[0]) is not body.args[index]:
        return None
    return None if start is None or step is None or step <= 0 else (start, step)


def _trips(loop: Operation, term: Value, known: Known) -> int | None:
    """For how many iterations `counter < limit` holds."""
    if term.op is None or term.op.kind != "tf.Less":
        return None
    left, limit = tf.strip_identities(term.op.operands[0]), _integer(term.op.operands[1], known)
    is_carried = left.op is None and left.block is loop.body
    counter = _counter(loop, left.index, known) if is_carried else None
    if counter is None or limit is None:
        return None
    return max(0, -((counter[0] - limit) // counter[1]))
