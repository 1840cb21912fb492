"""What the server and a worker say to each other over their socket.

A message is two sizes, a small head in MessagePack, and a body that is passed on untouched.
The worker sends READY whenever it can take a job, and answers each job with one message.
"""

import struct

import msgspec

from partitioner.limits import Limits
from service.operations import OptionValues

READY = b"."
SIZES = struct.Struct("<QQ")
OUT_OF_MEMORY = 12
"""The exit code of a worker that reached its limit, and so may be unable to say more."""


class Bounds(msgspec.Struct, frozen=True):
    """What one job may use. A worker gets these when it starts."""

    seconds: float
    memory_bytes: int
    body_bytes: int
    answer_bytes: int
    limits: Limits


class Job(msgspec.Struct):
    operation: str
    options: OptionValues
    content_type: str = ""
    encoding: str = "identity"
    parameters: list[str] = []
    """The options that the URL names, which a form must not."""


class Answer(msgspec.Struct):
    status: int
    media_type: str
    headers: dict[str, str] = {}
    seconds: dict[str, float] = {}


def preamble(head: Job | Answer, body_size: int) -> bytes:
    """All of a message but its body."""
    encoded = msgspec.msgpack.encode(head)
    return SIZES.pack(len(encoded), body_size) + encoded
