"""Reads a FunctionDef."""

from collections.abc import Mapping
from typing import Any

from partitioner.diagnostics import GraphError, quote
from partitioner.formats.graphdef import marks
from partitioner.formats.graphdef.attributes import read_attributes
from partitioner.formats.graphdef.body import Body, Shared, needed_for
from partitioner.formats.graphdef.dtypes import element_type, reference_to
from partitioner.formats.graphdef.source import Nodes
from partitioner.formats.graphdef.templates import OUTPUT_SHAPES, shapes_in, with_handle_data
from partitioner.formats.graphdef.tensors import dims_of
from partitioner.ir import Attr, Attrs, Function, Operation, Type, Value, attrs_of
from partitioner.ir.attributes import UNIT, string_attr
from partitioner.ir.types import Dims, handle_type, tensor_type
from partitioner.ops import Effect, effect_of, traits

_ACTS = (Effect.WRITE, Effect.SIDE_EFFECT, Effect.UNREGISTERED)
_MAY_CALL_STATEFUL = traits.CALLER - {"tf.PartitionedCall"}
_USUAL_FIELDS = {"name", "input_arg", "output_arg", "control_output", "is_stateful"}


def prefixed(attrs: Mapping[str, Attr]) -> Attrs:
    return attrs_of({marks.PREFIX + name: value for name, value in attrs.items()})


def read_function(source: Any, nodes: Nodes, shared: Shared, mark: int) -> Function:
    signature = source.signature
    function = Function(signature.name, visibility="private")
    function.source_location = mark
    attrs = read_attributes(source.attr)
    _add_arguments(function, source, shapes_in(attrs.get("_input_shapes")) or [])
    body = Body(function, shared, in_library=True)
    body.read(nodes)
    returned = [_returned(arg, source, body) for arg in signature.output_arg]
    names = dict.fromkeys([*signature.control_output, *sorted(source.control_ret)])
    control_ret = [(name, source.control_ret.get(name, name)) for name in names]
    found = [body.find(f"^{node}", function) for _, node in control_ret]
    controls = [each for each in found if isinstance(each, Operation)]
    if unlisted := _unlisted_effects(body, [*returned, *controls]):
        attrs[marks.UNLISTED_CONTROLS] = tuple(op.name for op in unlisted)
    body.type_undefined_ops()
    body.finish(returned, controls + unlisted)
    function.result_attrs = [prefixed({marks.NAME: arg.name}) for arg in signature.output_arg]
    if renamed := tuple((name, node) for name, node in control_ret if name != node):
        attrs[marks.CONTROL_RET] = renamed
    if signature.is_stateful:
        attrs[marks.STATEFUL] = UNIT
    if _is_unusual(signature):
        attrs[marks.SIGNATURE] = string_attr(signature.SerializeToString(deterministic=True))
    function.attrs = prefixed(attrs)
    return function


def _element(arg: Any, function: Function) -> Type:
    if not arg.type or arg.number_attr:
        message = f"{quote(arg.name)} of the function {function.label} has no fixed dtype."
        fix = "Export the function as it is instantiated, with one `type` for each argument."
        raise GraphError("generic-function", message, fix, function)
    return reference_to(element_type(arg.type)) if arg.is_ref else element_type(arg.type)


def _add_arguments(function: Function, source: Any, input_shapes: list[Dims | None]) -> None:
    names = set()
    for index, arg in enumerate(source.signature.input_arg):
        if arg.name in names or not arg.name or ":" in arg.name or arg.name[0] == "^":
            message = f"The function {function.label} has an argument named {quote(arg.name)}."
            raise GraphError("invalid-name", message, "Give each a name of its own.", function)
        names.add(arg.name)
        attrs = read_attributes(source.arg_attr[index].attr) if index in source.arg_attr else {}
        if index in source.resource_arg_unique_id:
            attrs["_resource_arg_unique_id"] = source.resource_arg_unique_id[index]
        element = with_handle_data(_element(arg, function), attrs)
        if arg.handle_data and element.dtype in ("resource", "variant") and not element.is_ref:
            held = [tensor_type(element_type(h.dtype), dims_of(h.shape)) for h in arg.handle_data]
            element = handle_type(element.dtype, held)
        shape = None
        # For a handle, TensorFlow records its own shape at times, and at times its variable's.
        if not element.is_resource:
            recorded = shapes_in(attrs.get(OUTPUT_SHAPES)) or []
            if len(recorded) == 1:
                (shape,) = recorded
                del attrs[OUTPUT_SHAPES]
                attrs[marks.HAS_OUTPUT_SHAPES] = True
            elif index < len(input_shapes):
                shape = input_shapes[index]
        function.body.add_argument(tensor_type(element, shape), arg.name, prefixed(attrs))


def _returned(arg: Any, source: Any, body: Body) -> Value:
    function = body.function
    dtype = _element(arg, function).dtype
    found = body.find_all(source.ret[arg.name], function) if arg.name in source.ret else []
    value = found[0] if len(found) == 1 else None
    if not isinstance(value, Value) or not body.expect(value, dtype):
        message = f"The function {function.label} returns no {dtype} as {quote(arg.name)}."
        raise GraphError("type-mismatch", message, "Correct its `ret`.", function)
    return value


def may_act(kind: str) -> bool:
    """Whether an op of this kind may have to run though nothing uses its results."""
    return effect_of(kind) in _ACTS or kind in _MAY_CALL_STATEFUL


def _unlisted_effects(body: Body, roots: list[Value | Operation]) -> list[Operation]:
    """TensorFlow's executor runs a function's stateful nodes even if nothing waits for them."""
    kinds = set(filter(may_act, {op.kind for op in body.ops}))
    acting = [op for op in body.ops if op.kind in kinds and not op.attrs.flag("is_stateless")]
    needed = needed_for(roots) if not set(roots).issuperset(acting) else set(acting)
    return [op for op in acting if op not in needed]


def _is_unusual(signature: Any) -> bool:
    def fields(message: Any) -> set[str]:
        return {field.name for field, _ in message.ListFields()}

    return (
        not fields(signature) <= _USUAL_FIELDS
        or any(fields(arg) - {"name", "type", "handle_data"} for arg in signature.input_arg)
        or any(fields(arg) - {"name", "type"} for arg in signature.output_arg)
    )
