"""Reads a module from the JSON graph."""

import difflib
import re
import sys
from collections.abc import Sequence
from typing import Any, cast

import msgspec

from partitioner.diagnostics import GraphError, PartitionError, Place, count, quote
from partitioner.dialects import executor, tf
from partitioner.formats.bounds import JSON_OP_KEY, OpBudget
from partitioner.formats.json_graph import schema
from partitioner.formats.json_graph.attributes import decode_attrs
from partitioner.formats.json_graph.decoding import as_utf8, decode_graph, decode_types
from partitioner.formats.json_graph.implied_types import (
    PENDING,
    fill_types,
    has_outputs,
    output_count,
    unknown_outputs,
)
from partitioner.formats.mlir.attribute_parser import AttributeParser, parse_type
from partitioner.formats.places import Places
from partitioner.ir import Attrs, Block, Function, Module, Operation, Type, Value
from partitioner.ir.core import MAX_NESTING
from partitioner.ir.module import FUNC, MODULE, RETURN
from partitioner.ir.topological import sort_graph
from partitioner.ir.types import CONTROL
from partitioner.ir.verifier import invalid, too_deep
from partitioner.json_keys import check_keys
from partitioner.limits import Limits
from partitioner.ops import Effect, effect_of
from partitioner.ops.verify import terminator_for

_OUTPUT_NUMBER = re.compile(r":[0-9]+\Z")
_Fields = tuple[str, str, list[str], Any, Any, tuple[object, ...], str, str]
"""Of a `schema.Node`, in order."""

_MOST_NAMES_SEARCHED = 5000


def looks_like_reference(name: str) -> bool:
    """Whether an input with this text would not mean the node of this name."""
    return name.startswith("^") or (":" in name and _OUTPUT_NUMBER.search(name) is not None)


def read_json(data: bytes, limits: Limits | None = None) -> Module:
    """The module is not verified yet."""
    budget = OpBudget(limits or Limits())
    budget.check_text(data, JSON_OP_KEY)
    data = as_utf8(data)
    graph, pointer = decode_graph(data)
    check_keys(data, graph)
    reader = _Reader(budget)
    module = reader.module(graph, pointer, 0)
    module.locate = reader.places.locate
    return module


class _Signature:
    """What many nodes have in common. They also share its one string for the kind."""

    __slots__ = ("attrs", "is_implied", "kind", "raw_attrs", "raw_types", "types")

    def __init__(self, node: schema.Node, types: list[Type], attrs: Attrs) -> None:
        self.kind = sys.intern(node.op)
        self.types = types
        self.attrs = attrs
        self.is_implied = not node.types and has_outputs(self.kind)
        self.raw_types: object = node.types
        self.raw_attrs: object = node.attrs


