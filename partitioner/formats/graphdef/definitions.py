"""What is known of a node's op: from the op table, the function library or a custom OpDef."""

import base64
import binascii
import functools
from collections.abc import Iterable
from typing import Any

import msgspec

from partitioner.diagnostics import PartitionError, UsageError
from partitioner.dialects.op_table import ArgumentInfo, op_info
from partitioner.dialects.protos import message_class, parse_message
from partitioner.formats.graphdef.attributes import read_attribute
from partitioner.formats.graphdef.dtypes import (
    BY_NAME,
    DTYPES,
    NUMBERS,
    element_type,
    value_type,
)
from partitioner.formats.graphdef.proto_text import parse_text
from partitioner.formats.mlir.attribute_parser import float_attr
from partitioner.ir import Attr
from partitioner.ir.attributes import Shape
from partitioner.ir.literals import shortest_float32
from partitioner.ir.types import F32

_OP_LIST = "tensorflow.OpList"


class Definition(msgspec.Struct, frozen=True):
    inputs: tuple[ArgumentInfo, ...]
    outputs: tuple[ArgumentInfo, ...]
    kinds: dict[str, str]
    """Of the attributes: `int`, `list(type)` and so on."""
    defaults: dict[str, Attr]
    is_function: bool = False
    is_stateless_custom: bool = False


class Definitions:
    """A function hides an op of its name. An OpDef that is brought counts only for a custom op."""

    def __init__(self, signatures: Iterable[Any], op_defs: Iterable[Any]) -> None:
        self.functions = {each.name: each for each in signatures}
        self._op_defs = {each.name: each for each in op_defs}
        self._found: dict[str, Definition | None] = {}
        self._used: list[Any] = []

    def of(self, op: str) -> Definition | None:
        if op not in self._found:
            self._found[op] = self._find(op)
        return self._found[op]

    def _find(self, op: str) -> Definition | None:
        if op in self.functions:
            return msgspec.structs.replace(_from_op_def(self.functions[op]), is_function=True)
        if (known := _from_table(op)) is not None:
            return known
        if op not in self._op_defs:
            return None
        op_def = self._op_defs[op]
        self._used.append(op_def)
        return msgspec.structs.replace(
            _from_op_def(op_def), is_stateless_custom=not op_def.is_stateful
        )

    def custom_op_list(self) -> bytes:
        """The brought OpDefs that a node has used, as a serialized OpList."""
        op_list = message_class(_OP_LIST)()
        for each in sorted(self._used, key=lambda each: each.name):
            op_list.op.add().ParseFromString(each.SerializeToString())  # It may be a lean class.
        return bytes(op_list.SerializeToString(deterministic=True))


def parse_op_defs(text: str) -> list[Any]:
    """The option `op_defs`: an OpList as a text proto, as JSON, or binary in base64."""
    text = text.lstrip("\ufeff").strip()
    if not text:
        return []
    try:
        if text.startswith("{"):
            from partitioner.formats.graphdef.proto_json import parse_json

            return list(parse_json(_OP_LIST, text.encode(errors="replace")).op)
        try:
            binary = parse_message(_OP_LIST, base64.b64decode("".join(text.split()), validate=True))
        except (binascii.Error, ValueError):
            binary = None
        return list((parse_text(_OP_LIST, text) if binary is None else binary).op)
    except PartitionError as error:
        fix = "Give an OpList as a text proto, as JSON, or binary in base64."
        raise UsageError("bad-option", f"`op_defs` cannot be read. {error}", fix) from None


@functools.lru_cache(maxsize=4096)
def _from_table(op: str) -> Definition | None:
    info = op_info(f"tf.{op}")
    if info is None or not info.has_op_def:
        return None
    defaults = {
        name: _default(each.default, each.kind)
        for name, each in info.attrs.items()
        # The table has no default that is a tensor or a function.
        if each.optional
        and (each.default is not None or each.kind == "shape")
        and not (each.default and each.kind in ("list(tensor)", "list(func)"))
    }
    kinds = {name: each.kind for name, each in info.attrs.items()}
    return Definition(info.inputs, info.outputs, kinds, defaults)


def _default(value: Any, kind: str) -> Attr:
    if kind.startswith("list("):
        return tuple([_default(each, kind[5:-1]) for each in value])
    if kind == "type":
        return BY_NAME[value]
    if kind == "shape":
        return Shape(None if value is None else tuple(value))
    if kind == "float":
        return float_attr(shortest_float32(float(value)), F32)
    assert isinstance(value, str | int)
    return value


def _from_op_def(op_def: Any) -> Definition:
    return Definition(
        tuple(map(_argument, op_def.input_arg)),
        tuple(map(_argument, op_def.output_arg)),
        {each.name: each.type for each in op_def.attr},
        {
            each.name: read_attribute(each.name, each.default_value)
            for each in op_def.attr
            if each.HasField("default_value")
        },
    )


def _argument(arg: Any) -> ArgumentInfo:
    dtype = DTYPES[NUMBERS[value_type(element_type(arg.type))]].name if arg.type else ""
    return ArgumentInfo(
        arg.name, dtype, arg.type_attr, arg.number_attr, arg.type_list_attr, arg.is_ref
    )
