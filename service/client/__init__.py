"""Runs an operation for a command, here or on a server. It imports no web framework."""
