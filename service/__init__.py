"""The HTTP service and the command line."""

PREFIX = "TPU_PARTITIONER_"
"""Of every environment variable."""
