"""Real servers on loopback, with real workers."""

import contextlib
import json
import os
import socket
import ssl
import threading
from pathlib import Path

import httpx
import pytest

from service import PREFIX
from service.serve import Server
from service.settings import Settings

ROOT = Path(__file__).parents[2]
_NO_ROOTS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


@pytest.fixture(scope="session", autouse=True)
def no_settings_from_outside():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(PREFIX)]:
            patch.delenv(name)
        yield


@contextlib.contextmanager
def running(**settings):
    server = Server(Settings(**{"workers": 1} | settings))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            # The URL is plain HTTP, and loading the certificates for each client is slow.
            with httpx.Client(
                base_url=url, timeout=60, trust_env=False, verify=_NO_ROOTS
            ) as client:
                client.get("/healthz").raise_for_status()
                client.app, client.url = server.app, url
                yield client
        finally:
            server.should_exit = True
            thread.join(60)


@pytest.fixture(scope="session")
def client():
    with running() as client:
        yield client


@pytest.fixture
def start_service():
    with contextlib.ExitStack() as stack:
        yield lambda **settings: stack.enter_context(running(**settings))


@pytest.fixture
def graph():
    """Four nodes: meta, x, y and out."""
    return json.loads((ROOT / "service/example.json").read_text())


@pytest.fixture
def nodes(graph):
    return graph["functions"][0]["graph"]
