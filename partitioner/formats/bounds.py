"""Holds an input of any format to the limits."""

import itertools
import re

from partitioner.diagnostics import GraphError, TooLargeError
from partitioner.ir import Module, Operation
from partitioner.ir.core import MAX_NESTING
from partitioner.limits import Limits

JSON_OP_KEY = re.compile(rb'"op"\s*:')

_FIX = "Send a smaller graph, or run the product with a higher limit."


def check_size(data: bytes, limits: Limits) -> None:
    if len(data) > limits.max_bytes:
        message = f"The input is larger than {limits.max_bytes:,} bytes, uncompressed."
        raise TooLargeError("too-large", message, _FIX)


class OpBudget:
    """How many more ops a reader may make."""

    def __init__(self, limits: Limits) -> None:
        self.limit = self.left = limits.max_ops

    def spend(self, ops: int) -> None:
        self.left -= ops
        if self.left < 0:
            raise self.exceeded()

    def exceeded(self) -> TooLargeError:
        return TooLargeError("too-many-ops", f"The graph has more than {self.limit:,} ops.", _FIX)

    def check_text(self, data: bytes, op_key: re.Pattern[bytes]) -> None:
        """Refuses, before it is decoded, a text that has far too many ops by their keys.

        An attribute may have the same key, so the exact count is left to `spend`.
        """
        most = 2 * self.left
        if len(data) > 8 * most and next(itertools.islice(op_key.finditer(data), most, None), None):
            raise self.exceeded()


def check_nesting(module: Module, limits: Limits) -> None:
    """A function's body is the first level. The readers themselves stop at `MAX_NESTING`."""
    if limits.max_nesting >= MAX_NESTING:
        return
    holders: list[Operation] = [module]
    for _ in range(limits.max_nesting + 1):
        holders = [
            op for holder in holders for region in holder.regions for op in region.ops_with_regions
        ]
    if holders:
        message = f"Regions are nested more than {limits.max_nesting} levels deep."
        error = GraphError("too-deep", message, "Move inner regions into functions.", holders[0])
        place = (
            module.locate(holders[0].source_location) if holders[0].source_location >= 0 else None
        )
        raise error.at(place) if place else error
