"""Takes variable access out of clusters."""
