"""Products of matrices and tensors."""

from partitioner.ir.types import DYNAMIC, Dims
from partitioner.ops import costs, traits
from partitioner.ops.record import define
from partitioner.ops.shaping import Inferred, ShapeMismatchError, Site, broadcast, merge, spell


def _product(left: Dims, right: Dims, flips_left: bool, flips_right: bool) -> Dims:
    """The rows and columns of the product of the last two dimensions."""
    if min(len(left), len(right)) < 2:
        raise ShapeMismatchError(f"needs matrices and has {spell(left)} and {spell(right)}")
    rows, inner = (left[-1], left[-2]) if flips_left else left[-2:]
    other, columns = (right[-1], right[-2]) if flips_right else right[-2:]
    if inner != other and DYNAMIC not in (inner, other):
        raise ShapeMismatchError(
            f"multiplies {spell(left)}{' transposed' * flips_left} by"
            f" {spell(right)}{' transposed' * flips_right}: {inner} columns against {other} rows"
        )
    return rows, columns


def _matmul(site: Site) -> Inferred:
    flips = bool(site.attr("transpose_a")), bool(site.attr("transpose_b"))
    return _product(site.ranked(0, 2), site.ranked(1, 2), *flips)


def _batch_matmul(site: Site) -> Inferred:
    left, right = site.shape(0), site.shape(1)
    if left is None or right is None:
        return None
    matrix = _product(left, right, bool(site.attr("adj_x")), bool(site.attr("adj_y")))
    return (*(broadcast(left[:-2], right[:-2]) or ()), *matrix)


def _einsum(site: Site) -> Inferred:
    equation = site.attr("equation").replace(" ", "")
    inputs, output = equation.split("->")
    sizes: dict[str, int] = {}
    batch: Dims | None = ()
    for term, type in zip(inputs.split(","), site.types, strict=True):
        head, dots, tail = term.partition("...")
        shape = type.shape
        if shape is None:
            batch = None if dots else batch
            shape = (DYNAMIC,) * len(head + tail)
        end = len(shape) - len(tail)
        if end < len(head) or (not dots and end != len(head)):
            raise ShapeMismatchError(f"has {spell(shape)} for the term {term!r} of {equation!r}")
        batch = broadcast(batch, shape[len(head) : end])
        for label, size in zip(head + tail, shape[: len(head)] + shape[end:], strict=True):
            other = sizes.get(label, 1)
            if other != size and min(other, size) > 1:
                raise ShapeMismatchError(f"has {other} and {size} for {label!r} in {equation!r}")
            # XLA stretches a size of 1, where the host's kernel refuses it.
            sizes[label] = size if other == 1 or (other == DYNAMIC and size != 1) else other
    head, dots, tail = output.partition("...")
    if dots and batch is None:
        return None
    before, after = ([sizes.get(label, DYNAMIC) for label in part] for part in (head, tail))
    return (*before, *(batch if dots and batch else ()), *after)


def _same_batch_matmul(site: Site) -> Inferred:
    """The first BatchMatMul does not broadcast."""
    left, right = site.shape(0), site.shape(1)
    rank = len(left or right or ())
    if not rank:
        return None
    left, right = site.ranked(0, rank), site.ranked(1, rank)
    matrix = _product(left, right, bool(site.attr("adj_x")), bool(site.attr("adj_y")))
    return (*(merge(left[:-2], right[:-2]) or ()), *matrix)


define("MatMul", traits.MATMUL, shape=_matmul, cost=costs.matmul)
define("BatchMatMul", traits.MATMUL, shape=_same_batch_matmul, cost=costs.matmul)
define("BatchMatMulV2 BatchMatMulV3", traits.MATMUL, shape=_batch_matmul, cost=costs.matmul)
define("Einsum", traits.MATMUL, shape=_einsum, cost=costs.matmul)
define("XlaEinsum", shape=_einsum, cost=costs.matmul)
define(
    "SparseMatMul UniformQuantizedDot UniformQuantizedDotHybrid _FusedMatMul",
    shape=_matmul,
    cost=costs.matmul,
)
define("RiscDot", shape=_matmul)
