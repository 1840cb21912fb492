"""Ops that read or change a part of a variable, or ask for its shape."""

from functools import partial

from partitioner.dialects import tf
from partitioner.ir import Attr, Attrs, attrs_of
from partitioner.ir.types import DYNAMIC, I64, tensor_type
from partitioner.rewrite.formula import (
    Formula,
    NotDecomposableError,
    Rule,
    Term,
    Variable,
)

_SLICE_MASKS = ("begin_mask", "ellipsis_mask", "end_mask", "new_axis_mask", "shrink_axis_mask")
_XLA_TAKES_SCALARS = tf.kinds("TensorScatterAdd TensorScatterUpdate")


def variable_shape(f: Formula, var: Variable) -> Term:
    type, dims = f.source.result.type, var.type.shape
    # A write may resize the variable, whatever its handle declares. In a cluster, lifting gives the
    # read the value that it sees, and simplification then folds what is certain.
    if not f.thorough and dims is not None and var.type.is_static and type.is_integer:
        return f.constant(list(dims), type.element, [len(dims)])
    return f.call(tf.SHAPE, [var.read()], type)


def gather(f: Formula, var: Variable, indices: Term) -> Term:
    batch_dims = f.source.attrs.integer("batch_dims")
    if batch_dims < 0:
        if indices.type.shape is None or len(indices.type.shape) < -batch_dims:
            raise NotDecomposableError("its negative `batch_dims` names no known axis")
        batch_dims += len(indices.type.shape)
    operands = [var.read(), indices, f.constant(batch_dims, I64)]
    attrs = _with_host_tag(f, {"batch_dims": batch_dims})
    return f.call("tf.GatherV2", operands, f.source.result.type, attrs)


def gather_nd(f: Formula, var: Variable, indices: Term) -> Term:
    attrs = _with_host_tag(f, _index_policy(f))
    return f.call("tf.GatherNd", [var.read(), indices], f.source.result.type, attrs)


def scatter_nd(kind: str, f: Formula, var: Variable, indices: Term, updates: Term) -> None:
    var.write(var.read().apply(kind, indices, updates, attrs=_index_policy(f)))


def scatter(kind: str, f: Formula, var: Variable, indices: Term, updates: Term) -> None:
    """Row numbers are index vectors of length one."""
    old = var.read()
    if not (f.on_device and kind in _XLA_TAKES_SCALARS):
        updates = _one_row_per_index(f, old, indices, updates)
        if not indices.type.shape:
            # The index may be a scalar, and the CPU's pure scatters need a list of them.
            indices, updates = _new_axis(f, indices, first=True), _new_axis(f, updates, first=True)
    vectors = _new_axis(f, indices, first=False)
    var.write(old.apply(kind, vectors, updates, attrs=_index_policy(f)))


def scatter_product(kind: str, f: Formula, var: Variable, indices: Term, updates: Term) -> None:
    """No pure scatter multiplies, so this finds each row's factor: 1 where no index names it."""
    old = var.read()
    factors = _one_row_per_index(f, old, indices, updates)
    if old.type.shape and old.type.shape[0] != DYNAMIC:
        rows = f.constant(old.type.shape[0], I64)
    else:
        first = f.constant(0, I64)
        operands = [_shape(f, old), first, first]
        rows = f.call("tf.GatherV2", operands, first.type, attrs_of({"batch_dims": 0}))
    products = f.call("tf.UnsortedSegmentProd", [factors, indices, rows], old.type)
    var.write(f.binary(kind, old, products))


def strided_slice_assign(
    f: Formula, var: Variable, begin: Term, end: Term, strides: Term, value: Term
) -> None:
    masks = attrs_of({name: f.source.attrs.integer(name) for name in _SLICE_MASKS})
    old = var.read()
    var.write(old.apply("tf.TensorStridedSliceUpdate", begin, end, strides, value, attrs=masks))


def _new_axis(f: Formula, x: Term, *, first: bool) -> Term:
    dims, element = x.type.shape, x.type.element
    if dims is not None:
        dims = (1, *dims) if first else (*dims, 1)
    axis = f.constant(0, I64) if first else f.constant(-1, element)
    return f.call("tf.ExpandDims", [x, axis], tensor_type(element, dims))


def _shape(f: Formula, x: Term) -> Term:
    rank = DYNAMIC if x.type.shape is None else len(x.type.shape)
    return f.call(tf.SHAPE, [x], tensor_type(I64, [rank]))


def _one_row_per_index(f: Formula, old: Term, indices: Term, updates: Term) -> Term:
    """A variable's scatter takes one scalar for all its updates; the pure ops do not."""
    if updates.type.shape:
        return updates
    if old.type.is_static and indices.type.is_static:
        dims = [*(indices.type.shape or ()), *(old.type.shape or ())[1:]]
        shape = f.constant(dims, I64, [len(dims)])
        return f.call("tf.BroadcastTo", [updates, shape], tensor_type(f.element, dims))
    vector = tensor_type(I64, [DYNAMIC])
    after_first = [f.constant([1], I64, [1]), f.constant([-1], I64, [1])]
    row = f.call("tf.Slice", [_shape(f, old), *after_first], vector)
    shape = f.call("tf.ConcatV2", [_shape(f, indices), row, f.constant(0, I64)], vector)
    return f.call("tf.BroadcastTo", [updates, shape], tensor_type(f.element))


def _index_policy(f: Formula) -> Attrs:
    return attrs_of({"bad_indices_policy": f.source.attrs.string("bad_indices_policy")})


def _with_host_tag(f: Formula, attrs: dict[str, Attr]) -> Attrs:
    """A lookup that the user put on the host stays there."""
    tag = f.source.attrs.get(tf.OUTSIDE_TAG)
    return attrs_of(attrs if tag is None else {**attrs, tf.OUTSIDE_TAG: tag})


RULES: dict[str, Rule] = {
    "tf.ResourceGather": gather,
    "tf.ResourceScatterAdd": partial(scatter, "tf.TensorScatterAdd"),
    "tf.ResourceScatterUpdate": partial(scatter, "tf.TensorScatterUpdate"),
    "tf.VariableShape": variable_shape,
}

CLUSTER_RULES: dict[str, Rule] = {
    "tf.ResourceGatherNd": gather_nd,
    "tf.ResourceScatterDiv": partial(scatter_product, "tf.Div"),
    "tf.ResourceScatterMul": partial(scatter_product, "tf.Mul"),
    "tf.ResourceStridedSliceAssign": strided_slice_assign,
    **{
        f"tf.ResourceScatter{name}": partial(scatter, f"tf.TensorScatter{name}")
        for name in ("Max", "Min", "Sub")
    },
    **{
        f"tf.ResourceScatterNd{name}": partial(scatter_nd, f"tf.TensorScatter{name}")
        for name in ("Add", "Max", "Min", "Sub", "Update")
    },
}
