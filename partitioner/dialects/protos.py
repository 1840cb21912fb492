"""TensorFlow's protobuf messages. scripts/generate_descriptors.py writes their schemas."""

import functools
from pathlib import Path
from typing import Any


@functools.cache
def _pool() -> Any:
    # Imported here, since most graphs need no protobuf and start-up time counts.
    from google.protobuf import descriptor_pb2, descriptor_pool

    data = Path(__file__).with_name("descriptors.binpb").read_bytes()
    pool = descriptor_pool.DescriptorPool()  # Our own, so that TensorFlow can be imported too.
    for file in descriptor_pb2.FileDescriptorSet.FromString(data).file:
        pool.Add(file)
    return pool


@functools.cache
def message_class(name: str) -> Any:
    """The class of a message such as `tensorflow.GraphDef` or `xla.OpSharding`."""
    from google.protobuf import message_factory

    return message_factory.GetMessageClass(_pool().FindMessageTypeByName(name))


def parse_message(name: str, data: bytes) -> Any:
    """The message, or None if the bytes are not one."""
    from google.protobuf.message import DecodeError

    try:
        return message_class(name).FromString(data)
    except DecodeError:
        return None
