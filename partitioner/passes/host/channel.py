"""The ops that carry values between a cluster and its hosts."""

from collections.abc import Sequence
from dataclasses import dataclass

from partitioner.dialects import device, tf
from partitioner.formats.mlir.writer import write_mlir
from partitioner.ir import Attr, Builder, Function, Module, Operation, Type, Value
from partitioner.ir.rewrite import clone, inputs_of
from partitioner.ir.types import I64, STRING, tensor_type
from partitioner.ops.shaping import MOST_ELEMENTS, size_of

HOST_COMPUTE = "tf._XlaHostComputeMlir"


@dataclass(frozen=True)
class HostEnd:
    """Where one core's transfers arrive on its host."""

    number: int
    """The core's number on its host, outside a replicate."""
    program_key: Value
    ordinal: Value | None
    """In a replicate, where each replica's core has a number of its own."""
    device_type: str

    @classmethod
    def open(cls, builder: Builder, cluster: Operation, core: int, number: int) -> "HostEnd":
        kind = "tf._XlaCompileMlirPlaceholderProgramKey"
        key, ordinal = builder.value(kind, [], tensor_type(STRING, [3])), None
        if cluster.enclosing(device.REPLICATE):
            kind = "tf._TPUDeviceOrdinalPlaceholder"
            ordinal = builder.value(kind, [], tensor_type(I64, []), {"logical_core": core})
        return cls(number, key, ordinal, cluster.attrs.string(tf.DEVICE_TYPE_TAG))

    @property
    def placeholders(self) -> list[Value]:
        return [self.program_key] if self.ordinal is None else [self.program_key, self.ordinal]

    def receive(self, builder: Builder, types: Sequence[Type], key: str) -> Operation:
        return self._transfer(builder, "tf._XlaRecvAtHost", [], types, key)

    def send(self, builder: Builder, values: Sequence[Value], key: str) -> Operation:
        return self._transfer(builder, "tf._XlaSendFromHost", values, [], key)

    def _transfer(
        self, builder: Builder, kind: str, values: Sequence[Value], types: Sequence[Type], key: str
    ) -> Operation:
        attrs: dict[str, Attr] = {"key": key, "_xla_has_host_transfer": True}
        if self.device_type:
            attrs["device_type"] = self.device_type
        if self.ordinal is None:
            attrs["device_ordinal"] = self.number
        else:
            kind += "V2"
        return builder.create(kind, [*values, *self.placeholders], types, attrs)


def small_constant(value: Value) -> Operation | None:
    """The Const behind the value, if it is small enough that a shape may depend on it."""
    op = tf.strip_identities(value).op
    if op is None or op.kind != tf.CONST:
        return None
    return op if 0 <= size_of(op.result.type.shape) <= MOST_ELEMENTS else None


def shape_function(
    ops: Sequence[Operation], inputs: Sequence[Value], outputs: Sequence[Value]
) -> str:
    """The host ops as a module of their own, from which the compiler infers their shapes."""
    function = Function("host_func")
    values: dict[Value, Value] = {each: function.body.add_argument(each.type) for each in inputs}
    body = function.body
    for op in ops:
        for value in inputs_of(op):
            if value in values:
                continue
            if constant := small_constant(value):
                values[value] = Builder.at_end(body).value(
                    tf.CONST, [], constant.result.type, {"value": constant.attrs["value"]}
                )
            else:
                # The compiler knows only the type of a value that stays on the host.
                values[value] = Builder.at_end(body).value("tf.Placeholder", [], value.type)
        body.insert(clone(op, values))
    function.set_returned([values[each] for each in outputs])
    module = Module()
    module.body.insert(function)
    return write_mlir(module, locations=False)
