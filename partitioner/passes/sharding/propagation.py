"""Finds the annotation that tells how an argument or a result of a computation is sharded."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from partitioner.analysis.dataflow import reachable, solve
from partitioner.diagnostics import count
from partitioner.dialects import sharding, tf
from partitioner.dialects.device_names import parse_device
from partitioner.dialects.sharding import Encoded
from partitioner.ir import Function, Operation, SymbolTable, Value
from partitioner.ir.attributes import Dense
from partitioner.ir.rewrite import post_order
from partitioner.ir.types import DYNAMIC, Dims
from partitioner.ir.verifier import invalid
from partitioner.ops import flow, record_of, traits

_CALLS = {
    **{kind: record_of(kind).callees[0] for kind in traits.CALL},
    tf.TPU_PARTITIONED_CALL: "f",
}


class Propagation:
    """Each search visits a value once, however many arguments or results lead to it."""

    def __init__(self, functions: SymbolTable, cores: int) -> None:
        self._functions, self._cores = functions, cores
        self._positions: dict[Operation, int] = {}
        self._operands: dict[Operation, dict[Value, list[int]]] = {}

    def of_arguments(self, args: Sequence[Value]) -> list[Encoded | None]:
        """For each, the nearest annotation among its users; of two as near, the later one's."""
        users = _search(args, self._annotating_user, self._onward, step=1)
        return [self._input_sharding(user) if user else None for user in users]

    def of_results(self, returned: Sequence[Value]) -> list[Encoded | None]:
        """For each, the first annotation among what it is made from, last operand first."""
        ops = _search(returned, self._annotating_op, lambda v: self._sources(v)[::-1], step=0)
        return [self._output_sharding(op) if op else None for op in ops]

    def _annotating_user(self, value: Value) -> Operation | None:
        return max(filter(self._annotates_input, value.users), key=self._position, default=None)

    def _annotating_op(self, value: Value) -> Operation | None:
        return value.op if value.op and self._output_sharding(value.op) is not None else None

    def _annotates_input(self, op: Operation) -> bool:
        return op.kind == sharding.SHARDING_OP or self._core(op) is not None

    def _input_sharding(self, op: Operation) -> Encoded | None:
        return sharding.sharding_of(op) if op.kind == sharding.SHARDING_OP else self._core(op)

    def _output_sharding(self, op: Operation) -> Encoded | None:
        own = sharding.sharding_of(op)
        return self._core(op) if own is None else own

    def _core(self, op: Operation) -> Encoded | None:
        """The sharding of an op that is placed on one core of the replica."""
        text = tf.device_of(op)
        name = parse_device(text) if tf.REPLICATED_CORE in text else None
        if name is None or name.type != tf.REPLICATED_CORE or name.number is None:
            return None
        if name.number >= self._cores:
            problem = f"is on core {name.number}, and a replica has {count(self._cores, 'core')}"
            fix = f"Number the cores from 0, or raise `{sharding.CORES}`."
            raise invalid(op, problem, fix, "core-count")
        return sharding.on_core(name.number)

    def _position(self, op: Operation) -> int:
        """Use lists are in the order of edits, which must not reach the output."""
        if op not in self._positions:
            top = op
            while not isinstance(top, Function) and top.parent is not None:
                top = top.parent
            self._positions.update({each: i for i, each in enumerate(post_order(top.body))})
        return self._positions[op]

    def _callee(self, op: Operation) -> Function | None:
        callee = (
            self._functions.get(op.attrs.symbol(_CALLS[op.kind])) if op.kind in _CALLS else None
        )
        return None if callee is None or callee.is_declaration else callee

    def _onward(self, value: Value) -> Iterator[Value]:
        """The values that are sharded as this one is, from its last user to its first."""
        users = list(value.users)
        for op in sorted(users, key=self._position, reverse=True) if len(users) > 1 else users:
            if op.kind in traits.SAME_SHAPE or op.kind == tf.READ:
                yield op.result
            elif op.kind in traits.BROADCASTS_SHARDING:
                if _has_shape_of_result(value, op):
                    yield op.result
            elif op.kind == tf.WHILE_REGION:
                for index in self._indices(op, value):
                    yield from (each for each in flow.outgoing(op, index) or () if each.op is None)
            elif callee := self._callee(op):
                yield from (
                    callee.args[i] for i in self._indices(op, value) if i < len(callee.args)
                )

    def _indices(self, op: Operation, value: Value) -> list[int]:
        """Where the op takes the value, last first."""
        if op not in self._operands:
            places = self._operands[op] = {}
            for index in reversed(range(len(op.operands))):
                places.setdefault(op.operands[index], []).append(index)
        return self._operands[op][value]

    def _sources(self, value: Value) -> list[Value]:
        op = value.op
        if op is None:
            return []
        if op.kind in traits.SAME_SHAPE or op.kind in traits.BROADCASTS_SHARDING:
            return op.operands
        callee = self._callee(op)
        body = op.regions[1] if op.kind == tf.WHILE_REGION else callee and callee.body
        return body.terminator.operands[value.index : value.index + 1] if body else []


def _search(
    starts: Sequence[Value],
    annotation_of: Callable[[Value], Operation | None],
    successors_of: Callable[[Value], Iterable[Value]],
    step: int,
) -> list[Operation | None]:
    """For each start, the nearest annotation if an edge is `step` long. Earlier edges win ties."""
    annotated: dict[Value, Operation] = {}
    onward: dict[Value, list[Value]] = {}
    back: dict[Value, list[Value]] = {}

    def expand(value: Value) -> list[Value]:
        if op := annotation_of(value):
            annotated[value] = op
            return []
        onward[value] = list(successors_of(value))
        for each in onward[value]:
            back.setdefault(each, []).append(value)
        return onward[value]

    reachable(starts, expand)
    distances = solve(
        [(each, 0) for each in annotated],
        lambda value, far: [(each, far + step) for each in back.get(value, ())],
    )
    followers: dict[Value, list[Value]] = {}
    for value in distances.keys() - annotated.keys():
        nearest = min(filter(distances.__contains__, onward[value]), key=distances.__getitem__)
        followers.setdefault(nearest, []).append(value)
    found = solve(annotated.items(), lambda v, op: [(each, op) for each in followers.get(v, ())])
    return [found.get(each) for each in starts]


def _has_shape_of_result(value: Value, op: Operation) -> bool:
    """Whether an op that broadcasts leaves this operand's shape as it is."""
    own, result = _shape(value), op.result.type.shape
    if own is not None and result is not None:
        return [n for n in own if n != DYNAMIC] == [n for n in result if n != DYNAMIC]
    # Traced graphs have few shapes, so the other operand must tell.
    others = [_shape(each) for each in op.operands if each is not value]
    return all(each == () or (own is not None and each == own) for each in others)


def _shape(value: Value) -> Dims | None:
    constant = value.op.attrs.get("value") if value.op and value.op.kind == tf.CONST else None
    return (constant if isinstance(constant, Dense) else value).type.shape
