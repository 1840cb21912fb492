"""Reductions and products of matrices."""

from partitioner.ops import traits
from partitioner.ops.record import define

define("All Any Mean", traits.REDUCTION, traits.REDUCES_AXES)
define("ArgMax ArgMin EuclideanNorm", traits.REDUCTION)
define("Max Min Prod Sum", traits.REDUCTION, traits.REDUCES_AXES, traits.SIZE_ARITHMETIC)
