"""The name of a result. The client and the server must work it out alike."""

import hashlib
from collections.abc import Iterable

import msgspec

from partitioner import __version__
from service.compression import Bytes
from service.operations import OptionValues


def result_key(
    operation: str, options: OptionValues, content_type: str, content: Iterable[Bytes]
) -> str:
    """`options` has every option, defaults too. `content` is the body without its encoding."""
    head = msgspec.json.encode([__version__, operation, content_type, options], order="sorted")
    digest = hashlib.sha256(head + b"\n")
    for piece in content:
        digest.update(piece)
    return digest.hexdigest()
