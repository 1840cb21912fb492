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


def node_field(tag: bytes, name: str, op: str, inputs: list[str], rest: tuple[bytes, ...]) -> bytes:
    """A NodeDef as a field. `rest` is its other fields, serialized."""
    parts = [length_delimited(b"\x0a", name.encode()), length_delimited(b"\x12", op.encode())]
    for each in inputs:
        parts.append(length_delimited(b"\x1a", each.encode()))
    parts += rest
    return length_delimited(tag, b"".join(parts))
