"""Model parallelism: how tensors and variables are split over the cores of a replica."""
