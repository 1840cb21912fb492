"""From an op's kind, types and attributes to its node's op and attributes."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from partitioner.diagnostics import count, quote
from partitioner.dialects import device, executor, tf
from partitioner.dialects.op_table import ArgumentInfo, op_info
from partitioner.formats.graphdef import marks
from partitioner.formats.graphdef.attributes import has_kind
from partitioner.formats.graphdef.definitions import Definition, Definitions
from partitioner.formats.graphdef.dtypes import ELEMENTS, value_type
from partitioner.formats.graphdef.templates import (
    EXECUTOR_KINDS,
    FUNCTIONAL_OPS,
    OUTPUT_SHAPES,
    REF_TWINS,
    shapes_in,
)
from partitioner.formats.graphdef.writing.constants import unwritable
from partitioner.formats.graphdef.writing.values import dtype_number
from partitioner.ir import Attr, Attrs, Type, attrs_of
from partitioner.ir.attributes import PROPERTIES, Opaque, Shape, Symbol, as_integer
from partitioner.ops import record_of, traits

DIRECT_CALLS = frozenset({"func.call", "tf.LegacyCall", device.LAUNCH_FUNC})
"""In a GraphDef, such a node's op is the function's name."""

_OPS = {kind: op for op, kind in EXECUTOR_KINDS.items()} | {"arith.constant": "Const"}
_SEGMENT_SIZES = ("operandSegmentSizes", "resultSegmentSizes")
_ONLY_IN_MLIR = (*_SEGMENT_SIZES, "is_stateless", "shape_invariant", "arg_attrs", "res_attrs")
_SIZES = re.compile(r"(?<![a-z0-9])[0-9]{1,9}")


class Form(NamedTuple):
    op: str
    attrs: dict[str, Attr]
    """With the device, and the marks that stand for other fields of a NodeDef."""
    outputs: list[str]
    """What a function calls each result, as `output:0`. Empty if that is not known."""


def make_form(
    kind: str, given: Attrs, inputs: Sequence[Type], results: Sequence[Type], known: Definitions
) -> Form:
    attrs = {**given.dictionary(PROPERTIES), **given.without(PROPERTIES)}
    op = _op_name(kind, attrs, results)
    if kind in DIRECT_CALLS and op not in known.functions:
        raise unwritable(f"The function {quote(op)} has no body.", "Add its body to the module.")
    definition = known.of(op)
    names = attrs.pop(marks.OUTPUT_NAMES, ())
    outputs = [str(each) for each in names] if isinstance(names, tuple) else []
    restore_output_shapes(attrs, results)
    _fold_function_attributes(attrs, definition)
    if definition is not None:
        _derive(definition.inputs, inputs, attrs, _SEGMENT_SIZES[0])
        outputs = _derive(definition.outputs, results, attrs, _SEGMENT_SIZES[1])
        _derive_shapes(kind, attrs, results)
        _conform(op, definition, attrs)
    return Form(op, attrs, outputs)


def restore_output_shapes(attrs: dict[str, Attr], types: Sequence[Type]) -> None:
    if attrs.pop(marks.HAS_OUTPUT_SHAPES, None):
        attrs[OUTPUT_SHAPES] = shapes_of(types)


def shapes_of(types: Sequence[Type]) -> tuple[Attr, ...]:
    return tuple([Shape(each.shape) for each in types])


def plain_dtype(type: Type) -> Type:
    """A tensor's element, without `ref` and without what a handle holds."""
    return value_type(ELEMENTS[dtype_number(type)])


def _op_name(kind: str, attrs: dict[str, Attr], results: Sequence[Type]) -> str:
    """Takes from `attrs` what the name tells."""
    original = attrs.pop(marks.ORIGINAL_OP, None)
    if kind in DIRECT_CALLS:
        callee = attrs.pop(record_of(kind).callees[0], None)
        if attrs.get("_disable_call_shape_inference") is False:
            del attrs["_disable_call_shape_inference"]
        return callee.name if isinstance(callee, Symbol) else ""
    if kind in _OPS:
        twin = f"Ref{_OPS[kind]}"
        makes_ref = kind != executor.SOURCE and any(each.is_ref for each in results)
        return twin if twin in REF_TWINS and (original == twin or makes_ref) else _OPS[kind]
    if not kind.startswith("tf."):
        fix = "Replace it by ops of the tf dialect, or ask for the format json or mlir."
        raise unwritable(f"{quote(kind)} is no op of TensorFlow.", fix)
    op = kind.removeprefix("tf.")
    return f"Stateless{op}" if op in FUNCTIONAL_OPS and attrs.get("is_stateless") is True else op


def _fold_function_attributes(attrs: dict[str, Attr], definition: Definition | None) -> None:
    """`f` and `f.T` become one attribute again."""
    functions = [name for name, value in attrs.items() if isinstance(value, Symbol)]
    if definition is not None:
        functions += [name for name, kind in definition.kinds.items() if kind == "func"]
    for name in dict.fromkeys(functions):
        function, prefix = attrs.get(name, Symbol("")), f"{name}."
        if isinstance(function, Symbol):
            own = {k[len(prefix) :]: attrs.pop(k) for k in list(attrs) if k.startswith(prefix)}
            attrs[name] = Symbol(function.name, attrs_of({**(function.attrs or {}), **own}))


