"""Draws one graph. Unlike `partition`, it answers for a refused graph too, if that can be read."""

from collections.abc import Sequence

import partitioner
from partitioner import Limits, Options
from service.operations import Input, Operation


def run(inputs: Sequence[Input], options: Options, limits: Limits) -> "partitioner.Result":
    from partitioner.driver import draw

    (graph,) = inputs
    return draw(graph.data, options, graph.content_type, limits, even_if_refused=True)


OPERATION = Operation(
    "picture", "Draws a graph, even a refused one: the page as html, or its data.", Options, run
)
