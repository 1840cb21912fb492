from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.ir import Module
from partitioner.ir.types import F32, I1
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.expand import expansion
from partitioner.rewrite.formula import Formula, NotDecomposableError, Term, square, where
from partitioner.rewrite.patterns import apply_patterns


@dataclass(frozen=True)
class ExpandGradients(Pass):
    """Rewrites BiasAddGrad as a Sum, and RsqrtGrad as elementwise arithmetic.

    BiasAddGrad needs an input of known rank. Half types are summed in float32. Like its kernel,
    RsqrtGrad gives 0 where the incoming gradient is 0, even if `y` is infinite.
    """

    name = "expand-gradients"
    anchors = ("tf.BiasAddGrad", "tf.RsqrtGrad")
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        reason = "more devices run primitive ops"
        patterns = {
            "tf.BiasAddGrad": expansion(_bias_add_grad, reason),
            "tf.RsqrtGrad": expansion(_rsqrt_grad, reason),
        }
        apply_patterns(module.body.find(*patterns), patterns, context.rewriter, once=True)


def _bias_add_grad(formula: Formula, gradient: Term) -> list[Term]:
    shape, layout = gradient.type.shape, formula.source.attrs.get("data_format", "NHWC")
    if shape is None:
        raise NotDecomposableError("the rank of its input is not known")
    if len(shape) < 2 or layout not in ("NHWC", "NCHW"):
        raise NotDecomposableError("its input and `data_format` give no channel dimension")
    channel = 1 if layout == "NCHW" else len(shape) - 1
    others = [axis for axis in range(len(shape)) if axis != channel]
    wide = gradient.cast(F32) if gradient.type.dtype in ("f16", "bf16") else gradient
    return [wide.indexed("tf.Sum", [shape[channel]], others).as_dtype(formula.element)]


def _rsqrt_grad(formula: Formula, y: Term, dy: Term) -> list[Term]:
    if y.type.dtype.startswith("complex"):
        y = y.apply("tf.Conj")
    elif not y.type.is_float:
        raise NotDecomposableError(f"there is no square root of {y.type}")
    zero = formula.constant(0, formula.element)
    return [where(formula.binary("tf.Equal", dy, zero, I1), zero, dy * y * -0.5 * square(y))]
