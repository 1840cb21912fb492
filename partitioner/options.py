"""What a caller can choose. The API's parameters and the command's flags are made from this."""

from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")


def _option(default: T, help: str, file: bool = False, inline: str = "") -> T:
    """With `file`, the command line takes a path and sends what the file holds.

    A value whose start matches the pattern `inline` is no path, and is sent as it is.
    """
    return field(default=default, metadata={"help": help, "file": file, "inline": inline})


@dataclass(frozen=True)
class Options:
    """Every field is a `str`, a `bool` or an `int`. A new one goes last, to keep positions."""

    pipeline: str = _option(
        "partition", "A pipeline's name, or passes with tf-opt's options: a,b{x=true y=1,2}."
    )
    format: str = _option(
        "json",
        "The answer's format: json, mlir, graphdef, graphdef-json, graphdef-text, dot or html.",
    )
    feeds: str = _option(
        "", "Of a GraphDef: the tensors that are its first inputs, as a,b:1. Placeholders follow."
    )
    fetches: str = _option(
        "", "Of a GraphDef: tensors to return and nodes to run, as a,b:1,^c. Without it, all stay."
    )
    signature: str = _option(
        "", "Of a SavedModel or a MetaGraphDef. Without it, the only one or serving_default."
    )
    tags: str = _option("", "Of a SavedModel that holds several graphs: its tags, as serve,tpu.")
    op_defs: str = _option(
        "", "The OpDefs of a GraphDef's custom ops: an OpList as text, JSON or base64.", file=True
    )
    topology: str = _option(
        "", "For clusters that have none: a slice such as v3-32, or a TopologyProto in base64."
    )
    devices: str = _option(
        "", "For the pipeline runtime: the TPUs by name, as /job:worker/task:0/device:TPU:0,…"
    )
    targets: str = _option(
        "",
        "For the pipeline auto: built-in names such as gpu,cpu, or JSON. Without it, tpu,cpu.",
        file=True,
        inline=r"\s*[{\[]|[\w\s,]+\Z",
    )
    check: bool = _option(True, "Check that the answer means what the input meant.")
    full_report: bool = _option(False, "List everything in the report, not just the first few.")
    dump: bool = _option(False, "Add the graph after each pass to the answer, as MLIR in `dumps`.")
    warnings_as_errors: bool = _option(False, "Refuse a graph that gets a warning.")
    shapes: str = _option(
        "", "Sizes for inputs and for the variables behind handles, as x=8x?x16,kernel=16x5,step=."
    )
