"""Rewrites compound variable ops as reads, pure ops and writes."""
