"""Runs the server until it is signalled."""

import ctypes
import gc
import platform
import signal
import socket
import sys
from types import FrameType
from typing import Any

import uvicorn
from pydantic import ValidationError

from partitioner.diagnostics import Finding, UsageError, quote
from service import PREFIX
from service.api.connection import BoundedConnection
from service.app import create_app
from service.logs import json_logs
from service.settings import Settings

# Longer than proxies keep an idle connection, so that they never send on one that we just closed.
_KEEP_ALIVE_SECONDS = 75
_M_MMAP_THRESHOLD = -3


class Server(uvicorn.Server):
    def __init__(self, settings: Settings) -> None:
        self.app = create_app(settings)
        config = uvicorn.Config(
            self.app,
            http=BoundedConnection,
            lifespan="on",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_lame_duck=settings.drain_delay_seconds,
            timeout_graceful_shutdown=settings.drain_seconds,
        )
        super().__init__(config)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self.app.state.draining = True
        super().handle_exit(sig, frame)


def serve(flags: dict[str, Any]) -> None:
    """Flags win over the environment."""
    settings = load_settings(flags)
    if platform.libc_ver()[0] == "glibc":  # Or it keeps freed bodies of up to 32 MiB, uncounted.
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 1 << 20)
    server = Server(settings)
    # uvicorn raises the signal again once it has drained. With this, that ends in exit code 0.
    signal.signal(signal.SIGTERM, server.handle_exit)
    server.app.openapi()  # Built now, or its first request would stall the event loop.
    gc.freeze()  # A full collection of the framework's objects would stall the event loop.
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    address = settings.host, settings.port
    with socket.create_server(address, family=family, backlog=server.config.backlog) as listener:
        host = f"[{settings.host}]" if family == socket.AF_INET6 else settings.host
        print(f"Listening on http://{host}:{listener.getsockname()[1]}", file=sys.stderr)
        with json_logs(settings.log_level):
            server.run([listener])


def load_settings(flags: dict[str, Any]) -> Settings:
    try:
        settings = Settings(**flags)
    except ValidationError as error:
        findings = []
        for each in error.errors():
            name = str(each["loc"][0])
            source = f"--{name}" if name in flags else PREFIX + name.upper()
            findings.append(Finding("bad-setting", f"{source} has a bad value.", f"{each['msg']}."))
        raise UsageError.of(findings) from None
    if settings.is_exposed:
        message = f"Anyone who can reach {quote(settings.host)} could use the service."
        fix = f"Set {PREFIX}TOKEN or {PREFIX}TOKEN_FILE, or set {PREFIX}ALLOW_ANONYMOUS=true."
        raise UsageError("no-access-control", message, fix)
    return settings
