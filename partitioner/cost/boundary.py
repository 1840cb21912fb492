"""What a cluster takes and gives, and the memory that those tensors certainly need."""

from collections.abc import Container, Iterable, Mapping

from partitioner.dialects import device, tf
from partitioner.dialects.sharding import CORES
from partitioner.ir import Function, Operation, Type, Value
from partitioner.ir.rewrite import captured_values
from partitioner.ops.costs import Sizes, width_of

PASSES_ON = frozenset({tf.IDENTITY, tf.PARTITIONED_INPUT, tf.PARTITIONED_OUTPUT})


def source_of(value: Value) -> Value:
    """What the value is, behind markers and identities. Of a replicated one, replica 0's."""
    while True:
        op = value.op
        if op is None:
            replicate = device.replicate_of(value)
            if replicate is None:
                return value
            value = replicate.operands_for(value)[0]
        elif op.kind in PASSES_ON and op.operands:
            value = op.operands[0]
        else:
            return value


def is_for_tpu(cluster: Operation) -> bool:
    default = "TPU" if tf.CLUSTER_TAG in cluster.attrs else ""
    return cluster.attrs.string(tf.DEVICE_TYPE_TAG, default) == "TPU"


class Input:
    __slots__ = ("inner", "is_variable", "outer", "source")

    def __init__(self, outer: Value, inner: Value) -> None:
        self.outer = outer
        self.inner = inner
        """What the cluster's ops know it as."""
        source = source_of(outer)
        op = source.op
        self.source: Value = source_of(op.operands[0]) if op and op.kind == tf.READ else source
        """The handle of a variable, or else the tensor that is fed."""
        self.is_variable: bool = self.source.type.is_resource

    @property
    def type(self) -> Type:
        """For a handle, its variable's."""
        type = self.inner.type
        return type.subtypes[0] if type.is_resource and type.subtypes else type


class Boundary:
    """Of a `tf_device.cluster` or a `tf_device.cluster_func`."""

    def __init__(self, cluster: Operation, functions: Mapping[str, Function]) -> None:
        is_outlined = cluster.kind == device.CLUSTER_FUNC
        self.cluster = cluster
        self.cores = max(cluster.attrs.integer(CORES, 1), 1)
        self.body = (functions[cluster.attrs.symbol("func")] if is_outlined else cluster).body
        self.operands = cluster.operands if is_outlined else captured_values(self.body)
        inner: Iterable[Value] = self.body.args if is_outlined else self.operands
        self.inputs = [
            Input(outer, each)
            for outer, each in zip(self.operands, inner, strict=False)
            if outer.op is None or outer.op.kind != tf.CONST
        ]
        self.outputs: list[Value] = self.body.last.operands if self.body.last else []

    def resident(self, sizes: Sizes, needed: Container[Value] | None = None) -> dict[Value, int]:
        """Tensors that are certainly in memory at one time, with their bytes on all cores together.

        Fusion and rematerialization can do away with any intermediate, and an output can take an
        input's buffer. What remains is that a program starts with all its inputs, and ends with all
        its outputs. An input that is not `needed` may yet be dropped, and so may an unused output,
        or a tensor that is only passed through.
        """
        returned = {tf.strip_identities(each) for each in self.outputs}
        given = {each.inner for each in self.inputs}
        inputs = {
            each.source: _certain_bytes(each.inner.type, sizes)
            for each in self.inputs
            if each.inner not in returned and (needed is None or each.inner in needed)
        }
        outputs = {
            tf.strip_identities(inner): _certain_bytes(inner.type, sizes)
            for inner, outer in zip(self.outputs, self.cluster.results, strict=False)
            if outer.users and tf.strip_identities(inner) not in given
        }
        return inputs if sum(inputs.values()) > sum(outputs.values()) else outputs

    def lower_bound(self, resident: dict[Value, int]) -> int:
        """However they are sharded, some core holds at least an even share."""
        return sum(resident.values()) // self.cores


def _certain_bytes(type: Type, sizes: Sizes) -> int:
    # XLA may pack several elements of fewer than 8 bits into a byte.
    is_packed = type.dtype.endswith(("i2", "i4")) or type.dtype.startswith(("f4", "f6"))
    return sizes[type][1] if type.is_static and width_of(type.element) and not is_packed else 0
