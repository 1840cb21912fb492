"""From a node's op and attributes to the kind, types and attributes of its op in the IR."""

from collections.abc import Sequence

from partitioner.diagnostics import GraphError, count, quote
from partitioner.dialects import executor, tf
from partitioner.dialects.op_table import ArgumentInfo, op_info
from partitioner.formats.graphdef import marks
from partitioner.formats.graphdef.attributes import has_kind
from partitioner.formats.graphdef.definitions import Definition, Definitions
from partitioner.formats.graphdef.dtypes import BY_NAME, reference_to, value_type
from partitioner.formats.graphdef.source import Node
from partitioner.formats.graphdef.tensors import constant_type
from partitioner.ir import Attr, Attrs, Type, attrs_of
from partitioner.ir.attributes import UNIT, Dense, Opaque, Shape, Symbol, symbols_in
from partitioner.ir.types import TOKEN, Dims, handle_type, tensor_type
from partitioner.ops import traits
from partitioner.ops.declared_shapes import SHAPE_ATTRIBUTE

EXECUTOR_KINDS = {
    "Switch": executor.SWITCH,
    "_SwitchN": executor.SWITCH_N,
    "Merge": executor.MERGE,
    "Enter": executor.ENTER,
    "Exit": executor.EXIT,
    "LoopCond": executor.LOOP_COND,
    "ControlTrigger": executor.CONTROL_TRIGGER,
    "NextIteration": executor.SOURCE,
}
FUNCTIONAL_OPS = ("If", "While", "Case")
"""Each has a twin whose name starts with Stateless. In the IR that is `is_stateless`."""
OUTPUT_SHAPES = "_output_shapes"

REF_TWINS = {f"Ref{op}": op for op in ("Switch", "Merge", "Enter", "Exit", "NextIteration")}


class Template:
    def __init__(
        self,
        kind: str,
        types: list[Type],
        attrs: Attrs,
        dtypes: list[str] | None,
        outputs: dict[str, range] | None,
    ) -> None:
        self.kind = kind
        self.types = types
        self.attrs = attrs
        self.dtypes = dtypes
        """Of the inputs, if the attributes tell."""
        self.outputs = outputs
        """The results under each output's name. None for an op without a definition."""
        self.first_output = ""
        """What a function puts after the node's name to mean its first result, if it has one."""
        for name, positions in (outputs or {}).items():
            if name.isidentifier() and 0 in positions:
                self.first_output = f":{name}:0"


def make_template(
    node: Node, given: dict[str, Attr], definitions: Definitions, most_results: int
) -> Template:
    """It serves every node with the same op, device and attributes."""
    op, device = node.op, node.device
    if not op or not op.isprintable():
        raise GraphError("invalid-op", f"{quote(op)} is not an op.", "Name an op such as MatMul.")
    if given.get(tf.DEVICE, device) != device and device:
        message = "The node's device differs from its attribute `device`."
        raise GraphError("invalid-attribute", message, "Keep one of them.")
    definition = definitions.of(op)
    attrs = {tf.DEVICE: device, **(definition.defaults if definition else {}), **given}
    if definition is None:
        return Template(f"tf.{op}", [], _flattened(attrs), None, None)
    for name, kind in definition.kinds.items():
        if name in given and not has_kind(given[name], kind):
            message = f"The attribute {quote(name)} of {quote(op)} must be of the kind {kind}."
            raise GraphError("invalid-attribute", message, "Correct its value.")
    elements: list[Type] = []
    outputs = {}
    for arg in definition.outputs:
        some = _elements(arg, attrs, most_results - len(elements))
        if some is None:
            wanted = [arg.type_attr, arg.number_attr, arg.type_list_attr]
            missing = " and ".join(quote(name) for name in wanted if name and name not in attrs)
            message = f"The output {quote(arg.name)} of {quote(op)} needs {missing or 'a dtype'}."
            raise GraphError("invalid-attribute", message, "Add the attribute.")
        outputs[arg.name] = range(len(elements), len(elements) + len(some))
        elements += [reference_to(each) for each in some] if arg.is_ref else some
    has_lists = any(names_whole_output(each) for each in node.inputs)
    most_inputs = most_results if has_lists else len(node.inputs)
    inputs = [_elements(arg, attrs, most_inputs) for arg in definition.inputs]
    dtypes = None if None in inputs else [each.dtype for some in inputs for each in some or ()]
    kind = _kind(op, definition, attrs)
    types = _result_types(kind, elements, attrs)
    _drop_derived(kind, definition, attrs, types)
    _add_segment_sizes(kind, attrs, inputs, outputs)
    if kind in traits.CALLER:
        _check_callees(attrs, definition, definitions)
    if kind == executor.SOURCE:
        types.append(TOKEN)
    return Template(kind, types, _flattened(attrs), dtypes, outputs)