def _derive(
    args: Sequence[ArgumentInfo], types: Sequence[Type], attrs: dict[str, Attr], sizes_name: str
) -> list[str]:
    """Sets the dtypes and counts that these tensors tell, and returns the name of each."""
    names: list[str] = []
    for arg, size in zip(args, _sizes(args, len(types), attrs, sizes_name), strict=True):
        some = types[len(names) : len(names) + size]
        names += [f"{arg.name}:{index}" for index in range(size)]
        if arg.number_attr:
            attrs[arg.number_attr] = size
        if arg.type_list_attr:
            attrs[arg.type_list_attr] = tuple(map(plain_dtype, some))
        elif arg.type_attr and some:
            stated = attrs.get(arg.type_attr)
            if not (isinstance(stated, Type) and stated.dtype == some[0].dtype):
                attrs[arg.type_attr] = plain_dtype(some[0])
    return names


def _sizes(
    args: Sequence[ArgumentInfo], total: int, attrs: dict[str, Attr], sizes_name: str
) -> list[int]:
    """How many of the tensors belong to each of an OpDef's inputs, or outputs."""
    segments = attrs.get(sizes_name)
    if isinstance(segments, Opaque):
        sizes = [int(each) for each in _SIZES.findall(segments.text)]
        if len(sizes) == len(args) and sum(sizes) == total:
            return sizes
    counters = [arg.number_attr or arg.type_list_attr for arg in args]
    # The types tell the length of an only list, whatever a pass has left in its attribute.
    is_one_list = len(set(counters) - {""}) == 1
    stated = [1 if not each else None if is_one_list else _length(attrs, each) for each in counters]
    rest = total - sum(each or 0 for each in stated)
    share = max(rest, 0) // max(stated.count(None), 1)
    sizes = [share if each is None else each for each in stated]
    if sum(sizes) != total or min(sizes, default=0) < 0:
        listed = ", ".join(quote(arg.name) for arg in args) or "none"
        fix = "Correct its inputs and outputs, or state the attributes that count them."
        raise unwritable(f"It has {count(total, 'tensor')} where its OpDef has {listed}.", fix)
    return sizes


def _length(attrs: dict[str, Attr], name: str) -> int | None:
    value = attrs.get(name)
    return len(value) if isinstance(value, tuple) else as_integer(value)


def _derive_shapes(kind: str, attrs: dict[str, Attr], results: Sequence[Type]) -> None:
    """Sets the attributes that TensorFlow's dialect reads off the results' shapes and subtypes."""
    if (
        len(shapes_in(attrs.get(OUTPUT_SHAPES)) or results) != len(results)
        and kind in traits.CALLER
    ):
        attrs[OUTPUT_SHAPES] = shapes_of(results)
    info = op_info(kind)
    if info is None or info.dialect is None or not results:
        return
    derived, held = info.dialect.derived, results[0].subtypes
    # A While's `output_shapes` are a promise, so only one that has made it gets them.
    if kind != "tf.While" or "shape_invariant" in attrs:
        for name in derived & {"output_shapes", "shapes"}:
            tensors = [each for each in results if each.is_tensor]
            attrs.setdefault(name, shapes_of(tensors))
    if kind == tf.VAR_HANDLE and held:
        attrs.setdefault("dtype", plain_dtype(held[0]))
        attrs.setdefault("shape", Shape(held[0].shape))
    elif "shape" in derived and kind != tf.VAR_HANDLE:
        attrs.setdefault("shape", Shape(results[0].shape))
    elif "element_dtype" in derived and held:
        attrs.setdefault("element_dtype", plain_dtype(held[0]))


def _conform(op: str, definition: Definition, attrs: dict[str, Attr]) -> None:
    """Leaves the attributes as the OpDef wants them."""
    for name in _ONLY_IN_MLIR:
        if name not in definition.kinds:
            attrs.pop(name, None)
    if op == "StringFormat" and "strtemplate" in attrs:
        # TensorFlow's importer keeps `template`, and leaves the dialect's own at its default.
        attrs.setdefault("template", attrs.pop("strtemplate"))
    info = op_info(f"tf.{op}")
    for name, kind in definition.kinds.items():
        value = attrs.get(name)
        if value is None and name in definition.defaults:
            attrs[name] = definition.defaults[name]
        elif value is None and not (info and name in info.attrs and info.attrs[name].optional):
            raise unwritable(f"{quote(op)} needs the attribute {quote(name)}.", "Add it.")
        elif kind == "float" and type(value) is int:
            attrs[name] = float(value)
        elif kind == "list(float)" and isinstance(value, tuple):
            attrs[name] = tuple([float(each) if type(each) is int else each for each in value])
        elif value is not None and not has_kind(value, kind):
            problem = f"The attribute {quote(name)} of {quote(op)} must be of the kind {kind}."
            raise unwritable(problem, "Correct its value.")
