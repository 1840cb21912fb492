"""Decompositions and solvers, over batches of matrices."""

from collections.abc import Callable

from partitioner.ir.types import DYNAMIC, Dims
from partitioner.ops.record import define
from partitioner.ops.shaping import (
    Inferred,
    ShapeMismatchError,
    ShapeRule,
    Site,
    broadcast,
    like,
    merge_dim,
    spell,
)

_MatrixRule = Callable[[Site, Dims, int, int], Inferred | list[Inferred]]
"""Is given the first operand's batch dimensions, rows and columns."""


def _of_matrices(rule: _MatrixRule, *, square: bool) -> ShapeRule:
    def shapes(site: Site) -> Inferred | list[Inferred]:
        shape = site.shape(0)
        if shape is None:
            return None
        if len(shape) < 2 or (square and DYNAMIC not in shape[-2:] and shape[-1] != shape[-2]):
            raise ShapeMismatchError(f"needs {'square ' * square}matrices and has {spell(shape)}")
        rows, columns = (max(shape[-2:]),) * 2 if square else shape[-2:]
        return rule(site, shape[:-2], rows, columns)

    return shapes


def _solve(site: Site, batch: Dims, rows: int, columns: int) -> Inferred:
    sides = site.shape(1)
    if sides is None:
        return None
    return (*(broadcast(batch, sides[:-2]) or ()), merge_dim(rows, sides[-2]), sides[-1])


def _least_squares(site: Site, batch: Dims, rows: int, columns: int) -> Inferred:
    return (*batch, columns, (site.shape(1) or (DYNAMIC,))[-1])


def _qr(site: Site, batch: Dims, rows: int, columns: int) -> list[Inferred]:
    inner = rows if site.attr("full_matrices") else min(rows, columns)
    return [(*batch, rows, inner), (*batch, inner, columns)]


def _svd(site: Site, batch: Dims, rows: int, columns: int) -> list[Inferred]:
    """Vectors that are not computed are placeholders, whose shape each kernel chooses."""
    least = min(rows, columns)
    if site.attr("compute_uv") is False:
        return [(*batch, least), None, None]
    left, right = (least, least) if site.attr("full_matrices") is False else (rows, columns)
    return [(*batch, least), (*batch, rows, left), (*batch, columns, right)]


def _eigen(site: Site, batch: Dims, size: int, _: int) -> list[Inferred]:
    return [(*batch, size), (*batch, size, size) if site.attr("compute_v") else None]


def _xla_eigen(site: Site, batch: Dims, size: int, _: int) -> list[Inferred]:
    """The kernel gives the values first."""
    return [(*batch, size), (*batch, size, size)]


def _square(names: str, rule: _MatrixRule) -> None:
    define(names, shape=_of_matrices(rule, square=True))


_square("Cholesky CholeskyGrad MatrixInverse", lambda site, batch, n, _: (*batch, n, n))
_square("MatrixLogarithm MatrixSquareRoot", lambda site, batch, n, _: (*batch, n, n))
_square("LogMatrixDeterminant MatrixDeterminant", lambda site, batch, n, _: batch)
_square("Lu", lambda site, batch, n, _: [(*batch, n, n), (*batch, n)])
_square("MatrixSolve MatrixTriangularSolve", _solve)
_square("Eig SelfAdjointEigV2", _eigen)
_square("XlaSelfAdjointEig", _xla_eigen)
define("MatrixSolveLs", shape=_of_matrices(_least_squares, square=False))
define("Qr", shape=_of_matrices(_qr, square=False))
define("Svd XlaSvd", shape=_of_matrices(_svd, square=False))
define("TridiagonalSolve", shape=like(1))
define("TridiagonalMatMul", shape=like(3))
