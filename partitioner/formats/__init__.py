"""Readers and writers of the IR. Nothing else parses or prints a graph."""
