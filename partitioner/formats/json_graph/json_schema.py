"""The JSON Schema of the graph. Run this module to write graph.schema.json again."""

import json
from pathlib import Path
from typing import Any

from msgspec import inspect as types

from partitioner.formats.json_graph.schema import VERSION, Graph

PUBLISHED = Path(__file__).with_name("graph.schema.json")

_PLAIN_TYPES = {types.StrType: "string", types.IntType: "integer", types.NoneType: "null"}
_STRING = {"type": "string"}
_ATTRS = {"$ref": "#/$defs/Attributes"}
_ATTRIBUTE = {"$ref": "#/$defs/Attribute"}
_ELEMENTS = {"$ref": "#/$defs/Elements"}


def _object(description: str, keys: dict[str, Any], required: list[str]) -> dict[str, Any]:
    return {
        "description": description,
        "type": "object",
        "properties": keys,
        "required": required,
        "additionalProperties": False,
    }


def _tagged(description: str, optional: str = "", **keys: object) -> dict[str, Any]:
    return _object(description, keys, [key for key in keys if key != optional])


def _attribute_forms() -> list[dict[str, Any]]:
    sizes = {"type": ["array", "null"], "items": {"type": ["integer", "null"], "minimum": -1}}
    number = {"type": ["number", "string", "boolean"]}
    return [
        {"description": "A string, a bool, an i64 or an f32.", **number},
        {"description": "An attribute that is only present.", "type": "null"},
        {"type": "array", "items": _ATTRIBUTE},
        _tagged("A string that is not UTF-8.", bytes={**_STRING, "contentEncoding": "base64"}),
        _tagged("A dictionary.", dict=_ATTRS),
        _tagged("Any attribute, as MLIR text.", mlir=_STRING),
        _tagged("A number of any dtype.", scalar=number, type=_STRING),
        _tagged("A shape: -1 is an unknown size, and null an unknown rank.", shape=sizes),
        _tagged("A function.", "attrs", symbol=_STRING, attrs=_ATTRS),
        _tagged("A constant tensor.", tensor=_ELEMENTS, type=_STRING),
        _tagged("A type.", type=_STRING),
    ]


def _describe(type: types.Type, definitions: dict[str, Any]) -> dict[str, Any]:
    """msgspec's own generator cannot describe what stays undecoded."""
    match type:
        case types.StructType(cls, fields):
            if cls.__name__ not in definitions:
                entry = definitions[cls.__name__] = {}
                keys = {each.encode_name: _describe(each.type, definitions) for each in fields}
                required = [each.encode_name for each in fields if each.required]
                entry.update(_object(" ".join((cls.__doc__ or "").split()), keys, required))
            return {"$ref": f"#/$defs/{cls.__name__}"}
        case types.UnionType(members):
            return {"anyOf": [_describe(each, definitions) for each in members]}
        case types.CollectionType(item):
            return {"type": "array", "items": _describe(item, definitions)}
        case types.LiteralType(values):
            return {"enum": sorted(values)}
        case types.RawType():
            return _ATTRS
    return {"type": _PLAIN_TYPES[type.__class__]}


def graph_schema() -> dict[str, Any]:
    definitions: dict[str, Any] = {}
    schema = {**_describe(types.type_info(Graph), definitions), "$defs": definitions}
    definitions["Graph"]["properties"]["version"] = {"const": VERSION}
    definitions["Node"]["properties"]["types"] = {"type": "array", "items": _STRING}
    definitions["Attributes"] = {
        "type": "object",
        "propertyNames": {"minLength": 1},
        "additionalProperties": _ATTRIBUTE,
    }
    definitions["Attribute"] = {"anyOf": _attribute_forms()}
    definitions["Elements"] = {
        "description": "Nested lists in the tensor's shape, or one value for all elements.",
        "type": ["number", "string", "boolean", "array"],
        "items": _ELEMENTS,
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"The graph of tpu-partitioner, version {VERSION}",
        **schema,
    }


if __name__ == "__main__":
    PUBLISHED.write_text(json.dumps(graph_schema(), indent=1) + "\n", encoding="utf-8")
