"""Families of ops that a description of targets can name at once."""

from partitioner.ops import traits

GROUPS: dict[str, set[str]] = {
    "pointwise": traits.ELEMENTWISE | traits.ALONG_AXIS,
    "reductions": traits.REDUCTION,
    "batch_norm": traits.BATCH_NORM,
    "convolution": traits.CONVOLUTION,
    "matmul": traits.MATMUL,
    "pooling": traits.POOLING,
    "recurrent": traits.RECURRENT,
    "shapes": traits.VIEW | traits.DATA_MOVEMENT,
}
