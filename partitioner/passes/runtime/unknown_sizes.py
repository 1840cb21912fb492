"""Sizes that the compiler certainly cannot infer. Whatever is in doubt counts as inferable."""

from partitioner.diagnostics import quote
from partitioner.dialects import tf
from partitioner.ir import Function, Operation, Value
from partitioner.ops import traits
from partitioner.passes.runtime.program import read_embedded

SIZED_BY_OPERAND = {
    "tf.Tile": 1,
    "tf.Fill": 0,
    "tf.RandomUniform": 0,
    "tf.RandomStandardNormal": 0,
    "tf.TruncatedNormal": 0,
    "tf.StatelessRandomUniformV2": 0,
    "tf.StatelessRandomNormalV2": 0,
}
"""For each op, the operand whose value gives the size of the result."""

_KEEP_VALUES = tf.kinds("Identity Cast Pack")
_KEEP_SHAPE = tf.kinds(
    "Identity Cast Neg Abs Cos Sin Exp Log Sqrt Square Tanh Sigmoid Relu AsString StringToNumber"
    " StringLength StringLower StringUpper StringStrip StringToHashBucketFast"
)


def is_sized_by_argument(op: Operation) -> bool:
    """Whether an op of `SIZED_BY_OPERAND` gets its size only from its function's caller."""
    index = SIZED_BY_OPERAND[op.kind]
    if index >= len(op.operands) or not op.results or op.result.type.is_static:
        return False
    pending, seen = [op.operands[index]], set[Value]()
    while pending:
        size = pending.pop()
        if size.op is None:
            # A loop's argument may be constant, and an empty vector is.
            is_parameter = isinstance(size.block.parent, Function)
            if is_parameter and size.type.is_static and 0 not in (size.type.shape or ()):
                return True
        elif size.op.kind in _KEEP_VALUES and size not in seen:
            seen.add(size)
            pending += size.op.operands
    return False


def unsized_results(transfer: Operation) -> list[tuple[int, str]]:
    """The results of an `_XlaHostComputeMlir` that will have no static shape, each with the cause.

    The compiler infers shapes through the op's `host_func`, given the shapes of its operands
    and none of their values.
    """
    if all(each.type.is_static for each in transfer.results):
        return []
    functions = read_embedded(transfer.attrs.string("host_mlir_module")).functions
    if len(functions) != 1:
        return []
    body = functions[0].body
    causes: dict[Value, str] = {}
    for op in body.ops:
        if op.results and not op.result.type.is_static and (cause := _cause(op, causes)):
            causes[op.result] = cause
    pairs = zip(transfer.results, body.terminator.operands, strict=False)
    return [(ours.index, causes[v]) for ours, v in pairs if v in causes and not ours.type.is_static]


def _cause(op: Operation, causes: dict[Value, str]) -> str:
    kind = quote(op.kind)
    if op.kind == "tf.Placeholder" and "shape" not in op.attrs:
        return "it follows from a value of unknown shape that stays on the host"
    if op.kind in traits.DATA_DEPENDENT_SIZE:
        return f"the size of {kind} is known only when it runs"
    if op.kind in _KEEP_SHAPE and op.operands:
        return causes.get(op.operands[0], "")
    if op.kind in traits.REDUCES_AXES and len(op.operands) == 2:
        axes = tf.strip_identities(op.operands[1])
        if axes.op is None and axes.type.shape != (0,):
            return f"the axes of {kind} reach the host as data"
    if op.kind in SIZED_BY_OPERAND and is_sized_by_argument(op):
        return f"the size of {kind} reaches the host as data"
    return ""
