"""Moves out of a replicate what is the same for all replicas."""
