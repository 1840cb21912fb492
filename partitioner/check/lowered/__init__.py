"""Compares a module whose clusters are outlined with the flat graphs that it is lowered to."""
