"""Pooling and its gradients."""

from partitioner.ir.types import DYNAMIC
from partitioner.ops import costs, traits
from partitioner.ops.record import Effect, define
from partitioner.ops.shaping import Inferred, Site
from partitioner.ops.windows import slide


def _rank(site: Site) -> int:
    return 5 if "3D" in site.kind else 4


def _pool(site: Site) -> Inferred:
    """The V2 ops take the window and the strides as their last two operands."""
    if site.attr("data_format") == "NCHW_VECT_C":
        return None
    rank = _rank(site)
    image, window, strides = site.ranked(0, rank), site.attr("ksize"), site.attr("strides")
    if site.kind.endswith("V2"):
        window, strides = site.integers(-2), site.integers(-1)
    if window is None or strides is None:
        return (DYNAMIC,) * rank
    return slide(site, image, range(rank), window, strides)


def _average_gradient(site: Site) -> Inferred:
    return site.as_shape(0) or (DYNAMIC,) * _rank(site)


def _max_gradient(site: Site) -> Inferred:
    return site.ranked(0, _rank(site))


def _fractional(site: Site) -> list[Inferred]:
    site.ranked(0, 4)
    return [(DYNAMIC,) * 4, (DYNAMIC,), (DYNAMIC,)]


define("AvgPool AvgPool3D MaxPool MaxPool3D", traits.POOLING, shape=_pool, cost=costs.pooling)
define("AvgPool3DGrad AvgPoolGrad", traits.POOLING, shape=_average_gradient, cost=costs.pooling)
define("MaxPool3DGrad MaxPoolGrad", traits.POOLING, shape=_max_gradient, cost=costs.pooling)
define("MaxPoolGradV2 MaxPoolGradWithArgmax FractionalMaxPoolGrad", shape=_max_gradient)
define("MaxPoolV2 MaxPoolWithArgmax", shape=_pool)
define("MaxPool3DGradGrad MaxPoolGradGrad MaxPoolGradGradV2", shape=_pool)
define("FractionalAvgPool FractionalMaxPool", effect=Effect.NONDETERMINISTIC, shape=_fractional)
define("FractionalAvgPoolGrad", shape=_average_gradient)
