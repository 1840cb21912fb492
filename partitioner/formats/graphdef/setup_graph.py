"""Sets aside the nodes that prepare a SavedModel's step: its restore op and its initializers.

They run once, before the step and apart from it. So they travel as bytes in an attribute of the
module, where no pass can order them with the step, and the GraphDef writer puts them back.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from partitioner.dialects.protos import message_class
from partitioner.formats.graphdef import marks
from partitioner.formats.graphdef.source import GRAPH_DEF, INIT_COLLECTIONS, Node, Source
from partitioner.formats.graphdef.writing.values import fill_attributes
from partitioner.ir import Attr
from partitioner.ir.attributes import string_attr

_INIT_SIGNATURE = "__saved_model_init_op"
_COLOCATED = b"loc:@"


def setup_attrs(source: Source) -> dict[str, Attr]:
    """The module's attributes, if the input says how it is loaded."""
    if source.meta_graph is None:
        return {}
    nodes = {node.name: node for node in source.main.nodes}
    roots = sorted({node_of(each) for each in _roots(source.meta_graph)} & nodes.keys())
    if not roots:
        return {}
    graph, copier = message_class(GRAPH_DEF)(), _Copier(source)
    pending = list(roots)
    for name in pending:
        if node := nodes.pop(name, None):
            pending += needed_nodes(copier.copy(node, graph.node))
    library = source.graph.library.function
    functions = {each.signature.name: index for index, each in enumerate(library)}
    pending = list(function_names(graph.node))
    for name in pending:
        if (index := functions.pop(name, None)) is not None:
            function = graph.library.function.add()
            function.ParseFromString(_without_nodes(library[index]))
            for node in source.bodies[index].nodes:
                copier.copy(node, function.node_def)
            pending += function_names(function.node_def)
    data = graph.SerializeToString(deterministic=True)
    return {marks.SETUP: string_attr(data), marks.SETUP_ROOTS: tuple(roots)}


def node_of(reference: str) -> str:
    return reference.removeprefix("^").partition(":")[0]


def colocations(node: Any) -> Any:
    """The NodeDef's list of `loc:@name`."""
    return node.attr["_class"].list.s if "_class" in node.attr else []


def needed_nodes(node: Any) -> list[str]:
    """Those that TensorFlow must find in a graph that has this NodeDef."""
    beside = [each.removeprefix(_COLOCATED).decode(errors="replace") for each in colocations(node)]
    return [*map(node_of, node.input), *beside]


def function_references(nodes: Iterable[Any]) -> Iterator[tuple[Any, str]]:
    """Each message in the NodeDefs that may name a function, and the field that does."""
    for node in nodes:
        yield node, "op"
        holders = [node]
        for holder in holders:
            for name in sorted(holder.attr):
                value = holder.attr[name]
                holders += [value.func] if value.HasField("func") else value.list.func
        yield from ((each, "name") for each in holders[1:])


def function_names(nodes: Iterable[Any]) -> Iterator[str]:
    return (getattr(message, field) for message, field in function_references(nodes))


def _roots(meta_graph: Any) -> Iterator[str]:
    """What TensorFlow's loaders run and feed."""
    yield meta_graph.saver_def.restore_op_name
    yield meta_graph.saver_def.filename_tensor_name
    yield from (each.tensor_info.name for each in meta_graph.asset_file_def)
    if _INIT_SIGNATURE in meta_graph.signature_def:
        yield from (
            each.name for each in meta_graph.signature_def[_INIT_SIGNATURE].outputs.values()
        )
    for name in INIT_COLLECTIONS:
        if name in meta_graph.collection_def:
            yield from meta_graph.collection_def[name].node_list.value


def _without_nodes(function: Any) -> bytes:
    rest = type(function)()
    rest.CopyFrom(function)
    rest.ClearField("node_def")
    return bytes(rest.SerializeToString())


class _Copier:
    """Makes NodeDefs that are the same from every encoding, without their debug information."""

    def __init__(self, source: Source) -> None:
        self._decode = source.decode_attrs
        self._attrs: dict[Any, bytes] = {}

    def copy(self, node: Node, into: Any) -> Any:
        if node.attrs not in self._attrs:
            attrs = self._decode(node.attrs)
            attrs.pop(marks.DEBUG_INFO, None)
            attrs.pop(marks.FULL_TYPE, None)
            holder = message_class("tensorflow.NodeDef")()
            fill_attributes(holder.attr, attrs)
            self._attrs[node.attrs] = holder.SerializeToString()
        copy = into.add(name=node.name, op=node.op, input=node.inputs, device=node.device)
        copy.MergeFromString(self._attrs[node.attrs])
        return copy
