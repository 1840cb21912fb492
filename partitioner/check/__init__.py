"""Shows that two graphs mean the same, with none of the passes' logic. See docs/check.md."""
