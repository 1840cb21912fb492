"""What a cluster costs one core: arithmetic, traffic and memory. docs/cost.md has the model."""
