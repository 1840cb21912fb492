"""Ops that build, read and replace the diagonals of matrices."""

from partitioner.ir.types import DYNAMIC
from partitioner.ops import folding
from partitioner.ops.record import define
from partitioner.ops.shaping import Inferred, Site, like, merge


def _diag(site: Site) -> Inferred:
    shape = site.shape(0)
    return None if shape is None else shape * 2


def _diag_part(site: Site) -> Inferred:
    shape = site.shape(0)
    return None if shape is None else merge(shape[: len(shape) // 2], shape[len(shape) // 2 :])


def _band(site: Site) -> tuple[int, ...] | None:
    """The lowest and the highest diagonal. The first versions of the ops have the main one."""
    band = site.integers(1) if len(site.types) > 1 else (0,)
    return (band[0], band[-1]) if band else None


def _matrix_diag(site: Site) -> Inferred:
    shape, band = site.shape(0), _band(site)
    if not shape or band is None:
        return None
    low, high = band
    rows, columns = (site.integer(2), site.integer(3)) if len(site.types) > 1 else (-1, -1)
    if shape[-1] != DYNAMIC and rows is not None and columns is not None:
        least_rows, least_columns = shape[-1] - min(high, 0), shape[-1] + max(low, 0)
        if rows == columns == -1:
            rows = columns = max(least_rows, least_columns)
        rows = least_rows if rows == -1 else rows
        columns = least_columns if columns == -1 else columns
    sizes = [DYNAMIC if each is None else each for each in (rows, columns)]
    return (*shape[: -1 if low == high else -2], *sizes)


def _matrix_diag_part(site: Site) -> Inferred:
    shape, band = site.shape(0), _band(site)
    if shape is None or band is None:
        return None
    (low, high), (rows, columns) = band, shape[-2:]
    length = min(rows + min(high, 0), columns - max(low, 0))
    diagonals = () if low == high else (high - low + 1,)
    return (*shape[:-2], *diagonals, DYNAMIC if DYNAMIC in (rows, columns) else length)


define("Diag", shape=_diag)
define("DiagPart", shape=_diag_part)
define("MatrixBandPart", shape=like(0), fold=folding.band)
define("MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3", shape=like(0), fold=folding.main_diagonal)
define("MatrixDiag MatrixDiagV2 MatrixDiagV3", shape=_matrix_diag)
define("MatrixDiagPart MatrixDiagPartV2 MatrixDiagPartV3", shape=_matrix_diag_part)
