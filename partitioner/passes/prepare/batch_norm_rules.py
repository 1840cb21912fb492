"""Batch normalization and its gradient as arithmetic, with the outputs of the CPU kernels."""

import math

from partitioner.dialects import tf
from partitioner.ir import Operation
from partitioner.ir.types import DYNAMIC, shapes_agree, tensor_type, types_agree
from partitioner.rewrite.expand import check_plain
from partitioner.rewrite.formula import Formula, NotDecomposableError, Term, rsqrt, square

FORWARD = "tf.FusedBatchNormV3"
OLDER = tf.kinds("FusedBatchNorm FusedBatchNormV2")
GRADIENTS = tf.kinds("FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3")

_LAYOUTS = ("NHWC", "NCHW", "NDHWC", "NCDHW")


def is_training(op: Operation) -> bool:
    return op.attrs.flag("is_training", True)


class Norm:
    """The geometry of one op. Making it raises `NotDecomposableError` if the op must stay."""

    def __init__(self, op: Operation) -> None:
        check_plain(op)
        layout = op.attrs.get("data_format", "NHWC")
        if not isinstance(layout, str) or layout not in _LAYOUTS:
            raise NotDecomposableError(f"its `data_format` is none of {', '.join(_LAYOUTS)}")
        self.epsilon = _number(op, "epsilon", 1e-4)
        self.factor = _number(op, "exponential_avg_factor", 1.0)
        self.rank, self.channel = len(layout), layout.index("C")
        is_forward = op.kind == FORWARD
        x, scale = (
            op.operands[0 if is_forward else 1].type,
            op.operands[1 if is_forward else 2].type,
        )
        self.dtype = scale.element
        if not (x.is_float and scale.is_float and shapes_agree(x.shape, (DYNAMIC,) * self.rank)):
            raise NotDecomposableError(f"it cannot normalize {x} as {layout} with {scale}")
        if is_forward and not is_training(op):
            if any(result.users for result in op.results[1:]):
                raise NotDecomposableError("it is for inference, and more than `y` is used")
        elif x.shape is None or not x.is_static:
            raise NotDecomposableError(f"the shape of its input, {x}, is not known")
        elif 0 in x.shape:
            raise NotDecomposableError("its input is empty")
        shape = x.shape or (DYNAMIC,) * self.rank
        self.channels = shape[self.channel]
        self.axes = [axis for axis in range(self.rank) if axis != self.channel]
        self.samples = math.prod(shape[axis] for axis in self.axes)
        # Training with a factor of 1 ignores the running statistics, which may then be empty.
        ignores_running = is_forward and is_training(op) and self.factor == 1
        vectors = op.operands[1 if is_forward else 2 : 3 if ignores_running else 5]
        vectors += [each for each in op.results[1 : 5 if is_forward else 3] if each.users]
        vector = tensor_type(self.dtype, [self.channels])
        for values, wanted in ((vectors, vector), ([op.operands[0], op.result], x)):
            for value in values:
                if not types_agree(value.type, wanted):
                    raise NotDecomposableError(f"{value.label} is {value.type}, not {wanted}")

    def spread(self, vector: Term) -> Term:
        """One number for each channel, in a shape that broadcasts against the input."""
        trailing = self.rank - self.channel - 1
        return vector.reshape([self.channels, *[1] * trailing]) if trailing else vector

    def reduce(self, kind: str, tensor: Term) -> Term:
        return tensor.indexed(kind, [self.channels], self.axes)

    def blend(self, running: Term, batch: Term) -> Term:
        return batch if self.factor == 1 else running * (1 - self.factor) + batch * self.factor


def _number(op: Operation, name: str, default: float) -> float:
    value = op.attrs.get(name, default)
    if not isinstance(value, float):
        raise NotDecomposableError(f"its `{name}` is not a finite float32")
    return value


def _filler(formula: Formula, norm: Norm, index: int, shape: tuple[int, ...]) -> Term:
    """An output that holds nothing, in the kernel's shape unless the op declares another."""
    declared = formula.source.results[index].type
    if declared.shape is not None:
        shape = tuple(max(size, 0) for size in declared.shape)
    return formula.constant(0, norm.dtype, shape)


def forward(
    formula: Formula, x: Term, scale: Term, offset: Term, mean: Term, variance: Term
) -> list[Term]:
    norm = Norm(formula.source)
    x = x.as_dtype(norm.dtype)
    if not is_training(formula.source):
        multiplier = scale * rsqrt(variance + norm.epsilon)
        y = x * norm.spread(multiplier) + norm.spread(offset - mean * multiplier)
        return [y.as_dtype(formula.element)]
    batch_mean = norm.reduce("tf.Mean", x)
    centred = x - norm.spread(batch_mean)
    batch_variance = norm.reduce("tf.Mean", square(centred))
    y = centred * norm.spread(scale * rsqrt(batch_variance + norm.epsilon)) + norm.spread(offset)
    # Only the running variance gets Bessel's correction.
    unbiased = batch_variance * (norm.samples / max(norm.samples - 1, 1))
    return [
        y.as_dtype(formula.element),
        norm.blend(mean, batch_mean),
        norm.blend(variance, unbiased),
        batch_mean,
        batch_variance,
        _filler(formula, norm, 5, ()),
    ]


def gradient(
    formula: Formula, dy: Term, x: Term, scale: Term, mean: Term, variance: Term, *unused: Term
) -> list[Term]:
    norm = Norm(formula.source)
    dy = dy.as_dtype(norm.dtype)
    centred = x.as_dtype(norm.dtype) - norm.spread(mean)
    inverse_deviation = rsqrt(variance + norm.epsilon)
    total, weighted = norm.reduce("tf.Sum", dy), norm.reduce("tf.Sum", dy * centred)
    if is_training(formula.source):
        # The batch's own mean and variance depend on x too.
        slope = weighted * square(inverse_deviation) / norm.samples
        dy = dy - norm.spread(total / norm.samples) - centred * norm.spread(slope)
    dx = (dy * norm.spread(scale * inverse_deviation)).as_dtype(formula.element)
    fillers = [_filler(formula, norm, index, (0,)) for index in (3, 4)]
    return [dx, weighted * inverse_deviation, total, *fillers]
