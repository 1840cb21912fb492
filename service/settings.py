"""Everything that an operator can set. Each field is also a TPU_PARTITIONER_* variable."""

import ipaddress
import os

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

PREFIX = "TPU_PARTITIONER_"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    workers: int = Field(default_factory=lambda: min(os.cpu_count() or 1, 4), ge=1)
    max_body_bytes: int = Field(256 * 2**20, ge=1)
    token: SecretStr | None = None
    allow_anonymous: bool = False

    @property
    def is_exposed(self) -> bool:
        """Whether other machines could use the service with no token, and nobody asked for that."""
        return not (self.token or self.allow_anonymous or _is_loopback(self.host))


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
