"""Tells TensorFlow's messages from other input by their first bytes, without importing protobuf."""

import re

from partitioner.formats.graphdef.source import GRAPH_DEF, META_GRAPH, SAVED_MODEL

TFJS_MODEL = "model.json"

# No two of the messages share a field's name. Our JSON graph shares `version` with a GraphDef.
_FIELDS = {
    GRAPH_DEF: "node library versions debug_info",
    META_GRAPH: "meta_info_def graph_def saver_def collection_def signature_def asset_file_def"
    " object_graph_def",
    SAVED_MODEL: "saved_model_schema_version meta_graphs",
}
_OWNERS = {
    field.replace("_", "").encode(): name
    for name, fields in _FIELDS.items()
    for field in fields.split()
}
_TFJS_KEYS = re.compile(
    rb"format|generatedBy|convertedBy|modelTopology|weightsManifest|signature|userDefinedMetadata"
    rb"|modelInitializer|initializerSignature"
)
_FIRST_JSON_KEY = re.compile(rb'\s*+\{\s*+(?:"version"\s*+:[^,{\[]*+,\s*+)?"(\w++)"')
_SPACE = rb"(?:\s|\xc2\xa0)"
"""Protobuf's parser also skips the no-break spaces of text that is copied from a web page."""
_FIRST_TEXT_FIELD = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:%b++|#[^\n]*+|version\s*+:\s*+\d++)*+(\w++)%b*+[:{<]" % (_SPACE, _SPACE)
)
_STARTS_AS_BINARY = re.compile(
    rb"[\x08\x12\x18]|[\x0a\x22\x2a](?!\0)[^\0-\x08\x0e-\x19]{0,4096}+[\0-\x08\x0e-\x19]"
)


def is_binary(data: bytes) -> bool:
    """A message starts with the tag of one of its fields, and soon has a byte that no text has."""
    return _STARTS_AS_BINARY.match(data) is not None


def json_message_type(data: bytes) -> str | None:
    key = _FIRST_JSON_KEY.match(data)
    is_tfjs = key and _TFJS_KEYS.fullmatch(key[1]) and b'"modelTopology"' in data
    return TFJS_MODEL if is_tfjs else _owner(key)


def text_message_type(data: bytes) -> str | None:
    return _owner(_FIRST_TEXT_FIELD.match(data))


def _owner(field: re.Match[bytes] | None) -> str | None:
    return _OWNERS.get(field[1].replace(b"_", b"").lower()) if field else None
