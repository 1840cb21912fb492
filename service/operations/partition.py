"""Runs a pipeline on one graph."""

from collections.abc import Sequence

import partitioner
from partitioner import Limits, Options
from service.operations import Input, Operation


def run(inputs: Sequence[Input], options: Options, limits: Limits) -> "partitioner.Result":
    (graph,) = inputs
    return partitioner.partition(graph.data, options, graph.content_type, limits)


OPERATION = Operation("partition", "Runs a pipeline on a graph.", Options, run)
