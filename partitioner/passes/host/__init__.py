"""Outside compilation: the ops of a cluster that run on its host."""
