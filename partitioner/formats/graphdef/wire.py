"""The pieces of protobuf's binary encoding that are put together without its classes."""

_SHORT = [bytes([number]) for number in range(0x80)]


def varint(number: int) -> bytes:
    start = b""
    while number >= 0x80:
        start += bytes([number & 0x7F | 0x80])
        number >>= 7
    return start + _SHORT[number]


def length_delimited(tag: bytes, content: bytes) -> bytes:
    size = len(content)
    return tag + (_SHORT[size] if size < 0x80 else varint(size)) + content
