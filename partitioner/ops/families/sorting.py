"""Ops that rank the elements along an axis."""

from partitioner.ir.types import DYNAMIC
from partitioner.ops.elements import replaced
from partitioner.ops.record import define
from partitioner.ops.shaping import Inferred, Site, axis_in, like, merge_dim


def _top_k(site: Site) -> Inferred:
    shape, k = site.shape(0), site.integer(1) if len(site.types) > 1 else site.attr("k")
    return (*shape[:-1], DYNAMIC if k is None else k) if shape else None


def _approximate_top_k(site: Site) -> Inferred:
    shape = site.shape(0)
    if shape is None:
        return None
    # Without the last step, the compiler chooses how many candidates to keep.
    k = site.attr("k") if site.attr("aggregate_to_topk") else DYNAMIC
    return replaced(shape, axis_in(site.attr("reduction_dimension"), len(shape)), k)


def _in_top_k(site: Site) -> Inferred:
    return (merge_dim(site.ranked(0, 2)[0], site.ranked(1, 1)[0]),)


define("ApproxTopK", shape=_approximate_top_k)
define("InTopK InTopKV2", shape=_in_top_k)
define("KthOrderStatistic", shape=lambda site: site.ranked(0, 2)[:1])
define("MakeUnique", shape=like(0))
define("TopK TopKUnique TopKV2 TopKWithUnique", shape=_top_k, tolerates="k")
