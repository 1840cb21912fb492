"""Sizes that the compiler certainly cannot infer. Whatever is in doubt counts as inferable."""

from partitioner.analysis.run_time import RunTimeValues
from partitioner.diagnostics import quote
from partitioner.inference.result import Inference
from partitioner.inference.solver import infer_shapes
from partitioner.ir import Operation, Value
from partitioner.ir.types import DYNAMIC, Dims
from partitioner.ops import record_of, traits
from partitioner.passes.runtime.program import read_embedded

_ANY_SIZE = 5040
"""Stands for a size that the compiler will know. Most reshapes and splits divide it evenly."""


def unsized_results(transfer: Operation) -> list[tuple[int, str]]:
    """The results of an `_XlaHostComputeMlir` that will have no static shape, each with the cause.

    The compiler infers shapes through the op's `host_func`, given the shapes of its operands
    and none of their values. So does this.
    """
    if all(each.type.is_static for each in transfer.results):
        return []
    module = read_embedded(transfer.attrs.string("host_mlir_module"))
    if len(module.functions) != 1:
        return []
    body = module.functions[0].body
    tensors: list[Value] = [arg for arg in body.args if not arg.type.is_resource]
    shapes = {arg: _when_compiled(s) for arg in tensors if (s := arg.type.shape) is not None}
    inference = infer_shapes(module, shapes)
    data = RunTimeValues()
    causes: dict[Value, str] = {}
    for op in body.ops:
        if op.results and not op.results[0].type.is_static and op not in inference.mismatches:
            causes[op.results[0]] = _cause(op, causes, data, inference)
    pairs = zip(transfer.results, body.terminator.operands, strict=False)
    return [(r.index, causes[v]) for r, v in pairs if causes.get(v) and not r.type.is_static]


def _when_compiled(shape: Dims) -> Dims:
    return tuple([_ANY_SIZE if d == DYNAMIC else d for d in shape])


def _cause(
    op: Operation, causes: dict[Value, str], data: RunTimeValues, inference: Inference
) -> str:
    """Why inference gave the op no static shape, or "" if the compiler may know more."""
    kind = quote(op.kind)
    if op.kind in traits.PLACEHOLDER:
        return "it follows from a value of unknown shape that stays on the host"
    if op.kind in traits.DATA_DEPENDENT_SIZE:
        return f"the size of {kind} is known only when it runs"
    if record_of(op.kind).shape is None:
        return ""
    found = []
    for value in op.operands:
        if not value.type.is_static:
            found.append(causes.get(value, ""))
        elif value.type.is_integer and value in data:
            found.append(f"the sizes or axes of {kind} reach the host as data")
        elif value.type.is_integer and not _is_known(value, inference):
            return ""
    return found[0] if found and all(found) else ""


def _is_known(value: Value, inference: Inference) -> bool:
    return traits.is_constant(value) or None not in inference.elements.get(value, (None,))
