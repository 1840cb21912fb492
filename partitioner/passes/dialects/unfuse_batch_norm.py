"""unfuse-hlo-batch-norm"""

from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.ir import Attr, Block, Builder, Module, Operation, Type, Value, attrs_of
from partitioner.ir.attributes import PROPERTIES, Opaque
from partitioner.ir.literals import dense
from partitioner.ir.types import I64, named_type, shapes_agree, tensor_type
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.placing import placement
from partitioner.rewrite.rewriter import Rewriter

_KINDS = ("mhlo.batch_norm_inference", "stablehlo.batch_norm_inference")
_DTYPES = ("bf16", "f16", "f32", "f64")


@dataclass(frozen=True)
class UnfuseHloBatchNorm(Pass):
    """Rewrites `batch_norm_inference` of MHLO and StableHLO as arithmetic of the same dialect.

    The result is `(x - mean) * (scale * rsqrt(variance + epsilon)) + offset`. The op stays unless
    its tensors have known ranks and one floating-point type, and it has no sharding.
    """

    name = "unfuse-hlo-batch-norm"
    anchors = _KINDS
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        for op in module.body.find(*_KINDS):
            if obstacle := _obstacle(op):
                context.decide(op, "kept", obstacle)
            else:
                _unfuse(op, context.rewriter)


def _obstacle(op: Operation) -> str:
    attrs = op.attrs.with_properties()
    if len(op.operands) != 5 or len(op.results) != 1 or not isinstance(attrs.get("epsilon"), float):
        return "it lacks five operands, one result or a finite `epsilon`"
    x, *vectors = [each.type for each in op.operands]
    axis = attrs.integer("feature_index", -1)
    if x.shape is None or not 0 <= axis < len(x.shape):
        return "its `feature_index` is not known to be an axis of its input"
    features = x.shape[axis : axis + 1]
    if any(each.shape is None or not shapes_agree(each.shape, features) for each in vectors):
        return "its statistics are not known to have one value for each feature"
    if x.dtype not in _DTYPES or any(v.dtype != x.dtype for v in (*vectors, op.result.type)):
        return "its tensors do not have one floating-point type"
    return "it has a sharding" if "mhlo.sharding" in attrs else ""


class _Hlo:
    """Makes detached ops in the dialect and on the device of `source`."""

    def __init__(self, source: Operation) -> None:
        self.block = Block()
        self._builder = Builder.at_end(self.block, source)
        self._dialect = source.kind.partition(".")[0]
        self._placement = placement(source.attrs)
        self._shapes: dict[Value, Value] = {}

    def make(self, name: str, operands: list[Value], type: Type, **properties: Attr) -> Value:
        own = {PROPERTIES: attrs_of(properties)} if properties else {}
        kind = name if "." in name else f"{self._dialect}.{name}"
        return self._builder.value(kind, operands, type, {**self._placement, **own})

    def broadcast(self, value: Value, like: Value, axes: list[int]) -> Value:
        dims: Attr = dense(axes, tensor_type(I64, [len(axes)]))
        if self._dialect == "stablehlo":
            dims = Opaque(f"array<i64: {axes[0]}>" if axes else "array<i64>")
        if like.type.is_static:
            return self.make("broadcast_in_dim", [value], like.type, broadcast_dimensions=dims)
        if like not in self._shapes:
            sizes = tensor_type(named_type("index"), [len(like.type.shape or ())])
            self._shapes[like] = self.make("shape.shape_of", [like], sizes)
        operands = [value, self._shapes[like]]
        return self.make("dynamic_broadcast_in_dim", operands, like.type, broadcast_dimensions=dims)


def _unfuse(op: Operation, rewriter: Rewriter) -> None:
    x, scale, offset, mean, variance = op.operands
    attrs, hlo = op.attrs.with_properties(), _Hlo(op)
    axes, scalar = [attrs.integer("feature_index")], tensor_type(x.type.element, ())
    small = attrs["epsilon"]
    assert isinstance(small, float)
    epsilon = hlo.make("constant", [], scalar, value=dense(small, scalar))
    padded = hlo.make("add", [variance, hlo.broadcast(epsilon, variance, [])], variance.type)
    factor = hlo.make("multiply", [scale, hlo.make("rsqrt", [padded], padded.type)], scale.type)
    y = x
    for name, vector in (("subtract", mean), ("multiply", factor), ("add", offset)):
        y = hlo.make(name, [y, hlo.broadcast(vector, x, axes)], x.type)
    last = hlo.block.terminator
    last.name = op.name
    last.set_results(op.results)
    op.results = []
    rewriter.substitute(op, list(hlo.block.ops), [last], "more devices run plain arithmetic")
