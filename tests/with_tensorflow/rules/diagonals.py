from tests.with_tensorflow.draw import i32


def band(d):
    return sorted([d.randint(-1, 1), d.randint(-1, 1)])


def matrices(d):
    return d.floats(d.shape(2, smallest=2))


def matrix_diag(d):
    (low, high), length = band(d), d.randint(2, 4)
    shape = d.shape(0, 1) + [high - low + 1] * (low < high) + [length]
    return {
        "diagonal": d.floats(shape),
        "k": i32([low, high]),
        "num_rows": i32(d.choice([-1, length - min(high, 0), 6])),
        "num_cols": i32(-1),
        "padding_value": d.floats([]),
    }


def set_diag(**more):
    def case(d):
        data = matrices(d)
        return {"input": data, "diagonal": data.diagonal(0, -2, -1), **more}

    return case


CASES = {
    "Diag MatrixDiag": lambda d: {"diagonal": d.floats(d.shape(1))},
    "DiagPart": lambda d: {"input": d.floats(d.shape(1, 2) * 2)},
    "MatrixBandPart": lambda d: {"input": matrices(d), "num_lower": i32(1), "num_upper": i32(-1)},
    "MatrixDiagV2 MatrixDiagV3": matrix_diag,
    "MatrixDiagPart": lambda d: {"input": matrices(d)},
    "MatrixDiagPartV2 MatrixDiagPartV3": lambda d: {
        "input": matrices(d),
        "k": i32(band(d)),
        "padding_value": d.floats([]),
    },
    "MatrixSetDiag": set_diag(),
    "MatrixSetDiagV2 MatrixSetDiagV3": set_diag(k=i32(0)),
}
SAYS_LESS = {
    "MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3": "It takes no sizes from the new diagonal.",
    "MatrixDiagV2 MatrixDiagV3": "It needs both counts, since either may be -1.",
}
