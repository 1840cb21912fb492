"""Partitions TensorFlow graphs. The names in `__all__` are the API; `partition` is the way in."""

import importlib
from typing import TYPE_CHECKING

__version__ = "0.2.0"
__all__ = [
    "Diagnostic",
    "GraphError",
    "InternalError",
    "Limits",
    "MalformedInputError",
    "Options",
    "PartitionError",
    "Place",
    "Result",
    "SourceLine",
    "TooLargeError",
    "UnsupportedFormatError",
    "UsageError",
    "export",
    "partition",
]

if TYPE_CHECKING:
    from partitioner.diagnostics import (
        Diagnostic,
        GraphError,
        InternalError,
        MalformedInputError,
        PartitionError,
        Place,
        SourceLine,
        TooLargeError,
        UnsupportedFormatError,
        UsageError,
    )
    from partitioner.driver import Result, partition
    from partitioner.exporting import export
    from partitioner.limits import Limits
    from partitioner.options import Options
else:
    _HOMES = {
        "partition": "driver",
        "Result": "driver",
        "Limits": "limits",
        "Options": "options",
        "export": "exporting",
    }

    def __getattr__(name: str) -> object:
        """Imports a name on first use, so that a command which needs no pass loads none."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(
            importlib.import_module(f".{_HOMES.get(name, 'diagnostics')}", __name__), name
        )

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
