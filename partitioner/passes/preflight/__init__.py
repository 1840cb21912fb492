"""Finds, before anything is partitioned, the mistakes that would show only on a TPU."""
