"""Lifts reads and writes of variables out of clusters."""
