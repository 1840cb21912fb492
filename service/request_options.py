"""Options for the operations that run a pipeline, and answer with something else than its graph."""

import dataclasses
from typing import Any

from partitioner import Options

_SHARED = [
    each
    for each in dataclasses.fields(Options)
    if each.name not in ("format", "full_report", "dump")
]


def with_request_options(name: str, **own: tuple[str | int, str]) -> type[Any]:
    """A dataclass with the options in `own`, each a default and a help, and those of `Options`."""
    described = [(key, default, {"help": text}) for key, (default, text) in own.items()]
    shared = [(each.name, each.default, dict(each.metadata)) for each in _SHARED]
    fields = [
        (key, type(default), dataclasses.field(default=default, metadata=metadata))
        for key, default, metadata in (*described, *shared)
    ]
    return dataclasses.make_dataclass(name, fields, frozen=True)


def library_options(options: Any) -> Options:
    return Options(**{each.name: getattr(options, each.name) for each in _SHARED})
