"""Convolutions, pooling, normalization and the other layers of neural networks."""

from partitioner.ops import costs, traits
from partitioner.ops.record import Effect, define

define(
    "AvgPool AvgPool3D AvgPool3DGrad AvgPoolGrad MaxPool MaxPool3D MaxPool3DGrad MaxPoolGrad",
    traits.POOLING,
)
define("BiasAdd", traits.ALONG_AXIS)
define("BiasAddGrad L2Loss", traits.REDUCTION)
define(
    "Conv Conv2D Conv2DBackpropFilter Conv2DBackpropInput Conv3D Conv3DBackpropFilterV2"
    " Conv3DBackpropInputV2 DepthwiseConv2dNative DepthwiseConv2dNativeBackpropFilter"
    " DepthwiseConv2dNativeBackpropInput",
    traits.CONVOLUTION,
    cost=costs.convolution,
)
define(
    "DataFormatDimMap DataFormatVecPermute FakeQuantWithMinMaxArgs"
    " FakeQuantWithMinMaxArgsGradient QuantizeAndDequantize",
    traits.SAME_SHAPE,
)
define("FractionalAvgPool FractionalMaxPool", effect=Effect.NONDETERMINISTIC)
define(
    "FusedBatchNorm FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3 FusedBatchNormV2"
    " FusedBatchNormV3",
    traits.BATCH_NORM,
)
define("LogSoftmax Softmax", traits.SAME_SHAPE, traits.REDUCTION)
