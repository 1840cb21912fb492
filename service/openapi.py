"""Adds to FastAPI's description what it cannot see: the bodies that pass through as bytes."""

import json
from importlib.resources import files
from typing import Annotated, Any

import msgspec
from fastapi import FastAPI

from partitioner.driver import MEDIA_TYPES, Response
from partitioner.formats.detect import JSON, MLIR
from partitioner.formats.json_graph.json_schema import PUBLISHED
from partitioner.formats.json_graph.schema import Graph
from service import problems

_COMPONENTS = "#/components/schemas/"
# `Graph` is described by its published schema, which also says what attributes look like.
_GRAPH = Annotated[Any, msgspec.Meta(extra_json_schema={"$ref": _COMPONENTS + "Graph"})]
_RESPONSE = msgspec.defstruct(
    "Response",
    [
        (field.name, _GRAPH if field.type is Graph else field.type)
        for field in msgspec.structs.fields(Response)
    ],
)
_ERRORS = {
    "400": "A bad parameter, an unknown pass, or a body that cannot be parsed.",
    "401": "The service has a token, and the request lacks it.",
    "413": "Input over a limit.",
    "415": "A content type or an encoding that cannot be read.",
    "422": "A graph that is invalid or cannot be partitioned.",
    "500": "A fault of the partitioner.",
    "503": "The worker was lost. Try again after Retry-After seconds.",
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
    partition, passes = spec["paths"]["/v1/partition"]["post"], spec["paths"]["/v1/passes"]["get"]
    partition["requestBody"] = {
        "required": True,
        "content": {JSON: {"schema": graph, "example": example}, MLIR: text},
    }
    partition["responses"] = {"200": {"description": "The result.", "content": answers}, **errors}
    passes["responses"]["401"] = errors["401"]
    partition["security"] = passes["security"] = [{}, {"token": []}]
    return spec
