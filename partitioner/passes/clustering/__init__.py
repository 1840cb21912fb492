"""Forms TPU clusters, and replicates around them."""
