"""Partitions TensorFlow graphs. `partitioner.driver.partition` is the way in."""

__version__ = "0.1.0"