class _Reader:
    def __init__(self, budget: OpBudget) -> None:
        self._budget = budget
        self.places = Places()
        self._names: dict[str, Value | Operation] = {}
        """In the function that is being read: each name's first value, or its op if it has none."""
        self._signatures: dict[object, _Signature] = {}
        self._last_of_kind: dict[str, _Signature] = {}
        self._types: dict[str, Type] = {}
        self._plain_attrs: dict[bytes, Attrs] = {}
        self._has_pending = False

    def module(self, graph: schema.Graph, pointer: str, depth: int) -> Module:
        if depth > MAX_NESTING:
            raise too_deep("Modules").at(Place(pointer))
        module = Module(self._attrs(graph.attrs, pointer), graph.name)
        module.source_location, module.loc = (
            self.places.reserve(pointer),
            _location(graph.loc, pointer),
        )
        ops: list[Operation] = [
            self._function(function, f"{pointer}/functions/{index}")
            for index, function in enumerate(graph.functions)
        ]
        names: dict[str, Value | Operation] = {}
        for index, member in enumerate(graph.members):
            here, scratch = f"{pointer}/members/{index}", Block()
            if member.module is not None:
                scratch.insert(self.module(member.module, here + "/module", depth + 1))
            if member.node is not None:
                self._names = names
                self._nodes([member.node], scratch, self.places.reserve(here + "/node"), depth)
                self._fill_types(scratch)
                names.update({op.name: op for op in scratch.ops if op.name and not op.results})
                member.node = None
            position = min(max(member.position, 0), len(ops))
            ops[position:position] = scratch.ops
        module.body.set_ops(ops)
        return module

    def _function(self, source: schema.Function, pointer: str) -> Function:
        self._budget.spend(1)
        function = Function(source.name, self._attrs(source.attrs, pointer), source.visibility)
        function.source_location, function.loc = (
            self.places.reserve(pointer),
            _location(source.loc, pointer),
        )
        self._names = {}
        self._region(source, function, function.body, pointer, 1)
        self._fill_types(function.body)
        last = function.body.last
        if source.results is None:
            function.set_result_types([each.type for each in last.operands] if last else [])
        else:
            places = [(each, f"{pointer}/results/{i}") for i, each in enumerate(source.results)]
            types = [self._type(each.type, here) for each, here in places]
            function.set_result_types(types, [self._attrs(each.attrs, at) for each, at in places])
        return function

    def _fill_types(self, block: Block) -> None:
        try:
            if self._has_pending:
                fill_types(block)
        except GraphError as error:
            raise error.at(self.places.locate(error.findings[0].source_location)) from None
        self._has_pending = False

    def _region(
        self,
        source: schema.Region | schema.Function,
        owner: Operation,
        block: Block,
        pointer: str,
        depth: int,
    ) -> None:
        if depth > MAX_NESTING:
            raise too_deep("Regions").at(Place(pointer))
        for index, each in enumerate(source.args):
            here = f"{pointer}/args/{index}"
            arg = block.add_argument(self._type(each.type, here), each.name)
            arg.attrs, arg.loc = self._attrs(each.attrs, here), _location(each.loc, here)
            if arg.attrs and not isinstance(owner, Function):
                fix = "Remove them: only a function's arguments have attributes."
                error = invalid(owner, "has a region argument with `attrs`", fix, "schema")
                raise error.at(Place(here + "/attrs"))
            if each.name in self._names or looks_like_reference(each.name):
                raise _bad_name(each.name).at(Place(here + "/name"), each.name)
            if each.name:
                self._names[each.name] = arg
        is_graph = source.graph is not None or source.fetch is not None
        has_body = source.body is not None or isinstance(source.returned, list)
        if is_graph and has_body:
            fix = "Use `graph` with `fetch`, or `body` with `return`."
            error = invalid(owner, "mixes the keys of a graph and of a body", fix, "schema")
            raise error.at(Place(pointer))
        if is_graph and owner.kind != executor.GRAPH:
            graph = Operation(executor.GRAPH, [], source_location=owner.source_location)
            block.insert(graph)
            self._contents(source, graph, graph.add_region(), pointer, depth + 1)
            for value in graph.body.terminator.operands:
                if value.type is not CONTROL:
                    graph.add_result(value.type)
            block.insert(Operation(terminator_for(owner.kind) or RETURN, list(graph.results)))
        elif is_graph or has_body:
            self._contents(source, owner, block, pointer, depth)

    def _contents(
        self,
        source: schema.Region | schema.Function,
        owner: Operation,
        block: Block,
        pointer: str,
        depth: int,
    ) -> None:
        nodes, ends, nodes_key, ends_key = source.body or [], source.returned, "body", "return"
        if source.graph is not None or source.fetch is not None:
            nodes, nodes_key, ends_key = source.graph or [], "graph", "fetch"
            ends = msgspec.UNSET if source.fetch is None else source.fetch
        mark = self.places.reserve(f"{pointer}/{nodes_key}", len(nodes))
        self._nodes(nodes, block, mark, depth)
        kind = terminator_for(owner.kind)
        is_ended = kind is None or (block.last is not None and block.last.kind == kind)
        if ends is None or (ends is msgspec.UNSET and is_ended):
            return
        if kind is None:
            fix = "List the op that ends the region as the last node of `body`."
            raise invalid(owner, "has no known terminator to return values with", fix)
        end = Operation(kind, [], source_location=self.places.reserve(f"{pointer}/{ends_key}"))
        block.insert(end)
        self._connect(end, ends or [], "")

    def _nodes(self, nodes: list[schema.Node], block: Block, mark: int, depth: int) -> None:
        """Makes the ops. Regions, and inputs that are not known yet, wait for a second round."""
        self._budget.spend(len(nodes))
        names, signatures, last_of_kind = self._names, self._signatures, self._last_of_kind
        fields_of = msgspec.structs.astuple  # One call costs less than reading each field.
        resolved: dict[str, Value | Operation | None] = {}
        ops = []
        waiting: list[tuple[Operation, schema.Node]] = []
        for node in nodes:
            name, kind, inputs, types, attrs, regions, origin, loc = cast(_Fields, fields_of(node))
            signature = last_of_kind.get(kind)  # Comparing costs less than hashing.
            if signature is None or signature.raw_attrs != attrs or signature.raw_types != types:
                key: object = kind, b"" + types, b"" + attrs  # Three times as fast as `bytes`.
                signature = signatures.get(key)
                if signature is None:
                    signature = signatures[key] = self._signature(node, mark)
                last_of_kind[signature.kind] = signature
            operands: list[Value] = []
            controls: list[Operation] | None = None
            is_waiting = len(regions) > 0
            for reference in inputs:
                found = names.get(reference)
                if found is None or isinstance(found, Operation):
                    found = resolved.get(reference)
                    if found is None:
                        found = resolved[reference] = self._find(reference)
                if found is None:
                    is_waiting = True
                elif isinstance(found, Value):
                    operands.append(found)
                elif controls is None:
                    controls = [found]
                else:
                    controls.append(found)
            results = signature.types
            if signature.is_implied:
                given = len([each for each in inputs if not each.startswith("^")])
                results = [PENDING] * output_count(kind, signature.attrs, given)
                self._has_pending = True
            op = Operation(signature.kind, operands, results, signature.attrs, name, mark)
            if controls is not None:
                op.controls = controls
            if name:
                known = len(names)
                names[name] = op.results[0] if op.results else op
                if len(names) == known or looks_like_reference(name):
                    raise _bad_name(name).at(self._place(mark, "/name"), name)
            if origin:
                op.origin = origin
            if loc:
                op.loc = _location(loc, self._place(mark).pointer or "", name)
            if is_waiting:
                waiting.append((op, node))
            ops.append(op)
            mark += 1
        block.set_ops(ops)
        for op, node in waiting:
            self._connect(op, node.inputs, "/inputs")
            for index, region in enumerate(node.regions):
                pointer = f"{self._place(op.source_location).pointer}/regions/{index}"
                self._region(region, op, op.add_region(), pointer, depth + 1)
        nodes.clear()
        if waiting and executor.is_graph(block):
            self._sort(block)

    def _sort(self, block: Block) -> None:
        try:
            sort_graph(block)
        except GraphError as error:
            raise error.at(self.places.locate(error.findings[0].source_location)) from None

    def _find(self, reference: str) -> Value | Operation | None:
        """A value for `name` or `name:1`, and an op for `^name`."""
        names = self._names
        if reference.startswith("^"):
            found = names.get(reference[1:])
            if isinstance(found, Value):
                return found.op or (found if found.type is CONTROL else None)
            return found
        name, _, digits = reference.rpartition(":")
        has_index = name and digits.isascii() and digits.isdigit() and len(digits) < 10
        found, index = (names.get(name), int(digits)) if has_index else (names.get(reference), 0)
        if not isinstance(found, Value):
            return None
        outputs = found.op.results if found.op is not None else [found]
        return outputs[index] if index < len(outputs) else None

    def _connect(self, op: Operation, references: Sequence[str], key: str) -> None:
        operands, controls = [], []
        for index, reference in enumerate(references):
            found = self._find(reference)
            if found is None:
                source = self._names.get(_OUTPUT_NUMBER.sub("", reference))
                if isinstance(source, Operation) and effect_of(source.kind) is Effect.UNREGISTERED:
                    raise unknown_outputs(source).at(self._place(source.source_location))
                raise self._dangling(op, reference).at(
                    self._place(op.source_location, f"{key}/{index}")
                )
            if isinstance(found, Value):
                operands.append(found)
            elif found.kind in executor.WITHOUT_CONTROL_RESULT:
                error = invalid(op, f"waits for a {found.kind}", "Remove that control input.")
                raise error.at(self._place(op.source_location, f"{key}/{index}"))
            else:
                controls.append(found)
        op.set_operands(operands)
        op.controls = controls

    def _dangling(self, op: Operation, reference: str) -> GraphError:
        name = re.sub(r"^\^|:[0-9]+$", "", reference)
        found = self._names.get(name)
        user = op.label if op.origin else f"A {quote(op.kind)}"
        if found is None:
            candidates = list(self._names)[:_MOST_NAMES_SEARCHED] if len(name) < 500 else []
            close = difflib.get_close_matches(name, candidates, n=1)
            fix = f"Did you mean {quote(close[0])}?" if close else "Add it, or correct the name."
            message = f"{user} uses {quote(reference)}, and no node or argument has that name."
            return GraphError("unknown-name", message, fix, op)
        source = found if isinstance(found, Operation) else found.op
        has = "is an argument" if source is None else f"has {count(len(source.results), 'output')}"
        message = f"{user} uses {quote(reference)}, and {quote(name)} {has}."
        fix = "List a node's outputs in its `types`. Only wait for a node with `^name`."
        return GraphError("unknown-name", message, fix, op)

    def _place(self, mark: int, suffix: str = "") -> Place:
        return Place(f"{self.places.locate(mark).pointer}{suffix}")

    def _signature(self, node: schema.Node, mark: int) -> _Signature:
        texts, suffix = decode_types(node, self.places.locate(mark).pointer or ""), "/op"
        try:
            if "." not in node.op or node.op in (FUNC, MODULE) or not node.op.isprintable():
                example = "tf." + (node.op if node.op.isidentifier() else "MatMul")
                fix = f"Name an op with its dialect, as in {quote(example)}."
                raise GraphError("invalid-op", f"{quote(node.op)} is not the op of a node.", fix)
            types = []
            for index, text in enumerate(texts):
                suffix = f"/types/{index}"
                types.append(self._types.get(text) or self._type(text, ""))
            suffix = "/attrs"
            first = types[0] if types and node.op == tf.CONST else None
            return _Signature(node, types, decode_attrs(node.attrs, node.op, first))
        except PartitionError as error:
            raise error.at(self._place(mark, suffix), node.name) from None
        except RecursionError:
            raise too_deep("Attributes").at(self._place(mark, suffix), node.name) from None

    def _type(self, text: str, pointer: str) -> Type:
        if text not in self._types:
            try:
                self._types[text] = parse_type(text)
            except PartitionError as error:
                raise error.at(Place(pointer + "/type")) from None
        return self._types[text]

    def _attrs(self, raw: msgspec.Raw, pointer: str) -> Attrs:
        key = bytes(raw)
        try:
            if key not in self._plain_attrs:
                self._plain_attrs[key] = decode_attrs(key)
            return self._plain_attrs[key]
        except PartitionError as error:
            raise error.at(Place(pointer + "/attrs")) from None
        except RecursionError:
            raise too_deep("Attributes").at(Place(pointer + "/attrs")) from None


def _bad_name(name: str) -> GraphError:
    if looks_like_reference(name):
        fix = "Drop the `^` at its start, or the `:` and number at its end."
        return GraphError("invalid-name", f"The name {quote(name)} reads as a reference.", fix)
    fix = "Rename one: a name is used once in a function, its regions included."
    return GraphError("duplicate-name", f"Two nodes or arguments are named {quote(name)}.", fix)


def _location(text: str, pointer: str, node: str = "") -> str:
    """Checks that the text cannot break out of the `loc(…)` that it is printed in."""
    if not text:
        return ""
    parser = AttributeParser(text)
    try:
        location = parser.location_text()
        if parser.pos < len(text):
            raise parser.expected("the end of the location")
    except PartitionError as error:
        raise error.at(Place(pointer + "/loc"), node) from None
    return location
