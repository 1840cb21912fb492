"""Host ops that run once for each core, on that core's shard of their operands."""

from collections.abc import Sequence

from partitioner.diagnostics import GraphError
from partitioner.dialects import sharding, tf
from partitioner.ir import Attr, Builder, Operation, Type, Value
from partitioner.ir.attributes import Shape, string_attr
from partitioner.ir.rewrite import inputs_of
from partitioner.ir.types import tensor_type


def _refusal(op: Operation, problem: str, fix: str) -> GraphError:
    message = f"The host op {op.label} is mapped over the cores, and {problem}."
    return GraphError("cannot-map", message, fix, op)


def is_mapped(cluster: Operation, marked: Sequence[Operation]) -> bool:
    """Whether the cluster's host ops are mapped. It is all of them or none."""
    mapped = [op for op in marked if tf.MAP_TAG in op.attrs]
    for op in mapped:
        if op.block is not cluster.body:
            raise _refusal(op, "is inside control flow", "Move it out of the branch or loop.")
    if mapped and len(mapped) < len(marked):
        other = next(op for op in marked if tf.MAP_TAG not in op.attrs)
        fix = f"Give `{tf.MAP_TAG}` to all host ops of a cluster, or to none."
        raise _refusal(mapped[0], f"{other.label} is not", fix)
    return bool(mapped)


class Shards:
    """Cuts and joins the values of one cluster's mapped ops, which share one sharding."""

    def __init__(self, cores: int) -> None:
        self.cores = cores
        self.encoded: sharding.Encoded | None = None
        self._on_hosts: set[Value] = set()
        """The values of which each core's host has only a shard."""

    def follow(self, group: Sequence[Operation], sent: Sequence[Value]) -> bool:
        """Whether the group's results are shards. They are whole if no shard leads to them."""
        if not sent and all(self._on_hosts.isdisjoint(inputs_of(op)) for op in group):
            return False
        self._on_hosts.update(result for op in group for result in op.results)
        return True

    def receive(self, values: Sequence[Value]) -> None:
        self._on_hosts.update(values)

    def cut(self, builder: Builder, value: Value, op: Operation) -> Value:
        found = None if value.op is None else sharding.sharding_of(value.op)
        if value.op is not None and value.op.kind == "tf.XlaSpmdShardToFullShape":
            found = string_attr(value.op.attrs.data("manual_sharding"))
        if found is None:
            fix = f"Give the op that makes it a `{sharding.SHARDING}`."
            raise _refusal(op, f"its input {value.label} has no sharding", fix)
        if self.encoded is not None and not sharding.equivalent(found, self.encoded):
            fix = "Shard all inputs of mapped ops alike."
            raise _refusal(op, f"{value.label} is sharded unlike the inputs before it", fix)
        self.encoded = found
        kind = "tf.XlaSpmdFullToShardShape"
        return builder.value(kind, [value], self.shard_type(value.type, op), self._attrs())

    def join(self, builder: Builder, shard: Value, type: Type) -> Value:
        attrs = {**self._attrs(), "full_shape": Shape(type.shape)}
        return builder.value("tf.XlaSpmdShardToFullShape", [shard], type, attrs)

    def shard_type(self, type: Type, op: Operation) -> Type:
        assert self.encoded is not None
        decoded = sharding.decode(self.encoded)
        splits = (decoded.splits if decoded else ()) or (self.cores,)
        shape = list(type.shape or ())
        if not type.is_static or len(shape) < len(splits):
            splits = (0,)
        for axis, parts in enumerate(splits):
            if parts < 1 or shape[axis] % parts:
                fix = "Use static shapes that the sharding divides."
                raise _refusal(op, f"{type} cannot be cut into equal shards", fix)
            shape[axis] //= parts
        return tensor_type(type.element, shape)

    def _attrs(self) -> dict[str, Attr]:
        return {"dim": -1, "manual_sharding": self.encoded or "", "unspecified_dims": ()}
