"""The formats of an answer."""

import pkgutil
from typing import NamedTuple

from partitioner.formats.detect import JSON, MLIR, PROTOBUF, TEXT_PROTOBUF
from partitioner.ir import Module

_GRAPHDEF = "partitioner.formats.graphdef.writing.encodings"


class Output(NamedTuple):
    media_type: str
    writer: str = ""
    """`module:function`, from a `Module` to bytes or text. It is imported when it is first used.

    Empty for the formats that hold more than the graph, which the driver puts together.
    """
    needs_flat_graphs: bool = False
    """Whether each function must be one tf_executor.graph without regions."""
    has_aliases: bool = False
    """Whether a large constant is written once, however many ops have it."""

    def write(self, module: Module) -> bytes:
        written: str | bytes = pkgutil.resolve_name(self.writer)(module)
        return written.encode() if isinstance(written, str) else written


OUTPUTS = {
    "json": Output(JSON),
    "mlir": Output(MLIR, "partitioner.formats.mlir.writer:write_mlir", has_aliases=True),
    "graphdef": Output(PROTOBUF, f"{_GRAPHDEF}:write_binary", needs_flat_graphs=True),
    "graphdef-json": Output(JSON, f"{_GRAPHDEF}:write_json", needs_flat_graphs=True),
    "graphdef-text": Output(TEXT_PROTOBUF, f"{_GRAPHDEF}:write_text", needs_flat_graphs=True),
    "dot": Output("text/vnd.graphviz"),
    "html": Output("text/html"),
}

PICTURES = ("dot", "html")
