"""Tells a user who sent something else than a graph what it is, and what to send."""

import re

from partitioner.diagnostics import MalformedInputError

_FORMATS = (
    "Send a GraphDef, a MetaGraphDef or a SavedModel (binary, text or JSON; a SavedModel also as a"
    " zip or a tar), a TensorFlow.js graph model, MLIR text or the JSON graph."
)
_EXPORT = "Write a SavedModel with `model.export(folder)`. "
KERAS_CONFIG = "a Keras model's configuration"

# No graph starts as one of these does.
_SIGNATURES = {
    "empty": rb"(?:\xef\xbb\xbf)?\s*+\Z",
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|<svg\b",
    "Markdown": rb"\s*+```",
    "a PDF": rb"%PDF-\d\.\d\s*+%",
    "an HTML or XML document": rb"\s*+<(?i:!doctype|html|\?xml)",
    "an HDF5 (.h5) file": rb"\x89HDF",
    KERAS_CONFIG: rb'\s*+\{\s*+"(?:class_name"|module"\s*+:\s*+"(?:tf_)?keras)',
    "a TensorFlow Lite model": rb".\0\0\0TFL3",
    "a Git LFS pointer": rb"version https://git-lfs\.",
    "MLIR bytecode": rb"ML\xefR",
    "compressed with bzip2, xz or 7-Zip": rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf",
}
_ADVICE = {
    "an HDF5 (.h5) file": _EXPORT,
    "a .keras file": _EXPORT,
    KERAS_CONFIG: _EXPORT,
    "a Git LFS pointer": "Fetch the file itself with `git lfs pull`. ",
    "Markdown": "Remove the lines with ``` around the graph. ",
    "MLIR bytecode": "Print it as text first. ",
    "compressed with bzip2, xz or 7-Zip": "Use gzip or zstd. ",
}
_ANY_SIGNATURE = re.compile(b"|".join(b"(%b)" % each for each in _SIGNATURES.values()), re.DOTALL)
_TRACE_OF_MLIR = re.compile(
    rb'\A\s*+(?://|[#!][\w.]++\s*+=|\{-#)|\bfunc(?:\.func)?\s++(?:private\s++)?@|\btensor<|"\w++\.[\w.]++"\('
    rb"|\bmodule\s*+(?:[{@]|attributes\b)|^\s*+%[\w:]++ = |\btf_(?:executor|device)\.",
    re.MULTILINE,
)
_SEARCHED = 1 << 13


def not_a_graph(what: str) -> MalformedInputError:
    message = f"The input is {what}, so it holds no graph that can be read."
    return MalformedInputError("not-a-graph", message, _ADVICE.get(what, "") + _FORMATS)


def refuse_known_files(data: bytes) -> None:
    if found := _ANY_SIGNATURE.match(data):
        raise not_a_graph(list(_SIGNATURES)[(found.lastindex or 1) - 1])


def refuse_unless_like_mlir(data: bytes) -> None:
    """For input that failed as MLIR, the last guess. A syntax error helps only if it is MLIR."""
    start = data[:_SEARCHED]
    if b"\0" in start:
        raise not_a_graph("binary data of an unknown format") from None
    if not _TRACE_OF_MLIR.search(start):
        raise not_a_graph("in none of the known formats") from None
