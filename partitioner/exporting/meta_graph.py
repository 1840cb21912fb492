"""Writes a concrete function as a MetaGraphDef, whose signature has its feeds and fetches."""

import os
from pathlib import Path
from typing import Any

from partitioner.diagnostics import UsageError, quote
from partitioner.dialects.protos import message_class
from partitioner.exporting.lines import add_debug_info, lines_of
from partitioner.exporting.numbering import renumber
from partitioner.exporting.variables import describe_handles
from partitioner.formats.graphdef.functions import may_act
from partitioner.formats.graphdef.source import META_GRAPH


def export(function: Any, root: str | os.PathLike[str] = ".") -> bytes:
    """The bytes to post for a concrete function of TensorFlow. Paths are relative to `root`."""
    graph: Any = getattr(function, "graph", None)
    if not hasattr(graph, "control_outputs"):
        message = f"`export` needs a concrete function, and got a {quote(type(function).__name__)}."
        fix = "Pass the result of `tf.function(step).get_concrete_function(inputs)`."
        raise UsageError("bad-arguments", message, fix)
    meta_graph = message_class(META_GRAPH)()
    graph_def = meta_graph.graph_def
    graph_def.ParseFromString(graph.as_graph_def(add_shapes=True).SerializeToString())
    nodes = {node.name: node for node in graph_def.node}
    describe_handles(function, nodes)
    lines = lines_of(graph, graph_def)
    targets = [nodes[name] for name in _targets(graph, nodes)]
    renumber(graph_def)

    signature = meta_graph.signature_def["serving_default"]
    for infos, tensors in ((signature.inputs, graph.inputs), (signature.outputs, graph.outputs)):
        for index, tensor in enumerate(tensors):
            info = infos[_key("tensor", index, len(tensors))]
            info.name = f"{nodes[tensor.op.name].name}:{tensor.value_index}"
            info.dtype = tensor.dtype.as_datatype_enum
    for index, node in enumerate(targets):
        signature.outputs[_key("then_run", index, len(targets))].name = node.name
    add_debug_info(graph_def, lines, Path(root))
    graph_def.library.function.sort(key=lambda each: each.signature.name)
    return bytes(meta_graph.SerializeToString(deterministic=True))


def _key(prefix: str, index: int, total: int) -> str:
    """A signature is a map, which is read in the order of its keys."""
    return f"{prefix}_{index:0{len(str(total))}}"


def _targets(graph: Any, nodes: dict[str, Any]) -> list[str]:
    """The control outputs, and the other nodes with effects, which a function runs as well."""
    listed = {op.name for op in graph.control_outputs}
    pending = [*listed, *[tensor.op.name for tensor in graph.outputs]]
    needed: set[str] = set()
    while pending:
        name = pending.pop()
        if name not in needed:
            needed.add(name)
            pending += [each.removeprefix("^").partition(":")[0] for each in nodes[name].input]
    return [
        name
        for name, node in nodes.items()
        if name in listed or (name not in needed and may_act(f"tf.{node.op}"))
    ]
