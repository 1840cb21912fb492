import numpy as np

from tests.with_tensorflow.draw import Draw


def unary(make, key="x", **attrs):
    return lambda d: {key: make(d, d.shape(smallest=0)), **attrs}


def alike(keys, make=Draw.floats):
    def case(d):
        shape = d.shape()
        return {key: make(d, shape) for key in keys.split()}

    return case


def binary(*makers, keys="x y"):
    def case(d):
        shape, make = d.shape(), d.choice(makers)
        return {key: make(d, d.narrowed(shape)) for key in keys.split()}

    return case


def nonzero(d, shape):
    return np.asarray(d.integers(shape) * 2 + 1, np.int32)


def natural(d, shape):
    return d.integers(shape, 0, 5)


def complexes(d, shape):
    return d.floats(shape).astype(np.complex64)


def equality(d):
    if d.chance(0.7):
        return binary(Draw.integers, Draw.floats)(d)
    return {
        "x": d.integers(d.shape()),
        "y": d.integers(d.shape()),
        "incompatible_shape_error": False,
    }


def quotient(d):
    """Only a divisor that is a power of two folds."""
    shape = d.shape()
    divisor = np.full(d.narrowed(shape), d.choice([0.25, -2, 8, 3]), np.float32)
    return {"x": np.asarray(d.floats(d.narrowed(shape)) + np.float32(0.1)), "y": divisor}


def cast(d):
    make = d.choice([Draw.integers, Draw.floats, Draw.booleans])
    return {"x": make(d, d.shape()), "DstT": d.choice(["int64", "uint8", "bool", "float32"])}


def select(d):
    shape = d.shape()
    condition = d.booleans(d.choice([[], shape[:1], shape]))
    return {"condition": condition, "x": d.integers(shape), "y": d.integers(shape)}


def select_v2(d):
    shape = d.shape()
    branches = {key: d.integers(d.narrowed(shape)) for key in "te"}
    return {"condition": d.booleans(d.narrowed(shape)), **branches}


CASES = {
    "Acos Acosh Asin Asinh Atan Atanh BesselI0 BesselI0e BesselI1 BesselI1e Ceil Cos Cosh Digamma"
    " Erf Erfc Erfinv Exp Expm1 Floor Inv IsFinite IsInf IsNan Lgamma Log Log1p Ndtri Reciprocal"
    " Rint Round Rsqrt Sigmoid Sin Sinh Tan Tanh Sqrt": unary(Draw.floats),
    "Elu LeakyRelu Relu Relu6 Selu Softplus Softsign": unary(Draw.floats, "features"),
    "Abs Neg OnesLike Sign Square ZerosLike": unary(Draw.numbers),
    "Invert PopulationCount": unary(Draw.integers),
    "LogicalNot": unary(Draw.booleans),
    "Angle Conj Imag Real": unary(complexes, "input"),
    "ComplexAbs": unary(complexes),
    "Bucketize": unary(Draw.floats, "input", boundaries=[0.0, 1.0]),
    "Cast": cast,
    "EluGrad SeluGrad": alike("gradients outputs"),
    "LeakyReluGrad Relu6Grad ReluGrad SoftplusGrad SoftsignGrad": alike("gradients features"),
    "ReciprocalGrad RsqrtGrad SigmoidGrad SqrtGrad TanhGrad": alike("y dy"),
    "ApproximateEqual": alike("x y"),
    "Betainc": alike("a b x"),
    "ClipByValue": alike("t clip_value_min clip_value_max"),
    "Cross": lambda d: dict.fromkeys("ab", d.floats([*d.shape(), 3])),
    "AddN": lambda d: {"inputs": list(alike("a b c", Draw.integers)(d).values())},
    "Add AddV2 Greater GreaterEqual Less LessEqual Maximum Minimum Mul Sub": binary(
        Draw.integers, Draw.floats
    ),
    "Div FloorDiv FloorMod Mod TruncateDiv TruncateMod": binary(nonzero),
    "BitwiseAnd BitwiseOr BitwiseXor LeftShift RightShift": binary(Draw.integers),
    "DivNoNan RealDiv": quotient,
    "Atan2 MulNoNan SquaredDifference Xdivy Xlog1py Xlogy": binary(Draw.floats),
    "Igamma IgammaGradA Igammac": binary(Draw.floats, keys="a x"),
    "Polygamma": binary(Draw.floats, keys="a x"),
    "Complex": binary(Draw.floats, keys="real imag"),
    "NextAfter": binary(Draw.floats, keys="x1 x2"),
    "RandomGammaGrad": binary(Draw.floats, keys="alpha sample"),
    "Zeta": binary(Draw.floats, keys="x q"),
    "Pow": binary(natural),
    "LogicalAnd LogicalOr": binary(Draw.booleans),
    "Equal NotEqual": equality,
    "Select": select,
    "SelectV2": select_v2,
}
SAYS_LESS = {
    "ApproximateEqual Betainc": "XLA broadcasts their operands, and TensorFlow does not.",
    "Equal NotEqual": "Sizes that may not broadcast may give a scalar.",
}
