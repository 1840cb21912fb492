"""Arithmetic, comparisons, casts and activations."""

import functools
import operator
from collections.abc import Callable

from partitioner.ir.types import DYNAMIC, Dims, handle_type, shapes_broadcast, tensor_type
from partitioner.ops import costs, folding, shaping, traits
from partitioner.ops.elements import is_small, reshaped, spread
from partitioner.ops.record import define
from partitioner.ops.shaping import Inferred, Known, OneResultRule, ShapeRule, Site
from partitioner.ops.traits import Trait

_same = shaping.like(0)


def _equal_shapes(site: Site) -> Dims | None:
    shape = None
    for each in site.types:
        shape = shaping.merge(shape, each.shape)
    return shape


def _mapped(function: Callable[[int], int]) -> OneResultRule:
    def rule(site: Site) -> Inferred:
        shape, values = site.shape(0), site.known[0]
        if shape is None or values is None:
            return shape
        return Known(shape, tuple([None if e is None else int(function(e)) for e in values]))

    return rule


def _paired(
    function: Callable[[int, int], int | None], absorbing: int | None = None
) -> OneResultRule:
    """An operand that is `absorbing` is the result, whatever the other one is."""

    def apply(left: int | None, right: int | None) -> int | None:
        if left is None or right is None:
            return absorbing if absorbing in (left, right) else None
        result = function(left, right)
        return None if result is None else int(result)

    def rule(site: Site) -> Inferred:
        shape = shaping.broadcast_all(site)
        if shape is None or not any(site.known) or not is_small(shape):
            return shape
        return Known(shape, tuple(map(apply, spread(site, 0, shape), spread(site, 1, shape))))

    return rule


def _equality(function: Callable[[int, int], int]) -> ShapeRule:
    strict = _paired(function)

    def rule(site: Site) -> Inferred:
        if site.attrs.flag("incompatible_shape_error", True):
            return strict(site)
        # Shapes that do not broadcast then give a scalar.
        left, right = site.shape(0), site.shape(1)
        if left is None or right is None:
            return None
        pairs = zip(left[::-1], right[::-1], strict=False)
        if all(1 in (a, b) or a == b != DYNAMIC for a, b in pairs):
            return strict(site)
        return None if shapes_broadcast(left, right) else ()

    return rule


def _truncated_quotient(left: int, right: int) -> int | None:
    if right == 0:
        return None
    return left // right if (left < 0) == (right < 0) else -(-left // right)


def _truncated_remainder(left: int, right: int) -> int | None:
    quotient = _truncated_quotient(left, right)
    return None if quotient is None else left - right * quotient


def _power(base: int, exponent: int) -> int | None:
    return int(base**exponent) if 0 <= exponent < 64 else None


_to_boolean = _mapped(bool)


def _cast(site: Site) -> Inferred:
    if site.results[0].is_float and site.shape(0) == ():
        return shaping.whole_float(site.integer(0), site.results[0].dtype)
    return _to_boolean(site) if site.results[0].dtype == "i1" else reshaped(site, site.shape(0))


def _add_n(site: Site) -> Inferred:
    shape = _equal_shapes(site)
    if lists := [each for each in site.types if len(each.subtypes) == 1]:
        # The gradient of a loop adds lists, and the kernel merges their elements' shapes.
        held = [each.subtypes[0] for each in lists]
        element = functools.reduce(shaping.merge, [each.shape for each in held])
        return tensor_type(handle_type("variant", [tensor_type(held[0].element, element)]), shape)
    parts = [part for i in range(len(site.types)) if (part := site.integers(i))]
    if shape is None or len(parts) < len(site.types):
        return shape
    return Known(shape, tuple([sum(each) for each in zip(*parts, strict=True)]))


def _filled(value: int) -> ShapeRule:
    def rule(site: Site) -> Inferred:
        type = site.types[0]
        if type.subtypes:
            return type
        if type.shape is None or type.is_float or not is_small(type.shape):
            return type.shape
        return Known(type.shape, (value,) * shaping.size_of(type.shape))

    return rule


def _chosen(site: Site, shape: Dims | None) -> Inferred:
    if shape is None or not any(site.known[1:]) or not is_small(shape):
        return shape
    triples = zip(
        spread(site, 0, shape), spread(site, 1, shape), spread(site, 2, shape), strict=True
    )
    values = [a if test or a == b else None if test is None else b for test, a, b in triples]
    return Known(shape, tuple(values))


def _select(site: Site) -> Inferred:
    test, shape = site.shape(0), shaping.merge(site.shape(1), site.shape(2))
    if test is not None and len(test) > 1:
        shape = shaping.merge(shape, test)
    elif test and shape:
        shape = (shaping.merge_dim(test[0], shape[0]), *shape[1:])  # A vector chooses whole rows.
    return _chosen(site, shape) if test in ((), shape) else shape


def _select_v2(site: Site) -> Inferred:
    return _chosen(site, shaping.broadcast_all(site))


