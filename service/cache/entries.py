"""A result as the cache holds it: a checksum, a head, and the body in zstd."""

import hashlib

import msgspec

from service.compression import IDENTITY, ZSTD, Bytes, decode, encode
from service.protocol import Answer

_DIGEST_SIZE = hashlib.sha256().digest_size


class Reply(msgspec.Struct):
    """An answer, with its body in the encodings that are at hand. `size` is before encoding."""

    answer: Answer
    size: int
    bodies: dict[str, Bytes]
    source: str = "bypass"

    def body_in(self, encoding: str) -> Bytes:
        """Slow, unless the encoding is at hand."""
        if encoding in self.bodies:
            return self.bodies[encoding]
        plain = self.bodies.get(IDENTITY)
        if plain is None:
            plain = b"".join(decode([self.bodies[ZSTD]], ZSTD))
        return plain if encoding == IDENTITY else encode(plain, encoding)


class _Entry(msgspec.Struct, array_like=True):
    media_type: str
    headers: dict[str, str]
    size: int
    body: memoryview


def seal(name: str, reply: Reply) -> bytes:
    """Also leaves the compressed body with the reply, for clients that accept it."""
    body = reply.bodies[ZSTD] = reply.body_in(ZSTD)
    entry = _Entry(reply.answer.media_type, reply.answer.headers, reply.size, memoryview(body))
    payload = msgspec.msgpack.encode(entry)
    return _digest(name, payload) + payload


def unseal(name: str, sealed: bytes) -> Reply | None:
    """None if it is damaged, or was stored under another name."""
    payload = memoryview(sealed)[_DIGEST_SIZE:]
    if sealed[:_DIGEST_SIZE] != _digest(name, payload):
        return None
    entry = msgspec.msgpack.decode(payload, type=_Entry)
    return Reply(
        Answer(200, entry.media_type, entry.headers), entry.size, {ZSTD: entry.body}, "hit"
    )


def _digest(name: str, payload: Bytes) -> bytes:
    digest = hashlib.sha256(name.encode())
    digest.update(payload)
    return digest.digest()
