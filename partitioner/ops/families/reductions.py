"""Reductions and products of matrices."""

from partitioner.ops import costs, traits
from partitioner.ops.record import define

define("All Any Mean", traits.REDUCTION, traits.REDUCES_AXES)
define("ArgMax ArgMin EuclideanNorm", traits.REDUCTION)
define("BatchMatMul BatchMatMulV2 BatchMatMulV3 Einsum MatMul", traits.MATMUL, cost=costs.matmul)
define("Max Min Prod Sum", traits.REDUCTION, traits.REDUCES_AXES, traits.SIZE_ARITHMETIC)
