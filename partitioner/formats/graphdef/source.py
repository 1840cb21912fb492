"""A graph as the decoders of all three encodings hand it on, with its attributes undecoded."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import msgspec

from partitioner.diagnostics import UsageError, quote
from partitioner.dialects.protos import message_class
from partitioner.ir import Attr

GRAPH_DEF = "tensorflow.GraphDef"
META_GRAPH = "tensorflow.MetaGraphDef"
SAVED_MODEL = "tensorflow.SavedModel"
INIT_COLLECTIONS = ("saved_model_main_op", "legacy_init_op", "table_initializer")
"""The collections of a MetaGraphDef that list the ops to run once it is loaded."""
_LEFT_AS_BYTES = (".tensorflow.NodeDef", ".tensorflow.GraphDebugInfo")


class Node(msgspec.Struct, gc=False):
    name: str
    op: str
    inputs: Sequence[str]
    device: str
    attrs: Any
    """Hashable, and equal for most nodes whose attributes are equal. See `Source.decode_attrs`."""


class Nodes(NamedTuple):
    nodes: list[Node]
    pointer: str
    """Where the list is, as a JSON pointer into the message's JSON form."""


class Source(NamedTuple):
    graph: Any
    """The GraphDef. Its nodes and its functions' nodes are to be read from `main` and `bodies`."""
    meta_graph: Any
    """The MetaGraphDef around it, or None."""
    main: Nodes
    bodies: list[Nodes]
    decode_attrs: Callable[[Any], dict[str, Attr]]
    debug_info: Callable[[], bytes] = bytes
    """The GraphDef's serialized GraphDebugInfo, which only a diagnostic needs."""


def find_graph(message: Any, tags: str) -> tuple[Any, Any, tuple[str | int, ...]]:
    """The GraphDef in a message of any of the three types, its MetaGraphDef, and its path."""
    name = message.DESCRIPTOR.full_name
    metas = list(message.meta_graphs) if name == SAVED_MODEL else [message][: name == META_GRAPH]
    tag_sets = [sorted(each.meta_info_def.tags) for each in metas]
    if name == GRAPH_DEF and not tags:
        return message, None, ()
    wanted = sorted({each.strip() for each in tags.split(",")})
    if not tags:
        wanted = tag_sets[0] if len(metas) == 1 else ["serve", "tpu"]
        wanted = wanted if wanted in tag_sets else ["serve"]
    if wanted not in tag_sets:
        choices = " or ".join(quote(",".join(each)) for each in tag_sets[:20])
        fix = f"Set `tags` to {choices}." if choices else "Send a SavedModel that holds a graph."
        raise UsageError("bad-option", f"No graph has the tags {quote(','.join(wanted))}.", fix)
    index = tag_sets.index(wanted)
    path = ("meta_graphs", index) if name == SAVED_MODEL else ()
    return metas[index].graph_def, metas[index], (*path, "graph_def")


@functools.cache
def lean_class(name: str) -> Any:
    """A message class in which each NodeDef stays bytes, and so does a GraphDef's debug info.

    In the class of a NodeDef, each attribute and other submessage does.
    """
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

    pool, added = descriptor_pool.DescriptorPool(), set()

    def add(file: Any) -> None:
        if file.name in added:
            return
        added.add(file.name)
        for each in file.dependencies:
            add(each)
        schema = descriptor_pb2.FileDescriptorProto.FromString(file.serialized_pb)
        for message in schema.message_type:
            for field in (each for each in message.field if each.type == each.TYPE_MESSAGE):
                if message.name == "NodeDef" or field.type_name in _LEFT_AS_BYTES:
                    field.type = field.TYPE_BYTES
                    field.ClearField("type_name")
        pool.Add(schema)

    add(message_class(name).DESCRIPTOR.file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(name))
