"""Checks that two graphs mean the same."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import partitioner
from partitioner import Limits
from service.operations import Input, Operation


@dataclass(frozen=True)
class CheckOptions:
    unknown_ops_are_pure: bool = field(
        default=False, metadata={"help": "Take ops that the op table lacks to have no effects."}
    )


def run(inputs: Sequence[Input], options: CheckOptions, limits: Limits) -> "partitioner.Result":
    from partitioner.questions import check

    before, after = inputs
    types = (before.content_type, after.content_type)
    return check(before.data, after.data, types, limits, options.unknown_ops_are_pure)


OPERATION = Operation(
    "check", "Checks that two graphs mean the same.", CheckOptions, run, ("before", "after")
)
