"""A function as a FunctionDef."""

from typing import Any

from partitioner.dialects.op_table import op_info
from partitioner.dialects.protos import message_class, parse_message
from partitioner.formats.graphdef import marks
from partitioner.formats.graphdef.dtypes import REF_OFFSET
from partitioner.formats.graphdef.templates import OUTPUT_SHAPES, shapes_in
from partitioner.formats.graphdef.writing.constants import fill_shape
from partitioner.formats.graphdef.writing.forms import restore_output_shapes, shapes_of
from partitioner.formats.graphdef.writing.nodes import Graph, Node, unprefixed
from partitioner.formats.graphdef.writing.values import dtype_number, fill_attributes
from partitioner.ir import Argument, Function, Type
from partitioner.ir.attributes import as_integer
from partitioner.ir.module import Names

_NOT_ATTRIBUTES = (
    *(marks.CONTROL_RET, marks.UNLISTED_CONTROLS, marks.SIGNATURE, marks.STATEFUL, marks.EDGES),
    *(marks.INITIALIZERS, "entry_function", "gradient"),
)


def declare(graph: Graph) -> Any:
    """The FunctionDef with its arguments and results, which is all that a caller needs."""
    function = graph.function
    target = message_class("tensorflow.FunctionDef")()
    signature = target.signature
    signature.name = function.name
    for arg in function.args:
        name = graph.references[arg] = graph.claim(arg.name or f"input_{arg.index}")
        _fill_argument(signature.input_arg.add(name=name), arg.type)
        _fill_argument_attributes(target, arg)
    names = Names()
    for index, type in enumerate(function.result_types):
        wish = function.result_attrs[index].string(marks.PREFIX + marks.NAME)
        _fill_argument(signature.output_arg.add(name=names.claim(wish or f"output_{index}")), type)
    recorded = parse_message(
        "tensorflow.OpDef", function.attrs.data(marks.PREFIX + marks.SIGNATURE)
    )
    if recorded is not None and recorded.name and _outline(recorded) == _outline(signature):
        signature.CopyFrom(recorded)
        signature.name = function.name
        signature.ClearField("control_output")
    _fill_function_attributes(target, function)
    return target


def define(graph: Graph, target: Any) -> list[Node]:
    """Completes the FunctionDef but for its nodes, and returns those."""
    function, signature = graph.function, target.signature
    graph.name_ops()
    nodes = graph.nodes()
    for arg, value in zip(signature.output_arg, graph.returned, strict=True):
        target.ret[arg.name] = graph.references[value]
    for output, node in _control_outputs(graph):
        signature.control_output.append(output)
        target.control_ret[output] = node
    signature.is_stateful = marks.PREFIX + marks.STATEFUL in function.attrs or (
        not graph.has_imported_edges and any(map(_is_stateful, {each.op for *_, each in nodes}))
    )
    return nodes


def _is_stateful(op: str) -> bool:
    info = op_info(f"tf.{op}")
    return info is None or info.stateful or not info.has_op_def


def _outline(signature: Any) -> list[list[tuple[str, int]]]:
    sides = signature.input_arg, signature.output_arg
    return [[(arg.name, arg.type % REF_OFFSET) for arg in side] for side in sides]


def _fill_argument(target: Any, type: Type) -> None:
    target.type, target.is_ref = dtype_number(type) % REF_OFFSET, type.is_ref


def _fill_argument_attributes(target: Any, arg: Argument) -> None:
    attrs = {name: value for name, value in unprefixed(arg.attrs).items() if name[:1] == "_"}
    if not arg.type.is_resource and len(shapes_in(attrs.get(OUTPUT_SHAPES)) or ()) == 1:
        attrs[marks.HAS_OUTPUT_SHAPES] = True  # It was a handle, whose shape this is.
    restore_output_shapes(attrs, [arg.type])
    unique_id = as_integer(attrs.pop("_resource_arg_unique_id", None))
    if unique_id is not None:
        target.resource_arg_unique_id[arg.index] = unique_id % (1 << 32)
    if "_handle_dtypes" not in attrs:
        for held in arg.type.subtypes:
            data = target.signature.input_arg[arg.index].handle_data.add(dtype=dtype_number(held))
            fill_shape(data.shape, held.shape)
    if attrs:
        fill_attributes(target.arg_attr[arg.index].attr, attrs)


def _fill_function_attributes(target: Any, function: Function) -> None:
    attrs = {k: v for k, v in unprefixed(function.attrs).items() if k not in _NOT_ATTRIBUTES}
    types = [arg.type for arg in function.args]
    shapes = shapes_in(attrs.get("_input_shapes"))
    if shapes and not (
        len(shapes) == len(types)
        and all(t.is_resource or s in (None, t.shape) for s, t in zip(shapes, types, strict=True))
    ):
        attrs["_input_shapes"] = shapes_of(types)  # A pass has changed the arguments.
    fill_attributes(target.attr, attrs)


def _control_outputs(graph: Graph) -> list[tuple[str, str]]:
    """Each one's name, and its node's."""
    attrs = graph.function.attrs
    nodes = list(dict.fromkeys([graph.names[op] for op in graph.fetch.controls]))
    if not graph.has_imported_edges:
        return [(node, node) for node in nodes]
    unlisted = set(attrs.array(marks.PREFIX + marks.UNLISTED_CONTROLS))
    renamed: dict[str, list[str]] = {}
    for pair in attrs.array(marks.PREFIX + marks.CONTROL_RET):
        if isinstance(pair, tuple) and len(pair) == 2:
            renamed.setdefault(str(pair[1]), []).append(str(pair[0]))
    listed = [node for node in nodes if node not in unlisted]
    return [(output, node) for node in listed for output in renamed.get(node, [node])]
