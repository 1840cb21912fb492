"""Families of ops that a description of targets can name at once."""

from partitioner.dialects import tf

POINTWISE = tf.kinds(
    "Abs Acos Acosh Add AddN AddV2 Asin Asinh Atan Atan2 Atanh BiasAdd BitwiseAnd BitwiseOr"
    " BitwiseXor Cast Ceil ClipByValue Cos Cosh Div DivNoNan Elu EluGrad Equal Erf Erfc Exp Expm1"
    " Floor FloorDiv FloorMod Greater GreaterEqual Inv Invert IsFinite IsInf IsNan LeakyRelu"
    " LeakyReluGrad LeftShift Less LessEqual Log Log1p LogicalAnd LogicalNot LogicalOr Maximum"
    " Minimum Mod Mul MulNoNan Neg NotEqual OnesLike Pow RealDiv Reciprocal ReciprocalGrad Relu"
    " Relu6 Relu6Grad ReluGrad RightShift Rint Round Rsqrt RsqrtGrad Select SelectV2 Selu SeluGrad"
    " Sigmoid SigmoidGrad Sign Sin Sinh Softplus SoftplusGrad Softsign SoftsignGrad Sqrt SqrtGrad"
    " Square SquaredDifference Sub Tan Tanh TanhGrad TruncateDiv TruncateMod Xdivy Xlog1py Xlogy"
    " ZerosLike"
)
REDUCTIONS = tf.kinds(
    "All Any ArgMax ArgMin BiasAddGrad EuclideanNorm L2Loss LogSoftmax Max Mean Min Prod Softmax"
    " Sum"
)
BATCH_NORM = tf.kinds(
    "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3"
    " FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3"
)
CONVOLUTION = tf.kinds(
    "Conv Conv2D Conv2DBackpropFilter Conv2DBackpropInput Conv3D Conv3DBackpropFilterV2"
    " Conv3DBackpropInputV2 DepthwiseConv2dNative DepthwiseConv2dNativeBackpropFilter"
    " DepthwiseConv2dNativeBackpropInput"
)
MATMUL = tf.kinds("BatchMatMul BatchMatMulV2 BatchMatMulV3 Einsum MatMul")
POOLING = tf.kinds(
    "AvgPool AvgPool3D AvgPool3DGrad AvgPoolGrad MaxPool MaxPool3D MaxPool3DGrad MaxPoolGrad"
)
VIEWS = tf.kinds(
    "ExpandDims Identity IdentityN Rank Reshape Shape ShapeN Size Squeeze StopGradient"
)
"""These touch no element."""
SHAPES = VIEWS | tf.kinds(
    "BroadcastTo ConcatV2 Fill Pack Pad PadV2 Slice Split SplitV StridedSlice Tile Transpose Unpack"
)

GROUPS = {
    "pointwise": POINTWISE,
    "reductions": REDUCTIONS,
    "batch_norm": BATCH_NORM,
    "convolution": CONVOLUTION,
    "matmul": MATMUL,
    "pooling": POOLING,
    "shapes": SHAPES,
}
