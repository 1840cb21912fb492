"""Writes a module as the JSON graph."""

import msgspec

from partitioner.dialects import executor
from partitioner.formats.json_graph import schema
from partitioner.formats.json_graph.attributes import encode_attrs
from partitioner.formats.json_graph.implied_types import has_outputs, output_count
from partitioner.formats.json_graph.reader import looks_like_reference
from partitioner.ir import NO_ATTRS, Attrs, Block, Function, Module, Operation, Type, Value
from partitioner.ir.module import Names
from partitioner.json_bytes import encode_json
from partitioner.ops.verify import terminator_for


def write_json(module: Module) -> schema.Graph:
    """The graph as objects that msgspec encodes, alone or as part of a response."""
    return _Writer().module(module)


def _is_implied(op: Operation | None, kind: str | None) -> bool:
    """Whether the op is of this kind and has nothing to say but its inputs."""
    return op is not None and op.kind == kind and not op.attrs and not op.loc


def _encoded(value: object) -> msgspec.Raw:
    return msgspec.Raw(encode_json(value))


class _Writer:
    def __init__(self) -> None:
        self._attrs: dict[Attrs, msgspec.Raw] = {NO_ATTRS: schema.NO_JSON}
        self._references: dict[Value, str] = {}
        self._node_names: dict[Operation, str] = {}
        self._type_lists: dict[Type, msgspec.Raw] = {}
        self._names = Names()

    def module(self, module: Module) -> schema.Graph:
        functions, members = [], []
        shared = Names()
        for position, op in enumerate(module.body.ops):
            if isinstance(op, Function):
                functions.append(self._function(op))
            elif isinstance(op, Module):
                members.append(schema.Member(position, module=self.module(op)))
            else:
                self._names = shared
                members.append(schema.Member(position, node=self._nodes([op], False)[0]))
        return schema.Graph(
            version=schema.VERSION,
            name=module.name,
            attrs=self._raw(module.attrs),
            functions=functions,
            members=members,
            loc=module.loc,
        )

    def _raw(self, attrs: Attrs) -> msgspec.Raw:
        if attrs not in self._attrs:
            self._attrs[attrs] = _encoded(encode_attrs(attrs))
        return self._attrs[attrs]

    def _function(self, function: Function) -> schema.Function:
        self._names = Names()
        region = self._region(function, function.body)
        results = None
        if function.is_declaration or any(function.result_attrs):
            pairs = zip(function.result_types, function.result_attrs, strict=True)
            results = [schema.Result(type.text, self._raw(attrs)) for type, attrs in pairs]
        return schema.Function(
            name=function.name,
            visibility=function.visibility,  # type: ignore[arg-type]
            results=results,
            attrs=self._raw(function.attrs),
            loc=function.loc,
            **msgspec.structs.asdict(region),
        )

    def _claim(self, wish: str) -> str:
        if looks_like_reference(wish):
            wish = wish.replace("^", "_").replace(":", "_")
        return self._names.claim(wish)

    def _region(self, owner: Operation, block: Block) -> schema.Region:
        region = schema.Region()
        for arg in block.args:
            name = self._claim(arg.name or f"arg{arg.index}")
            self._references[arg] = name
            attrs = self._raw(arg.attrs)
            region.args.append(
                schema.Argument(name=name, type=arg.type.text, attrs=attrs, loc=arg.loc)
            )
        first, last = block.first, block.last
        if first is None or last is None:
            return region
        is_ended = _is_implied(last, terminator_for(owner.kind))
        if (
            is_ended
            and first.next is last
            and _is_implied(first, executor.GRAPH)
            and _is_implied(first.body.last, executor.FETCH)
            and first.results == last.operands
        ):
            block, last = first.body, first.body.terminator
        is_graph = executor.is_graph(block)
        nodes = self._nodes(block.ops[:-1] if is_ended else block.ops, is_graph)
        ends = self._inputs(last) if is_ended else None
        if is_graph:
            region.graph, region.fetch = nodes, ends
        else:
            region.body, region.returned = nodes, ends
        return region

    def _inputs(self, op: Operation) -> list[str]:
        inputs = [self._references[each] for each in op.operands]
        if op.controls:
            inputs += ["^" + self._node_names[each] for each in op.controls]
        return inputs

    def _nodes(self, ops: list[Operation], is_graph: bool) -> list[schema.Node]:
        raws, taken, lists = self._attrs, self._names.taken, self._type_lists
        make_node = schema.Node
        nodes = []
        for op in ops:
            name, results = op.name, op.results
            if not name:
                if results or is_graph:
                    name = self._claim(op.kind.rpartition(".")[2] or "op")
            elif name in taken or looks_like_reference(name):
                name = self._claim(name)
            else:
                taken.add(name)
            if len(results) == 1:
                type = results[0].type
                self._references[results[0]] = name
                types = lists.get(type)
                if types is None:
                    types = lists[type] = _encoded([type.text])
            else:
                for each in results:
                    self._references[each] = f"{name}:{each.index}"
                types = schema.NO_JSON
                # Without `types`, the reader would give the node the outputs of the op table.
                if results or (
                    has_outputs(op.kind) and output_count(op.kind, op.attrs, len(op.operands))
                ):
                    types = _encoded([each.type.text for each in results])
            if is_graph:
                self._node_names[op] = name
            inputs = self._inputs(op)
            raw = raws.get(op.attrs)
            if raw is None:
                raw = self._raw(op.attrs)
            node = make_node(name=name, op=op.kind, inputs=inputs, types=types, attrs=raw)
            if op.origin != name:
                node.origin = op.origin
            if op.loc:
                node.loc = op.loc
            if op.regions:
                node.regions = tuple([self._region(op, region) for region in op.regions])
            nodes.append(node)
        return nodes
