"""What a worker can do. Each file here defines one `OPERATION`.

That makes it `POST /v1/NAME`, with the workers' isolation, the limits, the cache and compression.
The client imports these files too, so each imports the library only inside its `run`.
"""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from service.discovery import modules_of

if TYPE_CHECKING:
    from partitioner import Limits, Result

OptionValues = dict[str, str | bool | int]


class Input(NamedTuple):
    data: bytes
    content_type: str = ""


class Operation(NamedTuple):
    name: str
    summary: str
    options: type[Any]
    """A dataclass in the manner of `partitioner.Options`: its fields are parameters and flags."""
    run: Callable[[Sequence[Input], Any, "Limits"], "Result"]
    """Must give the same bytes for the same inputs and options, since they are cached."""
    inputs: tuple[str, ...] = ("graph",)
    """The names of the inputs, as parts of a form. A lone one can also be the whole body."""


@functools.cache
def all_operations() -> dict[str, Operation]:
    return {each.OPERATION.name: each.OPERATION for each in modules_of(__name__)}
