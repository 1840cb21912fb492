"""Places ops by what each device can run."""
