import numpy as np

from tests.with_tensorflow.cases import Cases, ones, sizes

CASES = Cases()
ONLY_XLA = {"XlaEinsum": "has no host kernel for these operands"}


@CASES.of("MatMul SparseMatMul BatchMatMul BatchMatMulV2 BatchMatMulV3")
def product(d, op):
    rows, inner, columns = sizes(d, 3)
    first, second = d.chance(0.5), d.chance(0.5)
    left, right = [rows, inner][:: -1 if first else 1], [inner, columns][:: -1 if second else 1]
    if "Batch" not in op:
        return [ones(*left), ones(*right)], {"transpose_a": first, "transpose_b": second}
    batch = sizes(d, d.randint(0, 2))
    one, other = (d.narrowed(batch) if "V" in op else batch for _ in range(2))
    attrs = {"adj_x": first, "adj_y": second} | ({"Tout": np.float32} if "V3" in op else {})
    return [ones(*one, *left), ones(*other, *right)], attrs


@CASES.of("Einsum XlaEinsum")
def einsum(d, op):
    equations = ["ab,bc->ac", "abc,acd->adb", "abc,cde->abde"]
    if op == "Einsum":
        equations += ["...ab,...bc->...ac", "a...b,b->...a", "aa->a", "ab->", "...a,ab->b..."]
    equation, batch = d.choice(equations), sizes(d, d.randint(0, 2))
    size = dict(zip("abcde", sizes(d, 5), strict=True))
    operands = []
    for term in equation.split("->")[0].replace("...", ".").split(","):
        parts = [d.narrowed(batch) if label == "." else [size[label]] for label in term]
        operands.append(ones(*[each for part in parts for each in part]))
    return [operands] if op == "Einsum" else operands, {"equation": equation}
