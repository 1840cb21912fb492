"""Encodes JSON that may be large."""

import msgspec

_ENCODER = msgspec.json.Encoder()
_SORTING_ENCODER = msgspec.json.Encoder(order="sorted")


def encode_json(value: object, *, sort_keys: bool = False) -> bytes:
    """Raises MemoryError if memory runs out, where `msgspec.json.encode` crashes the process."""
    buffer = bytearray()
    (_SORTING_ENCODER if sort_keys else _ENCODER).encode_into(value, buffer)
    return bytes(buffer)
