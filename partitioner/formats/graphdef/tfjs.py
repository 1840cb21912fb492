"""Decodes the GraphDef in the `model.json` of a TensorFlow.js graph model."""

from typing import Annotated, Any

import msgspec

from partitioner.diagnostics import Finding, count, quote
from partitioner.formats.bounds import JSON_OP_KEY, OpBudget
from partitioner.formats.foreign import KERAS_CONFIG, not_a_graph
from partitioner.formats.graphdef.proto_json import decode_json, typed
from partitioner.formats.graphdef.source import GRAPH_DEF, Node, Source
from partitioner.ir import Attr, Type
from partitioner.ir.attributes import Shape
from partitioner.json_bytes import encode_json

_POINTER = "/modelTopology"


class _Weight(msgspec.Struct):
    name: str
    shape: tuple[Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)], ...]


class _Group(msgspec.Struct):
    weights: list[_Weight]


class _Model(msgspec.Struct, rename="camel", omit_defaults=True):
    model_topology: dict[str, msgspec.Raw] | None = None
    weights_manifest: list[_Group] = []


def decode_tfjs(data: bytes, tags: str, budget: OpBudget, warnings: list[Finding]) -> Source:
    """The weights are in other files. Their Consts would read as zeros, so they become inputs."""
    budget.check_text(data, JSON_OP_KEY)
    model: _Model = typed(data, _Model, "")
    if not model.model_topology:
        raise not_a_graph("JSON without a `modelTopology`")
    if not {"model_config", "class_name"}.isdisjoint(model.model_topology):
        raise not_a_graph(KERAS_CONFIG)
    topology = encode_json(model.model_topology)
    source = decode_json(topology, GRAPH_DEF, tags, budget, _POINTER)
    shapes = {each.name: each.shape for group in model.weights_manifest for each in group.weights}
    scopes = ["", *(f"{each.signature.name}/" for each in source.graph.library.function)]
    weights = []
    for scope, listed in zip(scopes, [source.main, *source.bodies], strict=True):
        for node in listed.nodes:
            shape = shapes.get(scope + node.name, shapes.get(node.name))
            if node.op == "Const" and shape is not None:
                node.op, node.attrs = "Placeholder", (node.attrs, shape)
                weights.append(node)
    if weights:
        warnings.append(_left_out(weights))

    def decode_attrs(key: Any) -> dict[str, Attr]:
        if not isinstance(key, tuple):
            return source.decode_attrs(key)
        dtype = source.decode_attrs(key[0]).get("dtype")
        return {"shape": Shape(key[1]), **({"dtype": dtype} if isinstance(dtype, Type) else {})}

    return source._replace(decode_attrs=decode_attrs)


def _left_out(weights: list[Node]) -> Finding:
    message = (
        f"A model.json holds no values, so Placeholders stand for {count(len(weights), 'constant')}"
        f", starting with {quote(weights[0].name)}."
    )
    fix = "Feed them, or send the SavedModel that the model was converted from."
    return Finding("weights-left-out", message, fix, (), "warning")
