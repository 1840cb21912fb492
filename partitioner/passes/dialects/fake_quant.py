"""fake-quant-to-tfl"""

import math
from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.dialects import device, tf
from partitioner.ir import Block, Builder, Module, Operation, Type, Value, attrs_of
from partitioner.ir.attributes import PROPERTIES
from partitioner.ir.tensors import decode
from partitioner.ir.types import named_type, tensor_type
from partitioner.lazy import np
from partitioner.passes.base import Context, Pass
from partitioner.passes.simplify.constants import constant_of
from partitioner.rewrite.placing import placement

_FAKE_QUANT = "tf.FakeQuantWithMinMaxVars"


@dataclass(frozen=True)
class FakeQuantToTfl(Pass):
    """Turns FakeQuantWithMinMaxVars with constant bounds into `tfl.quantize` and `tfl.dequantize`.

    The quantized type has the scale and the zero point of TensorFlow's kernel, which shifts the
    bounds so that zero is exact. An op with other bounds stays, and so does one in a TPU cluster.
    """

    name = "fake-quant-to-tfl"
    anchors = (_FAKE_QUANT,)
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        for op in module.body.find(_FAKE_QUANT):
            x, low, high = op.operands[0], _bound(op.operands[1]), _bound(op.operands[2])
            if tf.is_tagged(op.attrs) or op.enclosing(device.CLUSTER):
                context.decide(op, "kept", "XLA compiles no op of TensorFlow Lite")
            elif low is None or high is None:
                context.decide(op, "kept", "its bounds are not constant scalars")
            elif x.type.is_ref or x.type.dtype != "f32":
                context.decide(op, "kept", "its input is no plain tensor of float32")
            elif (element := _quantized_type(op, low, high)) is None:
                context.decide(op, "kept", "no quantized type has its bounds and `num_bits`")
            else:
                _replace(op, tensor_type(element, x.type.shape), context)


def _bound(value: Value) -> float | None:
    constant = constant_of(tf.strip_identities(value))
    if constant is None or constant.type.shape != () or constant.type.dtype != "f32":
        return None
    return float(decode(constant))


def _quantized_type(op: Operation, low: float, high: float) -> Type | None:
    bits = op.attrs.integer("num_bits", 8)
    if not 2 <= bits <= 16:
        return None
    least, most = int(op.attrs.flag("narrow_range")), (1 << bits) - 1
    # In float32, as the kernel: float64 would round some zero points the other way.
    with np.errstate(all="ignore"):
        scale = (np.float32(high) - np.float32(low)) / np.float32(most - least)
        zero = float(np.float32(least) - np.float32(low) / scale)
    if not np.finfo(np.float32).tiny <= scale < math.inf:
        return None
    zero_point = math.floor(min(max(zero, least), most) + 0.5)
    width = 8 if bits <= 8 else 16
    limits = "" if (least, bits) == (0, width) else f"<{least}:{most}>"
    return named_type(f"!quant.uniform<u{width}{limits}:f32, {float(scale):.16e}:{zero_point}>")


def _replace(op: Operation, type: Type, context: Context) -> None:
    builder, placed = Builder.at_end(Block(), op), placement(op.attrs)
    attrs = {**placed, PROPERTIES: attrs_of({"qtype": type})}
    quantize = builder.create("tfl.quantize", op.operands[:1], [type], attrs)
    dequantize = builder.create("tfl.dequantize", quantize.results, (), placed, op.name)
    dequantize.set_results(op.results)
    op.results = []
    context.rewriter.substitute(op, [quantize, dequantize], [dequantize], "its bounds are constant")
