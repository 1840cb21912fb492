import numpy as np

from tests.with_tensorflow.cases import Cases, ones, sizes
from tests.with_tensorflow.draw import i32

CASES = Cases()
SAYS_LESS = {"MatrixSolve": "XLA broadcasts the batches"}
ONLY_XLA = {"XlaSelfAdjointEig XlaSvd": "has no host kernel for these operands"}


@CASES.of("FFT FFT2D FFT3D IFFT IFFT2D IFFT3D IRFFT IRFFT2D IRFFT3D RFFT RFFT2D RFFT3D")
def fourier(d, op):
    rank = int(op[-2]) if op.endswith("D") else 1
    dtype = np.float32 if op.startswith("R") else np.complex64
    signal = ones(*sizes(d, rank + d.randint(0, 1), 4, 6), dtype=dtype)
    return [signal, i32(sizes(d, rank))] if "R" in op else [signal], {}


def identities(batch, rows, columns):
    return ones(*batch, 1, 1) * np.eye(rows, columns, dtype=np.float32)


@CASES.of(
    "Cholesky LogMatrixDeterminant Lu MatrixDeterminant MatrixInverse MatrixSolve"
    " MatrixTriangularSolve SelfAdjointEigV2 XlaSelfAdjointEig"
)
def square(d, op):
    batch, (size, columns) = sizes(d, d.randint(0, 2)), sizes(d, 2)
    operands = [identities(batch, size, size)]
    if "Solve" in op:
        operands.append(ones(*d.narrowed(batch) if "Tri" in op else batch, size, columns))
    if op == "XlaSelfAdjointEig":
        return operands, {"lower": True, "max_iter": 2, "epsilon": 0.1}
    return operands, {"compute_v": d.chance(0.5)} if "Eig" in op else {}


@CASES.of("Qr Svd XlaSvd")
def decomposition(d, op):
    attrs = {"full_matrices": d.chance(0.5)} | (
        {"compute_uv": d.chance(0.5)} if op == "Svd" else {}
    )
    if op == "XlaSvd":
        attrs = {"max_iter": 2, "epsilon": 0.1, "precision_config": ""}
    return [identities(sizes(d, d.randint(0, 1)), *sizes(d, 2, 2))], attrs


@CASES.of("TridiagonalMatMul TridiagonalSolve")
def tridiagonal(d, op):
    batch, size, columns = sizes(d, 3, 3)
    diagonals = [ones(batch, 3, size)] if "Solve" in op else [ones(batch, 1, size)] * 3
    return [*diagonals, ones(batch, size, columns)], {}
