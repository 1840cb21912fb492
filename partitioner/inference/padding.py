"""Which tensors may be padded. Their static sizes are bounds, and not what Shape gives."""

from typing import Final

from partitioner.analysis.dataflow import reachable
from partitioner.dialects import device, executor, tf
from partitioner.ir import Function, Module, Operation, SymbolTable, Value
from partitioner.ir.attributes import symbols_in
from partitioner.ir.module import RETURN
from partitioner.ops import flow, traits

SET_SIZE: Final = "tf.XlaSetDynamicDimensionSize"


class Padding:
    def __init__(self, module: Module, functions: SymbolTable) -> None:
        self._functions = functions
        self._callers: dict[str, list[Operation]] = {}
        self._seen: set[Operation] = set()
        starts = [each for op in module.body.find(SET_SIZE) for each in op.results]
        self.hides_sizes = any(each.type.shape and each.type.shape[0] >= 0 for each in starts)
        """Whether the graph may declare a bound as the size, even beside unknown sizes."""
        for op in module.body.find(tf.METADATA, device.CLUSTER, device.CLUSTER_FUNC):
            if op.attrs.array("padding_map"):
                self.hides_sizes = True
                starts += _inputs(op)
        if starts:
            for op in module.body.find(*traits.CALLER):
                for name in symbols_in(op.attrs):
                    self._callers.setdefault(name, []).append(op)
        self.values = reachable(starts, self._successors)

    def _successors(self, value: Value) -> list[Value]:
        found: list[Value] = []
        for user in value.users:
            if user not in self._seen:
                found += self._reached_by(user, value)
        return found

    def _reached_by(self, user: Operation, value: Value) -> list[Value]:
        if (user.regions or user.kind in traits.TERMINATOR) and user.kind != RETURN:
            places = [index for index, each in enumerate(user.operands) if each is value]
            return [point for index in places for point in flow.outgoing(user, index) or []]
        self._seen.add(user)
        found = list(user.results)
        parent = user.parent
        if user.kind == RETURN and isinstance(parent, Function):
            for caller in self._callers.get(parent.name, []):
                found += self._reached_by(caller, value)
        elif user.kind == executor.SINK:
            source = user.operands[0].op
            found += source.results if source else []
        for name in symbols_in(user.attrs):
            if name in self._functions:
                found += self._functions[name].args
        return found


def _inputs(op: Operation) -> list[Value]:
    """All that may be an input of the cluster that the op is, or describes."""
    if op.kind == tf.METADATA and op.block is not None:
        return [
            each for marker in op.block.find("tf.TPUReplicatedInput") for each in marker.results
        ]
    return [each for inner in op.walk() for each in inner.operands] + op.operands
