"""Writes a module of flat graphs as a GraphDef. It undoes what the reader next to it does."""
