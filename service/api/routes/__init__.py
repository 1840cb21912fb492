"""The paths. Each file here defines a `router`, and is found automatically."""
