"""One pass a file, grouped by stage. `pipelines` says in which order they run."""
