"""The `serve` command."""

import socket
import sys
from typing import Any

import uvicorn
from pydantic import ValidationError

from partitioner.diagnostics import Finding, UsageError, quote
from service.app import create_app
from service.settings import PREFIX, Settings


def serve(flags: dict[str, Any]) -> None:
    """Runs until it is signalled. Flags win over the environment."""
    settings = load_settings(flags)
    config = uvicorn.Config(create_app(settings), access_log=False, log_level="warning")
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    address = settings.host, settings.port
    with socket.create_server(address, family=family, backlog=config.backlog) as listener:
        host = f"[{settings.host}]" if family == socket.AF_INET6 else settings.host
        print(f"Listening on http://{host}:{listener.getsockname()[1]}", file=sys.stderr)
        uvicorn.Server(config).run([listener])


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
        fix = f"Set {PREFIX}TOKEN to a secret, or set {PREFIX}ALLOW_ANONYMOUS=true."
        raise UsageError("no-access-control", message, fix)
    return settings
