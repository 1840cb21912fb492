"""Draws one graph. Unlike `partition`, it answers for a refused graph too, if that can be read."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import partitioner
from partitioner import Limits
from partitioner.diagnostics import UsageError, quote
from service.operations import Input, Operation
from service.request_options import library_options, with_request_options

PictureOptions = with_request_options(
    "PictureOptions", format=("html", "html for the page, or json for the data that it shows.")
)


def run(inputs: Sequence[Input], options: Any, limits: Limits) -> "partitioner.Result":
    from partitioner.driver import draw

    if options.format not in ("html", "json"):
        message = f"A picture has no format {quote(options.format)}."
        raise UsageError("bad-option", message, "Choose html or json. /v1/partition writes dot.")
    (graph,) = inputs
    chosen = dataclasses.replace(library_options(options), format=options.format)
    return draw(graph.data, chosen, graph.content_type, limits, even_if_refused=True)


OPERATION = Operation("picture", "Draws a graph, even one that is refused.", PictureOptions, run)
