"""Chooses the reader for a request's body."""

import functools
import re
from collections.abc import Callable

from partitioner.diagnostics import (
    Finding,
    GraphError,
    MalformedInputError,
    UnsupportedFormatError,
    UsageError,
    quote,
)
from partitioner.formats.bounds import OpBudget, check_nesting
from partitioner.formats.containers import saved_debug_info, unpacked
from partitioner.formats.foreign import refuse_known_files, refuse_unless_like_mlir
from partitioner.formats.graphdef.recognise import (
    TFJS_MODEL,
    is_binary,
    json_message_type,
    text_message_type,
)
from partitioner.formats.json_graph.decoding import as_utf8
from partitioner.formats.json_graph.reader import read_json
from partitioner.formats.mlir.reader import read_mlir
from partitioner.ir import Module
from partitioner.limits import Limits
from partitioner.options import Options

JSON = "application/json"
MLIR = "text/x-mlir"
PROTOBUF = "application/x-protobuf"
TEXT_PROTOBUF = "text/x-protobuf"
INPUT_TYPES = (JSON, MLIR, PROTOBUF, TEXT_PROTOBUF)

# What clients send when they are not told a type; curl's default is the second.
_UNTYPED = (
    "",
    "application/x-www-form-urlencoded",
    "application/octet-stream",
    "text/plain",
    "application/gzip",
    "application/x-gzip",
    "application/zstd",
    "application/zip",
    "application/x-zip-compressed",
    "application/x-tar",
    "application/x-compressed-tar",
)
_SYNONYMS = {"application/protobuf": PROTOBUF, "application/protobuf+json": JSON}
_STARTS_AS_JSON = re.compile(rb"(?:\xef\xbb\xbf)?(?:[\s\0]++|//[^\n]*+)*+(?:\[|\{(?!-#))")
_GRAPHDEF_OPTIONS = ("feeds", "fetches", "signature", "tags", "op_defs")


def read_module(
    data: bytes,
    content_type: str = "",
    options: Options | None = None,
    limits: Limits | None = None,
    warnings: list[Finding] | None = None,
) -> Module:
    """The module is not verified yet."""
    options, limits = options or Options(), limits or Limits()
    debug_info = functools.partial(saved_debug_info, data, limits)
    data = unpacked(data, limits)
    refuse_known_files(data)
    media_type = _media_type(data, content_type)
    if media_type == JSON:
        data = as_utf8(data)
    if media_type == MLIR or (media_type == JSON and json_message_type(data) is None):
        _refuse_graphdef_options(options)
        module = _read_mlir(data, limits) if media_type == MLIR else read_json(data, limits)
    else:
        module = _read_graphdef(
            data, media_type, options, limits, [] if warnings is None else warnings, debug_info
        )
    check_nesting(module, limits)
    return module


def _media_type(data: bytes, content_type: str) -> str:
    media_type = content_type.partition(";")[0].strip().lower()
    media_type = _SYNONYMS.get(media_type, media_type)
    if media_type in INPUT_TYPES:
        return media_type
    if media_type not in _UNTYPED:
        message = f"The content type {quote(media_type)} cannot be read."
        fix = f"Send {', '.join(INPUT_TYPES)}, or no type."
        raise UnsupportedFormatError("unknown-content-type", message, fix)
    if is_binary(data):
        return PROTOBUF
    if _STARTS_AS_JSON.match(data):
        return JSON
    return TEXT_PROTOBUF if text_message_type(data) else MLIR


def _read_mlir(data: bytes, limits: Limits) -> Module:
    try:
        return read_mlir(data, limits)
    except (GraphError, MalformedInputError):
        refuse_unless_like_mlir(data)
        raise


def _refuse_graphdef_options(options: Options) -> None:
    for name in _GRAPHDEF_OPTIONS:
        if getattr(options, name):
            message = f"The option `{name}` is for a GraphDef or a SavedModel, and this is neither."
            fix = "Leave it out: this input's functions state their arguments and results."
            raise UsageError("bad-option", message, fix)


def _read_graphdef(
    data: bytes,
    media_type: str,
    options: Options,
    limits: Limits,
    warnings: list[Finding],
    debug_info: Callable[[], bytes],
) -> Module:
    # Imported here, since they import protobuf and start-up time counts.
    from partitioner.formats.graphdef import proto_binary, proto_json, proto_text, reader, tfjs

    budget = OpBudget(limits)
    if media_type == PROTOBUF:
        source = proto_binary.decode_binary(data, options.tags, budget)
    elif media_type == TEXT_PROTOBUF:
        source = proto_text.decode_text(data, options.tags, budget)
    elif json_message_type(data) == TFJS_MODEL:
        source = tfjs.decode_tfjs(data, options.tags, budget, warnings)
    else:
        source = proto_json.decode_json(data, json_message_type(data) or "", options.tags, budget)
    return reader.read_graph(source, options, budget, warnings, debug_info)
