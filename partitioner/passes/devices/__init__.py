"""Ops grouped by the devices that the graph names."""
