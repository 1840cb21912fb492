"""Islands of a tf_executor.graph: merging them, and the way back to one node for each op."""
