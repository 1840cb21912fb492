"""Starts a service or a cache on loopback, and ends it again."""

import http.client
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

import psutil

from service import PREFIX

ROOT = Path(__file__).resolve().parent.parent
HOST = "127.0.0.1"
CACHE_PROGRAM = shutil.which("valkey-server") or shutil.which("redis-server")


def _wait(process: subprocess.Popen[bytes], is_up: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not is_up():
        if process.poll() is not None or time.monotonic() > deadline:
            process.kill()
            raise RuntimeError(f"{process.args!r} did not start.")
        time.sleep(0.02)


class Service:
    """`tpu-partitioner serve` on a free port, with these settings and no others."""

    def __init__(self, log: Path, **settings: object) -> None:
        environment = {name: text for name, text in os.environ.items() if PREFIX not in name}
        environment |= {PREFIX + name.upper(): str(value) for name, value in settings.items()}
        command = [sys.executable, "-m", "service", "serve", "--host", HOST, "--port", "0"]
        with log.open("wb") as output:
            self.process = subprocess.Popen(command, cwd=ROOT, env=environment, stderr=output)
        _wait(
            self.process,
            lambda: log.read_text().startswith("Listening") and "\n" in log.read_text(),
        )
        self.url = log.read_text().splitlines()[0].split()[-1]
        self.port = int(self.url.rpartition(":")[2])

    def __enter__(self) -> Self:
        connection = self.connect()
        connection.request("GET", "/readyz")  # It is answered once the workers have started.
        connection.getresponse().read()
        connection.close()
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection(HOST, self.port, timeout=180)

    def is_listening(self) -> bool:
        sockets = psutil.Process(self.process.pid).net_connections()
        return any(each.status == psutil.CONN_LISTEN for each in sockets)

    def workers(self) -> list[psutil.Process]:
        return psutil.Process(self.process.pid).children()


class CacheServer:
    """Valkey or Redis on a socket file of its own, which stays the same over a restart."""

    def __enter__(self) -> Self:
        self._folder = tempfile.TemporaryDirectory()
        self._socket = Path(self._folder.name, "cache")
        self.url = f"unix://{self._socket}"
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self._folder.cleanup()

    def start(self) -> None:
        command = [str(CACHE_PROGRAM), "--port", "0", "--unixsocket", str(self._socket)]
        command += ["--save", "", "--maxmemory", "64mb", "--maxmemory-policy", "allkeys-lru"]
        self._process = subprocess.Popen(command, cwd=self._folder.name, stdout=subprocess.DEVNULL)
        _wait(self._process, self._accepts)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def _accepts(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self._socket)) == 0
