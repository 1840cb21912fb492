"""What a caller can choose. The API's parameters and the command's flags are made from this."""

from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")


def _option(default: T, help: str) -> T:
    return field(default=default, metadata={"help": help})


@dataclass(frozen=True)
class Options:
    """Every field is a `str`, a `bool` or an `int`."""

    pipeline: str = _option(
        "partition", "A pipeline's name, or passes with tf-opt's options: a,b{x=true y=1,2}."
    )
    format: str = _option("json", "The format of the answer: json or mlir.")
