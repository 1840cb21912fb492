"""From a traced function to the bytes of a request. It reads the objects that it is given."""

from partitioner.exporting.meta_graph import export

__all__ = ["export"]
