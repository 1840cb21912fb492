"""Branches, loops and calls: their two forms, inlining, and the removal of dead code."""