def _unary(names: str, rule: ShapeRule, floats: str = "") -> None:
    """`floats` names the NumPy function that folds floats exactly."""
    fold = folding.exact(floats) if floats else folding.integers
    define(names, traits.ELEMENTWISE, traits.SAME_SHAPE, shape=rule, fold=fold)


def _binary(names: str, rule: ShapeRule, floats: str = "", *more: Trait) -> None:
    fold = folding.exact(floats) if floats else folding.integers
    define(names, traits.ELEMENTWISE, *more, shape=rule, fold=fold)


define(
    "Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh Elu Erf Erfc Exp Expm1 Floor Inv Invert"
    " IsFinite IsInf IsNan LeakyRelu Log Log1p Reciprocal Relu Relu6 Rint Round Rsqrt Selu Sigmoid"
    " Sin Sinh Softplus Softsign Sqrt Tan Tanh",
    traits.ELEMENTWISE,
    traits.SAME_SHAPE,
    shape=_same,
)
define(
    "Angle BesselI0e BesselI1e Bucketize ComplexAbs Conj Digamma Imag Lgamma PopulationCount Real"
    " _UnaryOpsComposition",
    traits.SAME_SHAPE,
    shape=_same,
)
define("BesselI0 BesselI1 Erfinv Ndtri StochasticCastToInt", shape=_same)
_unary("Abs", _mapped(abs), "abs")
_unary("LogicalNot", _mapped(operator.not_))
_unary("Neg", _mapped(operator.neg), "negative")
_unary("Sign", _mapped(lambda value: (value > 0) - (value < 0)))
_unary("Square", _mapped(lambda value: value * value), "square")
define("Cast", traits.ELEMENTWISE, traits.SAME_SHAPE, shape=_cast, fold=folding.cast)

_FILLS = (traits.ELEMENTWISE, traits.SAME_SHAPE, traits.FILLS_LIKE)
define("OnesLike", *_FILLS, shape=_filled(1), fold=folding.filled(1), cost=costs.copies)
define("ZerosLike", *_FILLS, shape=_filled(0), fold=folding.filled(0), cost=costs.copies)

define(
    "EluGrad LeakyReluGrad ReciprocalGrad Relu6Grad ReluGrad RsqrtGrad SeluGrad SigmoidGrad"
    " SoftplusGrad SoftsignGrad SqrtGrad TanhGrad",
    traits.ELEMENTWISE,
    traits.SAME_SHAPE,
    shape=_equal_shapes,
)
define("Cross", traits.SAME_SHAPE, shape=_equal_shapes)
define("AddN", traits.ELEMENTWISE, shape=_add_n, fold=folding.integers, cost=costs.sum_of_operands)
define("ClipByValue", traits.ELEMENTWISE, shape=_same)

define(
    "Atan2 LeftShift MulNoNan RightShift SquaredDifference Xdivy Xlog1py Xlogy",
    traits.ELEMENTWISE,
    shape=shaping.broadcast_all,
)
define(
    "ApproximateEqual Betainc Complex Igamma IgammaGradA Igammac NextAfter Polygamma"
    " RandomGammaGrad Zeta",
    shape=shaping.broadcast_all,
)
define("DivNoNan", traits.ELEMENTWISE, shape=shaping.broadcast_all, fold=folding.quotient)
define(
    "RealDiv",
    traits.ELEMENTWISE,
    traits.BROADCASTS_SHARDING,
    shape=shaping.broadcast_all,
    fold=folding.quotient,
)
_binary("Add", _paired(operator.add), "add")
_binary("AddV2", _paired(operator.add), "add", traits.BROADCASTS_SHARDING)
_binary("Mul", _paired(operator.mul, 0), "multiply", traits.BROADCASTS_SHARDING)
_binary("Sub", _paired(operator.sub), "subtract", traits.BROADCASTS_SHARDING)
_binary("Div TruncateDiv", _paired(_truncated_quotient))
_binary("Mod TruncateMod", _paired(_truncated_remainder))
_binary("FloorDiv", _paired(lambda left, right: left // right if right else None))
_binary("FloorMod", _paired(lambda left, right: left % right if right else None))
_binary("Maximum", _paired(max))
_binary("Minimum", _paired(min))
_binary("Pow", _paired(_power))
_binary("BitwiseAnd LogicalAnd", _paired(operator.and_, 0))
_binary("BitwiseOr", _paired(operator.or_))
_binary("BitwiseXor", _paired(operator.xor))
_binary("LogicalOr", _paired(operator.or_, 1))

_binary("Equal", _equality(operator.eq), "equal")
_binary("NotEqual", _equality(operator.ne), "not_equal")
_binary("Greater", _paired(operator.gt), "greater")
_binary("GreaterEqual", _paired(operator.ge), "greater_equal")
_binary("Less", _paired(operator.lt), "less")
_binary("LessEqual", _paired(operator.le), "less_equal")

_CHOOSES = folding.moves_all_but_first
define("Select", traits.ALONG_AXIS, traits.SIZE_ARITHMETIC, shape=_select, fold=_CHOOSES)
define("SelectV2", traits.ELEMENTWISE, shape=_select_v2, fold=_CHOOSES)
define("RiscAdd", shape=shaping.broadcast_all)
