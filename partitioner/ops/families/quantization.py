"""Quantization, real and simulated."""

from partitioner.ir.types import DYNAMIC
from partitioner.ops import traits
from partitioner.ops.record import define
from partitioner.ops.shaping import Inferred, Site, broadcast, like, merge


def _range_gradients(site: Site) -> list[Inferred]:
    """Of the input, the minimum and the maximum, which follow the incoming gradient."""
    shape, bounds = merge(site.shape(0), site.shape(1)), merge(site.shape(2), site.shape(3))
    if "FakeQuant" in site.kind:
        bounds = merge(bounds, (shape or (DYNAMIC,))[-1:]) if "PerChannel" in site.kind else ()
    return [shape, bounds, bounds]


def _quantize(site: Site) -> list[Inferred]:
    shape, axis = site.shape(0), site.attr("axis")
    bounds = () if axis == -1 else (DYNAMIC if shape is None else shape[axis],)
    return [shape, bounds, bounds]


define(
    "FakeQuantWithMinMaxArgs FakeQuantWithMinMaxArgsGradient QuantizeAndDequantize",
    traits.SAME_SHAPE,
    shape=like(0),
)
define(
    "Dequantize FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel QuantizeAndDequantizeV2"
    " QuantizeAndDequantizeV3 QuantizeAndDequantizeV4 UniformDequantize UniformQuantize"
    " UniformQuantizedClipByValue UniformRequantize",
    shape=like(0),
)
define(
    "FakeQuantWithMinMaxVarsGradient FakeQuantWithMinMaxVarsPerChannelGradient"
    " QuantizeAndDequantizeV4Grad",
    shape=_range_gradients,
)
define("QuantizeV2", shape=_quantize)
define("UniformQuantizedAdd", shape=lambda site: broadcast(site.shape(0), site.shape(1)))
