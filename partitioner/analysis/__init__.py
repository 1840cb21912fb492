"""Facts about a module. Analyses change nothing, and are out of date once a pass does."""
