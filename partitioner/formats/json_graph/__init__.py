"""The JSON graph. docs/json-format.md describes it."""
