"""Refines types, and simplifies what they and the constants allow."""