def names_whole_output(reference: str) -> bool:
    """Whether it has the form `node:output`, which in a function may stand for several tensors."""
    return reference.partition(":")[2].isidentifier()


def _elements(arg: ArgumentInfo, attrs: dict[str, Attr], most: int) -> list[Type] | None:
    """The dtypes of the tensors that an input or an output stands for."""
    if arg.type_list_attr:
        listed = attrs.get(arg.type_list_attr)
        return (
            [each for each in listed if isinstance(each, Type)] if type(listed) is tuple else None
        )
    element = BY_NAME[arg.dtype] if arg.dtype else attrs.get(arg.type_attr)
    number = attrs.get(arg.number_attr) if arg.number_attr else 1
    if not isinstance(element, Type) or not isinstance(number, int):
        return None
    if arg.number_attr and not 0 <= number <= most:
        message = f"The attribute {quote(arg.number_attr)} asks for {count(number, 'tensor')}."
        raise GraphError("invalid-attribute", message, "Give the number that the node has.")
    return [element] * number


def _kind(op: str, definition: Definition, attrs: dict[str, Attr]) -> str:
    """Adds to `attrs` what the kind does not tell."""
    if definition.is_function:
        attrs["f"] = Symbol(op)
        attrs.setdefault("_disable_call_shape_inference", False)
        return "tf.LegacyCall"
    if op in REF_TWINS:
        attrs[marks.ORIGINAL_OP] = op
        op = REF_TWINS[op]
    if op.removeprefix("Stateless") in FUNCTIONAL_OPS:
        attrs["is_stateless"] = op not in FUNCTIONAL_OPS
        op = op.removeprefix("Stateless")
    if op == "While" and attrs.get("output_shapes"):
        attrs["shape_invariant"] = UNIT
    if definition.is_stateless_custom:
        attrs["is_stateless"] = True
    return EXECUTOR_KINDS.get(op, f"tf.{op}")


def shapes_in(value: "Attr | None") -> list[Dims | None] | None:
    """The shapes in an attribute that is one shape or a list of them."""
    if not isinstance(value, tuple):
        return [value.dims] if isinstance(value, Shape) else None
    shapes = [each.dims for each in value if isinstance(each, Shape)]
    return shapes if len(shapes) == len(value) else None


def with_handle_data(element: Type, attrs: dict[str, Attr]) -> Type:
    """A handle's type with what `_handle_dtypes` and `_handle_shapes` say that it holds."""
    dtypes, shapes = attrs.get("_handle_dtypes"), shapes_in(attrs.get("_handle_shapes"))
    if element.is_ref or element.dtype not in ("resource", "variant") or type(dtypes) is not tuple:
        return element
    held = [value_type(each) for each in dtypes if isinstance(each, Type)]
    if shapes is None or len(shapes) != len(held):
        shapes = [None] * len(held)
    return handle_type(element.dtype, list(map(tensor_type, held, shapes)))


