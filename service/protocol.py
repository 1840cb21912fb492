"""What the server and a worker say to each other over their socket.

A message is two sizes, a small head in MessagePack, and a body that is passed on untouched.
The worker sends READY whenever it can take a job, and answers each job with one message.
"""

import struct

import msgspec

READY = b"."
SIZES = struct.Struct("<QQ")

OptionValues = dict[str, str | bool | int]


class Job(msgspec.Struct):
    options: OptionValues
    content_type: str


class Answer(msgspec.Struct):
    status: int
    media_type: str
    headers: dict[str, str] = {}


def preamble(head: Job | Answer, body_size: int) -> bytes:
    """All of a message but its body."""
    encoded = msgspec.msgpack.encode(head)
    return SIZES.pack(len(encoded), body_size) + encoded
