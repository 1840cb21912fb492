"""A result as the cache holds it: a checksum, a head, and the body in zstd."""

import hashlib
import io
import struct

import msgspec

from service.compression import IDENTITY, ZSTD, Bytes, decode, encode_pieces, joined
from service.protocol import Answer

_DIGEST_SIZE = hashlib.sha256().digest_size
_HEAD_SIZE = struct.Struct("<I")


class Reply(msgspec.Struct):
    """An answer, with its body in the encodings that are at hand. `size` is before encoding."""

    answer: Answer
    size: int
    bodies: dict[str, Bytes]
    source: str = "bypass"

    @property
    def held(self) -> int:
        return sum(map(len, self.bodies.values()))

    def converted(self, encoding: str) -> bytes:
        """Slow. It needs no memory but the result's."""
        known = IDENTITY if IDENTITY in self.bodies else ZSTD
        return joined(encode_pieces(decode([self.bodies[known]], known), self.size, encoding))


class _Head(msgspec.Struct, array_like=True):
    media_type: str
    headers: dict[str, str]
    size: int


def seal(name: str, reply: Reply) -> bytes:
    """Also leaves the compressed body with the reply, as a view of the entry."""
    head = msgspec.msgpack.encode(_Head(reply.answer.media_type, reply.answer.headers, reply.size))
    entry = io.BytesIO()
    start = entry.write(bytes(_DIGEST_SIZE) + _HEAD_SIZE.pack(len(head)) + head)
    entry.writelines(encode_pieces([reply.bodies[IDENTITY]], reply.size, ZSTD))
    with entry.getbuffer() as view:
        view[:_DIGEST_SIZE] = _digest(name, view[_DIGEST_SIZE:])
    sealed = entry.getvalue()
    reply.bodies[ZSTD] = memoryview(sealed)[start:]
    return sealed


def unseal(name: str, sealed: bytes) -> Reply | None:
    """None if it is damaged, or was stored under another name."""
    payload = memoryview(sealed)[_DIGEST_SIZE:]
    if sealed[:_DIGEST_SIZE] != _digest(name, payload):
        return None
    start = _HEAD_SIZE.size + _HEAD_SIZE.unpack_from(payload)[0]
    head = msgspec.msgpack.decode(payload[_HEAD_SIZE.size : start], type=_Head)
    return Reply(
        Answer(200, head.media_type, head.headers), head.size, {ZSTD: payload[start:]}, "hit"
    )


def _digest(name: str, payload: Bytes) -> bytes:
    digest = hashlib.sha256(name.encode())
    digest.update(payload)
    return digest.digest()
