"""Whether XLA will compile a cluster. What is reported here is certain."""
