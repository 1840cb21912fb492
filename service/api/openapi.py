"""Adds to FastAPI's description what it cannot see: the bodies that pass through as bytes."""

import dataclasses
import json
from importlib.resources import files
from typing import Annotated, Any

import msgspec
from fastapi import FastAPI

from partitioner.driver import MEDIA_TYPES, Response
from partitioner.formats.detect import INPUT_TYPES, JSON
from partitioner.formats.json_graph.json_schema import PUBLISHED
from partitioner.formats.json_graph.schema import Graph
from service import problems
from service.forms import FORM
from service.operations import Operation, all_operations

_COMPONENTS = "#/components/schemas/"
# `Graph` is described by its published schema, which also says what attributes look like.
_GRAPH = Annotated[Any, msgspec.Meta(extra_json_schema={"$ref": _COMPONENTS + "Graph"})]
_RESPONSE = msgspec.defstruct(
    "Response",
    [
        (field.name, _GRAPH if field.type is Graph else field.type)
        if field.required
        else (field.name, field.type, msgspec.field(default_factory=field.default_factory))
        for field in msgspec.structs.fields(Response)
    ],
)
_BINARY: dict[str, Any] = {"schema": {"type": "string", "format": "binary"}}
_EXAMPLE_NODE = "y"
"""Of the graph in example.json."""
_ERRORS = {
    "400": "A bad parameter, an unknown pass, or a body that cannot be parsed.",
    "401": "The service has a token, and the request lacks it.",
    "408": "The body stopped coming.",
    "413": "Input over a limit, or a graph that needs more memory than a worker has.",
    "415": "A content type or an encoding that cannot be read.",
    "422": "A graph that is invalid or cannot be partitioned.",
    "500": "A fault of the partitioner.",
    "503": "The service is full, draining or lost a worker. Try after Retry-After seconds.",
    "504": "The work passed its time limit.",
}


class DescribedApp(FastAPI):
    def openapi(self) -> dict[str, Any]:
        if self.openapi_schema is None:
            self.openapi_schema = _complete(super().openapi())
        return self.openapi_schema


def _complete(spec: dict[str, Any]) -> dict[str, Any]:
    (graph, response, problem), schemas = msgspec.json.schema_components(
        [_GRAPH, _RESPONSE, problems.Problem], ref_template=_COMPONENTS + "{name}"
    )
    schemas |= json.loads(PUBLISHED.read_text("utf-8").replace("#/$defs/", _COMPONENTS))["$defs"]
    components = spec["components"]
    for never_sent in ("HTTPValidationError", "ValidationError"):
        del components["schemas"][never_sent]
    components["schemas"].update(schemas)
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}

    text = {"schema": {"type": "string"}}
    example = json.loads(files("service").joinpath("example.json").read_bytes())
    answers = dict.fromkeys(MEDIA_TYPES.values(), text) | {JSON: {"schema": response}}
    errors = {
        status: {"description": meaning, "content": {problems.MEDIA_TYPE: {"schema": problem}}}
        for status, meaning in _ERRORS.items()
    }
    paths = spec["paths"]
    plain = dict.fromkeys(INPUT_TYPES, _BINARY) | {JSON: {"schema": graph, "example": example}}
    for operation in all_operations().values():
        post = paths[f"/v1/{operation.name}"]["post"]
        content = (plain if len(operation.inputs) == 1 else {}) | {FORM: _form(operation)}
        post["requestBody"] = {"required": True, "content": content}
        for parameter in post.get("parameters", ()):
            if parameter["name"] == "node":
                parameter.update(required=True, example=_EXAMPLE_NODE)
        result = answers if operation.name == "partition" else {"*/*": {}}
        post["responses"] = {"200": {"description": "The result.", "content": result}, **errors}
    paths["/v1/results/{key}"]["get"]["responses"] = {
        "200": {"description": "The result.", "content": {"*/*": {}}},
        "304": {"description": "If-None-Match has the result's ETag."},
        "400": errors["400"] | {"description": "The key is not 64 hexadecimal digits."},
        "404": errors["400"] | {"description": "The cache does not have the result."},
        "503": errors["503"],
    }
    paths["/readyz"]["get"]["responses"]["503"] = errors["503"]
    for path, methods in paths.items():
        for method in methods.values() if path.startswith("/v1/") else ():
            method["responses"]["401"] = errors["401"]
            method["security"] = [{}, {"token": []}]
    return spec


def _form(operation: Operation) -> dict[str, Any]:
    parts = dict.fromkeys(operation.inputs, _BINARY["schema"]) | {
        option.name: {"type": "string", "default": option.default, "example": option.default}
        for option in dataclasses.fields(operation.options)
        if option.metadata.get("file")
    }
    return {"schema": {"type": "object", "properties": parts, "required": list(operation.inputs)}}
