"""Folds constants, merges equal ops, and removes what does nothing or is dead."""
