"""Clusters as functions, and what the compiler may assume of their parameters."""
