"""The TPU system that a cluster runs on: its mesh, named slices, and which replica is where."""
