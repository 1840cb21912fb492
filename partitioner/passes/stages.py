"""Finds the part of a pipeline that lowers, which the check compares as a whole."""

from collections.abc import Sequence

from partitioner.check.lowered.span import Stage
from partitioner.ir import Function
from partitioner.passes.base import Context, Pass
from partitioner.passes.pipelines import LOWER_CLUSTERS, LOWER_REGIONS
from partitioner.passes.registry import parse_pipeline
from partitioner.passes.runtime.program import read_embedded


def lowering_stage(passes: Sequence[Pass], context: Context) -> Stage | None:
    """None unless the passes hold all of it, with its options."""
    names = [each.name for each in passes]
    for steps in (LOWER_CLUSTERS, LOWER_REGIONS):
        for start in [index for index, name in enumerate(names) if name == steps[0]]:
            if list(passes[start : start + len(steps)]) == parse_pipeline(",".join(steps)):
                indices = range(start, start + len(steps))
                return Stage(indices, steps is LOWER_CLUSTERS, context.programs, read_program)
    return None


def read_program(text: str) -> list[Function]:
    return read_embedded(text).functions
