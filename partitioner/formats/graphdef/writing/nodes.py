"""The nodes of one flat graph, with their names and references."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from google.protobuf.message import DecodeError

from partitioner.diagnostics import GraphError, quote
from partitioner.dialects import executor, tf
from partitioner.dialects.protos import message_class
from partitioner.formats.graphdef import marks
from partitioner.formats.graphdef.definitions import Definitions
from partitioner.formats.graphdef.writing.constants import unwritable
from partitioner.formats.graphdef.writing.forms import make_form
from partitioner.formats.graphdef.writing.values import fill_attributes
from partitioner.ir import Attr, Attrs, Function, Operation, Type, Value
from partitioner.ir.attributes import string_bytes
from partitioner.ir.interning import exact_key
from partitioner.ir.module import Names

NODE_DEF = "tensorflow.NodeDef"

_NAME = re.compile(r"[A-Za-z0-9.][A-Za-z0-9_./>-]*")
_INTERNAL_NAME = re.compile(r"[A-Za-z0-9._][A-Za-z0-9_./>-]*")
_NOT_IN_NAME = re.compile(r"[^A-Za-z0-9_./>-]")
_COLOCATION = "_class"
_OTHER_FIELDS = {marks.DEBUG_INFO: "experimental_debug_info", marks.FULL_TYPE: "experimental_type"}


class Template(NamedTuple):
    """What the nodes with one kind, one set of attributes and the same types share."""

    op: str
    fields: tuple[bytes, ...]
    """Serialized NodeDefs with one attribute or other field each, in the order to write them."""
    outputs: list[str]


Node = tuple[str, list[str], Template]
"""With its name and its inputs."""


def about(subject: Operation, error: GraphError, label: str = "") -> GraphError:
    (diagnostic,) = error.diagnostics
    message = f"A GraphDef cannot hold {label or subject.label}. {diagnostic.message}"
    return GraphError("not-writable", message, diagnostic.fix, subject)


def valid_name(wish: str) -> str:
    return wish if _NAME.fullmatch(wish) else _NOT_IN_NAME.sub("_", wish).lstrip("_/>-") or "node"


class Templates:
    """Makes each template, and serializes each attribute, once for the whole module."""

    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self._fields: dict[object, bytes] = {}
        self.made: dict[tuple[object, ...], Template] = {}

    def make(
        self, kind: str, attrs: Attrs, inputs: Sequence[Type], results: Sequence[Type]
    ) -> Template:
        key = (kind, attrs, *inputs, None, *results)
        if key not in self.made:
            form = make_form(kind, attrs, inputs, results, self._definitions)
            names = sorted(form.attrs, key=lambda n: (n != tf.DEVICE, n in _OTHER_FIELDS, n))
            fields = tuple(filter(None, [self._field(name, form.attrs[name]) for name in names]))
            self.made[key] = Template(form.op, fields, form.outputs)
        return self.made[key]

    def _field(self, name: str, value: Attr) -> bytes:
        key: object = name, exact_key(value)
        field = self._fields.get(key)
        if field is None:
            node = message_class(NODE_DEF)()
            if name == tf.DEVICE and isinstance(value, str):
                node.device = value
            elif name in _OTHER_FIELDS:
                try:
                    getattr(node, _OTHER_FIELDS[name]).MergeFromString(string_bytes(value))
                except DecodeError:
                    raise unwritable(f"Its {quote(name)} is damaged.", "Remove it.") from None
            else:
                fill_attributes(node.attr, {name: value})
            field = self._fields[key] = node.SerializeToString(deterministic=True)
        return field


class Graph:
    """Give the arguments and any other reserved names first, then call `name_ops` and `nodes`."""

    def __init__(self, function: Function, templates: Templates, in_library: bool) -> None:
        *ops, self.fetch = function.body.ops[0].body.ops
        self.ops = [op for op in ops if op.kind != executor.SINK]
        self.function = function
        self.templates = templates
        self.names: dict[Operation, str] = {}
        self.references: dict[Value, str] = {}
        self.more_controls: dict[Operation, str] = {}
        fetched = dict(zip(function.body.ops[0].results, self.fetch.operands, strict=False))
        self.returned = [fetched.get(each, each) for each in function.body.terminator.operands]
        recorded = function.attrs.get(marks.PREFIX + marks.EDGES)
        self.is_imported = recorded is not None
        self.has_imported_edges = self.is_imported and recorded == marks.edges_checksum(function)
        self._in_library = in_library
        self._taken = Names()
        # TensorFlow keeps names that start with `_` for itself, and so may a graph that it made.
        self._is_valid = (_INTERNAL_NAME if self.has_imported_edges else _NAME).fullmatch

    def claim(self, wish: str) -> str:
        """A valid name that is not yet taken."""
        return self._taken.claim(wish if self._is_valid(wish) else valid_name(wish))

    def reserve(self, names: set[str]) -> None:
        self._taken.taken.update(names)

    def name_ops(self) -> None:
        """The user's own nodes choose first."""
        names, taken, is_valid = self.names, self._taken.taken, self._is_valid
        others = []
        for op in self.ops:
            name = op.name
            if op in names:
                continue
            if name not in taken and name == op.origin and is_valid(name):
                names[op] = name
                taken.add(name)
            else:
                others.append(op)
        others.sort(key=lambda op: op.name in taken or not is_valid(op.name))
        for op in others:
            kind = op.kind.partition(".")[2].removesuffix(".Source")
            names[op] = self.claim(op.name or (f"{op.origin}/{kind}" if op.origin else kind))

    def nodes(self) -> list[Node]:
        names, references, made = self.names, self.references, self.templates.made
        colocated = self._colocated()
        found = []
        for op in self.ops:
            attrs = colocated.get(op.attrs, op.attrs)
            holder, operands, results = op, op.operands, op.results
            if op.kind == executor.SOURCE:
                holder = next(iter(results[1].users))
                operands, results = holder.operands[1:], results[:1]
            inputs, types = [each.type for each in operands], [each.type for each in results]
            template = made.get((op.kind, attrs, *inputs, None, *types))
            if template is None:
                try:
                    template = self.templates.make(op.kind, attrs, inputs, types)
                except GraphError as error:
                    raise about(op, error) from None
            name = names[op]
            if self._in_library:
                self._name_results(op, results, template)
            else:
                for value in results:
                    references[value] = f"{name}:{value.index}" if value.index else name
            found.append((name, holder, operands, template))
        nodes = []
        for name, op, operands, template in found:
            listed = [references[each] for each in operands]
            if op.controls:
                listed += [f"^{names[each]}" for each in op.controls]
            if op in self.more_controls:
                listed.append(self.more_controls[op])
            nodes.append((name, listed, template))
        return nodes

    def _colocated(self) -> dict[Attrs, Attrs]:
        """`_class` names other nodes. TensorFlow refuses a graph in which one of them is gone."""
        distinct = {op.attrs for op in self.ops if _COLOCATION in op.attrs}
        if not distinct or self.has_imported_edges:
            return {}
        now = {op.name: self.names[op] for op in reversed(self.ops)}
        now |= {arg.name: self.references[arg].partition(":")[0] for arg in self.function.args}
        groups: dict[Attr, str] = {f"loc:@{old}": f"loc:@{new}" for old, new in now.items()}
        changed = {}
        for attrs in distinct:
            kept = tuple(groups[each] for each in attrs.array(_COLOCATION) if each in groups)
            changed[attrs] = (
                attrs.updated({_COLOCATION: kept}) if kept else attrs.without(_COLOCATION)
            )
        return changed

    def _name_results(self, op: Operation, results: Sequence[Value], template: Template) -> None:
        for value, output in zip(results, template.outputs, strict=False):
            self.references[value] = f"{self.names[op]}:{output}"
        named = len(template.outputs)
        if named < len(results) and any(each.users for each in results[named:]):
            problem = f"A function must name its outputs, and {quote(template.op)} has no OpDef."
            fix = f'List them in the attribute `{marks.OUTPUT_NAMES}`, as ["output:0"].'
            raise about(op, unwritable(problem, fix))


def unprefixed(attrs: Attrs) -> dict[str, Attr]:
    """TensorFlow's own among the attributes of an argument, a result or a function."""
    size = len(marks.PREFIX)
    return {name[size:]: value for name, value in attrs.items() if name.startswith(marks.PREFIX)}
