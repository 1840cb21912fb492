"""Chooses a device for each op, from a description of the targets. It changes nothing."""