def _result_types(kind: str, elements: list[Type], attrs: dict[str, Attr]) -> list[Type]:
    value, dtype = attrs.get("value"), attrs.get("dtype")
    recorded = shapes_in(attrs.get(OUTPUT_SHAPES))
    declared = shapes_in(attrs.get(SHAPE_ATTRIBUTE.get(kind.removeprefix("tf."), "")))
    if kind == tf.CONST and isinstance(value, Dense | Opaque):
        declared = [constant_type(value).shape]
    elif kind == tf.VAR_HANDLE and isinstance(dtype, Type):
        (shape,) = shapes_in(attrs.get("shape")) or [None]
        elements, declared = [handle_type("resource", [tensor_type(dtype, shape)])], [()]
    elif kind in (executor.LOOP_COND, tf.COMPILATION_RESULT):
        declared = [()]
    elif kind in traits.CREATES_LIST and isinstance(held := attrs.get("element_dtype"), Type):
        elements, declared = [handle_type("variant", [tensor_type(held)])], [()]
    elif kind == executor.MERGE:
        declared = [None, ()]
    elif len(elements) == 1:
        elements = [with_handle_data(elements[0], attrs)]
    shapes: list[Dims | None] = [None] * len(elements)
    for known in [recorded, declared]:
        if known is not None and len(known) == len(shapes):
            shapes = [shapes[index] if new is None else new for index, new in enumerate(known)]
    if shapes and recorded == shapes and kind != executor.SOURCE:
        del attrs[OUTPUT_SHAPES]
        attrs[marks.HAS_OUTPUT_SHAPES] = True
    return [tensor_type(each, shapes[index]) for index, each in enumerate(elements)]


def _drop_derived(
    kind: str, definition: Definition, attrs: dict[str, Attr], types: Sequence[Type]
) -> None:
    """Drops what TensorFlow's dialect derives, where operands and results do give it back."""
    info = op_info(kind)
    if info is None or info.dialect is None or definition.is_function:
        return
    told = []
    for arg in definition.inputs + definition.outputs:
        if arg.number_attr or arg.type_list_attr:
            told += [arg.number_attr, arg.type_list_attr]
        if attrs.get(arg.number_attr) != 0:
            told.append(arg.type_attr)
    name = SHAPE_ATTRIBUTE.get(kind.removeprefix("tf."), "")
    shapes = shapes_in(attrs.get(name))
    # An empty list says nothing. Beside a list of another length, passes would leave a wrong one.
    if shapes == [each.shape for each in types] or (kind in traits.CALLER and shapes):
        told.append(name)
    if kind == tf.VAR_HANDLE:
        told += ["dtype", "shape"]
    for name in info.dialect.derived.intersection(told):
        attrs.pop(name, None)


def _add_segment_sizes(
    kind: str, attrs: dict[str, Attr], inputs: list[list[Type] | None], outputs: dict[str, range]
) -> None:
    """MLIR needs these where an op has several lists of operands or of results."""
    info = op_info(kind)
    dialect = None if info is None else info.dialect
    if dialect is not None and dialect.sizes_operands:
        attrs["operandSegmentSizes"] = _sizes([len(each or ()) for each in inputs])
    if dialect is not None and dialect.sizes_results:
        attrs["resultSegmentSizes"] = _sizes([len(each) for each in outputs.values()])


def _sizes(sizes: list[int]) -> Opaque:
    return Opaque(f"array<i32: {', '.join(map(str, sizes))}>")


def _check_callees(attrs: dict[str, Attr], definition: Definition, known: Definitions) -> None:
    for name in (name for name, kind in definition.kinds.items() if "func" in kind):
        for callee in symbols_in(attrs.get(name, Symbol(""))):
            if callee not in known.functions:
                message = f"The library has no function {quote(callee)} for {quote(name)}."
                fix = "Export the graph together with its function library."
                raise GraphError("missing-callee", message, fix)


def _flattened(attrs: dict[str, Attr]) -> Attrs:
    """As in TensorFlow, `f` with an attribute `T` is `f` and `f.T`, and an empty `f` is absent."""
    if Symbol not in map(type, attrs.values()):
        return attrs_of(attrs)
    flat = dict(attrs)
    for name, value in attrs.items():
        if isinstance(value, Symbol):
            flat |= {f"{name}.{key}": each for key, each in (value.attrs or {}).items()}
            flat[name] = Symbol(value.name)
            if not value.name:
                del flat[name]
    return attrs_of(flat)
