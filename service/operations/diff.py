"""Compares the clusters of two graphs."""

from collections.abc import Sequence
from typing import Any

import partitioner
from partitioner import Limits
from service.operations import Input, Operation
from service.request_options import library_options, with_request_options

OPTIONS = with_request_options(
    "DiffOptions",
    max_new_round_trips=(-1, "The budget for added host round trips. Below 0, there is none."),
    max_ops_off_tpu=(-1, "The budget for ops that leave the TPU. Below 0, there is none."),
    max_memory_growth=(-1, "The budget for more peak memory, in percent. Below 0, there is none."),
    max_flops_growth=(-1, "The budget for more FLOPs, in percent. Below 0, there is none."),
)


def run(inputs: Sequence[Input], options: Any, limits: Limits) -> "partitioner.Result":
    from partitioner.questions import diff

    old, new = inputs
    types = (old.content_type, new.content_type)
    budgets = (
        options.max_new_round_trips,
        options.max_ops_off_tpu,
        options.max_memory_growth,
        options.max_flops_growth,
    )
    return diff(old.data, new.data, library_options(options), types, limits, *budgets)


OPERATION = Operation("diff", "Says what changed in each cluster.", OPTIONS, run, ("old", "new"))
