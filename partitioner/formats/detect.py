"""Chooses the reader for a request's body."""

import re

from partitioner.diagnostics import Finding, UnsupportedFormatError, quote
from partitioner.formats.bounds import check_nesting, unpacked
from partitioner.formats.json_graph.reader import read_json
from partitioner.formats.mlir.reader import read_mlir
from partitioner.ir import Module
from partitioner.limits import Limits
from partitioner.options import Options

JSON = "application/json"
MLIR = "text/x-mlir"

# What clients send when they are not told a type; curl's default is the second.
_UNTYPED = (
    "",
    "application/x-www-form-urlencoded",
    "application/octet-stream",
    "text/plain",
    "application/gzip",
    "application/x-gzip",
)
_STARTS_AS_JSON = re.compile(
    rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?(?:[\s\0]++|//[^\n]*+)*+(?:\[|\{(?!-#)|\Z)"
)


def read_module(
    data: bytes,
    content_type: str = "",
    options: Options | None = None,
    limits: Limits | None = None,
    warnings: list[Finding] | None = None,
) -> Module:
    """The module is not verified yet."""
    limits = limits or Limits()
    data = unpacked(data, limits)
    module = _read(data, content_type, limits)
    check_nesting(module, limits)
    return module


def _read(data: bytes, content_type: str, limits: Limits) -> Module:
    media_type = content_type.partition(";")[0].strip().lower()
    if media_type in _UNTYPED:
        media_type = JSON if _STARTS_AS_JSON.match(data) else MLIR
    if media_type == JSON:
        return read_json(data, limits)
    if media_type == MLIR:
        return read_mlir(data, limits)
    message = f"The content type {quote(media_type)} cannot be read."
    raise UnsupportedFormatError("unknown-content-type", message, f"Send {JSON} or {MLIR}.")
