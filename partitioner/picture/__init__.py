"""Draws a graph before and after the passes, as DOT or as a page."""
