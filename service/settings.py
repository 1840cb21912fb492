"""Everything that an operator can set. Each field is also a TPU_PARTITIONER_* variable."""

import functools
import ipaddress
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from partitioner.limits import Limits
from service import PREFIX
from service.cpus import usable_cpus
from service.protocol import Bounds
from service.tokens import read_tokens

_MIB = 2**20
_OWN_BYTES = 256 * _MIB  # Python, the framework, and the compressors' state.
_Seconds = Annotated[float, Field(gt=0, le=86_400)]
_Size = Annotated[int, Field(ge=1, lt=2**62)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    token: SecretStr | None = None
    token_file: Path | None = None
    allow_anonymous: bool = False
    log_level: Literal["info", "warning", "error"] = "info"

    workers: int = Field(default_factory=usable_cpus, ge=1)
    queue_size: int = Field(default=512, ge=0)
    queue_seconds: _Seconds = 120
    stall_seconds: _Seconds = 30
    drain_delay_seconds: int = Field(default=0, ge=0)
    drain_seconds: int = Field(default=150, ge=1)

    max_seconds: _Seconds = 120
    max_memory_bytes: int = Field(default=4096 * _MIB, ge=128 * _MIB, lt=2**62)
    max_body_bytes: _Size = 256 * _MIB
    max_answer_bytes: _Size = 640 * _MIB
    max_buffered_bytes: _Size = 1024 * _MIB
    max_ops: _Size = Limits.max_ops
    max_nesting: int = Field(default=Limits.max_nesting, ge=1, le=Limits.max_nesting)

    cache_bytes: int = Field(default=256 * _MIB, ge=0)
    cache_url: SecretStr | None = None
    cache_ttl_seconds: int = Field(default=7 * 86_400, ge=1, lt=2**31)
    cache_timeout_seconds: _Seconds = 1

    @functools.cached_property
    def tokens(self) -> list[bytes]:
        given = self.token.get_secret_value() if self.token else None
        return [each.encode() for each in read_tokens(given, self.token_file)]

    @property
    def bounds(self) -> Bounds:
        limits = Limits(
            max_bytes=self.max_body_bytes, max_ops=self.max_ops, max_nesting=self.max_nesting
        )
        return Bounds(
            self.max_seconds,
            self.max_memory_bytes,
            self.max_body_bytes,
            self.max_answer_bytes,
            limits,
        )

    @property
    def server_bytes(self) -> int:
        """The most memory that the server's own process needs. `service.buffers` says why."""
        bodies = self.max_buffered_bytes + 2 * self.max_answer_bytes
        return _OWN_BYTES + bodies + (0 if self.cache_url else self.cache_bytes)

    @property
    def is_exposed(self) -> bool:
        """Whether other machines could use the service with no token, and nobody asked for that."""
        return not (self.tokens or self.allow_anonymous or _is_loopback(self.host))


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
