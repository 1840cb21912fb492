"""The types of the nodes that omit `types`, from the op table, their attributes and inputs."""

import difflib
from typing import Final

from partitioner.diagnostics import GraphError, quote
from partitioner.dialects import executor, tf
from partitioner.dialects.op_table import ArgumentInfo, OpInfo, known_kinds, op_info
from partitioner.formats.graphdef.dtypes import BY_NAME
from partitioner.inference.transfer import evaluate
from partitioner.ir import Attrs, Block, Operation, Type, Value
from partitioner.ir.attributes import Dense, Shape
from partitioner.ir.types import CONTROL, handle_type, named_type, tensor_type
from partitioner.ops.shaping import Elements, Site

PENDING: Final = named_type("!partitioner.pending")
"""The type of such a node's results until its function has been read."""

_MOST_OUTPUTS: Final = 4096


def has_outputs(kind: str) -> bool:
    info = op_info(kind)
    return info is not None and len(info.outputs) > 0


def output_count(kind: str, attrs: Attrs, inputs: int) -> int:
    """A list that nothing sizes is empty, as for a call without results."""
    info = op_info(kind)
    assert info is not None
    return sum([_length(info, each, attrs, inputs) for each in info.outputs])


def _length(info: OpInfo, output: ArgumentInfo, attrs: Attrs, inputs: int) -> int:
    key = output.number_attr or output.type_list_attr
    if not key:
        return 1
    if any(key in (each.number_attr, each.type_list_attr) for each in info.inputs):
        return max(inputs - len(info.inputs) + 1, 0)
    if output.type_list_attr:
        return len(attrs.array(key))
    return min(max(attrs.integer(key), 0), _MOST_OUTPUTS)


def fill_types(body: Block) -> None:
    known: dict[Value, Elements] = {}
    for op in body.walk():
        parent = op.parent
        if op.kind == executor.FETCH and parent is not None:
            fetched = [each for each in op.operands if each.type is not CONTROL]
            for result, value in zip(parent.results, fetched, strict=False):
                result.type = value.type if result.type is PENDING else result.type
        is_pending = bool(op.results) and op.results[0].type is PENDING
        if op.kind == executor.GRAPH or not (is_pending or op.kind == tf.CONST):
            continue
        try:
            types = _declared(op) if is_pending else [each.type for each in op.results]
        except GraphError:
            if op.is_used or not _may_have_no_outputs(op.kind):
                raise
            op.set_results([])
            continue
        values = [known.get(each) for each in op.operands]
        outcome = evaluate(Site(op.kind, op.attrs, [v.type for v in op.operands], values, types))
        for result, (type, elements) in zip(op.results, outcome.facts, strict=True):
            result.type = type if is_pending else result.type
            if elements is not None and op.kind == tf.CONST:  # Any other may hold a padded size.
                known[result] = elements
        if is_pending:
            _drop_derived(op)


def _may_have_no_outputs(kind: str) -> bool:
    """Version 1 of the format lets such a node omit `types` to say that it has none."""
    info = op_info(kind)
    return info is None or info.dialect is None or info.dialect.results[0] == 0


def unknown_outputs(op: Operation) -> GraphError:
    """For a node that is used for its value, and whose op TensorFlow does not have."""
    close = difflib.get_close_matches(op.kind[:100], known_kinds(), n=1, cutoff=0.85)
    remedy = f"Write {quote(close[0])} if you meant that" if close else ""
    return _undetermined(op, f"the outputs of {quote(op.kind)} are not known", remedy)


def _declared(op: Operation) -> list[Type]:
    info, value = op_info(op.kind), op.attrs.get("value")
    assert info is not None
    if any(each.type is PENDING for each in op.operands):
        raise _undetermined(op, "it uses a node that comes after it", "Reorder the nodes")
    if op.kind == tf.CONST and isinstance(value, Dense):
        return [value.type]
    shape = op.attrs.get("shape")
    dims = shape.dims if isinstance(shape, Shape) else None
    if op.kind == tf.VAR_HANDLE:
        held = tensor_type(_dtype(op, info, "dtype"), dims)
        return [tensor_type(handle_type("resource", [held]), ())]
    elements: list[Type] = []
    for output in info.outputs:
        count = _length(info, output, op.attrs, len(op.operands))
        if output.is_ref:
            raise _undetermined(op, "it gives a reference", "")
        if output.type_list_attr:
            elements += _dtypes(op, info, output.type_list_attr)
        elif output.dtype:
            elements += [BY_NAME[output.dtype]] * count
        else:
            elements += [_dtype(op, info, output.type_attr)] * count
    if len(elements) != len(op.results):
        raise _undetermined(op, "the number of its outputs is not known", "")
    return [tensor_type(each, dims if op.kind == "tf.Placeholder" else None) for each in elements]


def _operands_of(op: Operation, info: OpInfo, index: int) -> list[Value]:
    """Of one input of the OpDef. There are none if several lists leave it open."""
    lists = [i for i, each in enumerate(info.inputs) if each.number_attr or each.type_list_attr]
    extra = len(op.operands) - len(info.inputs)
    if not lists or index < lists[0]:
        return op.operands[index : index + 1]
    if index > lists[-1]:
        return op.operands[max(index + extra, 0) : max(index + extra + 1, 0)]
    return op.operands[index : max(index + extra + 1, 0)] if len(lists) == 1 else []


def _dtypes(op: Operation, info: OpInfo, key: str) -> list[Type]:
    for index, each in enumerate(info.inputs):
        if each.type_list_attr == key:
            return [_plain(value.type) for value in _operands_of(op, info, index)]
    return [each for each in op.attrs.array(key) if isinstance(each, Type)]


def _dtype(op: Operation, info: OpInfo, key: str) -> Type:
    for index, each in enumerate(info.inputs):
        if each.type_attr == key and (operands := _operands_of(op, info, index)):
            return _plain(operands[0].type)
    given = op.attrs.get(key)
    if isinstance(given, Type):
        return given.element
    default = info.attrs[key].default if key in info.attrs else None
    if isinstance(default, str) and default in BY_NAME:
        return BY_NAME[default]
    held = op.operands[0].type.subtypes if op.operands else ()
    if len(held) == 1 and key in ("dtype", "element_dtype"):
        return held[0].element
    raise _undetermined(op, "its inputs do not tell its dtype", f"Give the attribute {quote(key)}")


def _plain(type: Type) -> Type:
    """What a handle holds is for the op's shape rule to pass on."""
    if type.subtypes:
        return handle_type(type.dtype)
    if type.is_ref:
        return next((each for each in BY_NAME.values() if each.dtype == type.dtype), type.element)
    return type.element


def _drop_derived(op: Operation) -> None:
    """The types now say these, and a pass that changes the types would leave them wrong."""
    info = op_info(op.kind)
    if info is not None and info.dialect is not None:
        op.attrs = op.attrs.without(*[key for key in op.attrs if key in info.dialect.derived])


def _undetermined(op: Operation, cause: str, remedy: str) -> GraphError:
    fix = f"{remedy}, or list its `types`." if remedy else "List its `types`."
    return GraphError("missing-types", f"{op.label} has no `types`, and {cause}.", fix, op)
