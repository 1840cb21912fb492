"""Arithmetic, comparisons and activations."""

from partitioner.ops import traits
from partitioner.ops.record import define

define(
    "Abs Acos Acosh Asin Asinh Atan Atanh Cast Ceil Cos Cosh Elu EluGrad Erf Erfc Exp Expm1 Floor"
    " Inv Invert IsFinite IsInf IsNan LeakyRelu LeakyReluGrad Log Log1p LogicalNot Neg Reciprocal"
    " ReciprocalGrad Relu Relu6 Relu6Grad ReluGrad Rint Round Rsqrt RsqrtGrad Selu SeluGrad"
    " Sigmoid SigmoidGrad Sign Sin Sinh Softplus SoftplusGrad Softsign SoftsignGrad Sqrt SqrtGrad"
    " Square Tan Tanh TanhGrad",
    traits.ELEMENTWISE,
    traits.SAME_SHAPE,
)
define(
    "Add AddN Atan2 BitwiseAnd BitwiseOr BitwiseXor ClipByValue Div DivNoNan Equal FloorDiv"
    " FloorMod Greater GreaterEqual LeftShift Less LessEqual LogicalAnd LogicalOr Maximum Minimum"
    " Mod MulNoNan NotEqual Pow RightShift SelectV2 SquaredDifference TruncateDiv TruncateMod"
    " Xdivy Xlog1py Xlogy",
    traits.ELEMENTWISE,
)
define("AddV2 Mul RealDiv Sub", traits.ELEMENTWISE, traits.BROADCASTS_SHARDING)
define(
    "Angle BesselI0e BesselI1e Bucketize ComplexAbs Conj Cross Digamma Imag Lgamma"
    " PopulationCount Real _UnaryOpsComposition",
    traits.SAME_SHAPE,
)
define("OnesLike ZerosLike", traits.ELEMENTWISE, traits.SAME_SHAPE, traits.FILLS_LIKE)
define("Select", traits.ALONG_AXIS, traits.SIZE_ARITHMETIC)
