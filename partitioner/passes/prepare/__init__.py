"""Opt-in rewrites that make a graph fit a device."""
