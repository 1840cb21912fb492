"""Remembers results, and computes identical requests once."""
