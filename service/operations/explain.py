"""Says where a node goes, and why."""

from collections.abc import Sequence
from typing import Any

import partitioner
from partitioner import Limits
from service.operations import Input, Operation
from service.request_options import library_options, with_request_options

OPTIONS = with_request_options("ExplainOptions", node=("", "A node's name, or name@function."))


def run(inputs: Sequence[Input], options: Any, limits: Limits) -> "partitioner.Result":
    from partitioner.questions import explain

    (graph,) = inputs
    return explain(graph.data, options.node, library_options(options), graph.content_type, limits)


OPERATION = Operation("explain", "Says where a node goes, and why.", OPTIONS, run)
