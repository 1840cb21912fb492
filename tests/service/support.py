"""What the service's tests share."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "service"]
EXAMPLE = ROOT / "examples/step.json"
MODEL = ROOT / "tests/models/mlp_train.mlir.gz"
PATH = "/v1/partition"


def refusal(response, status):
    """The first diagnostic, once the document around it is checked."""
    assert response.status_code == status, response.text[:1000]
    assert response.headers["content-type"] == "application/problem+json"
    problem = response.json()
    first = problem["diagnostics"][0]
    assert (problem["status"], problem["detail"]) == (status, first["message"])
    assert first["severity"] == "error"
    assert first["fix"]
    return first


def cli(*arguments, input=b"", stdout=subprocess.PIPE, stderr=subprocess.PIPE, **environment):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=input,
        stdout=stdout,
        stderr=stderr,
        cwd=ROOT,
        env=os.environ | environment,
        timeout=120,
    )
    return done.returncode, done.stdout, (done.stderr or b"").decode()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def stop_worker(client):
    """Freezes the only worker, so that the next job hangs."""
    process = client.app.state.pool.workers[0].process
    process.send_signal(signal.SIGSTOP)
    return process


def post_head(client, length, *headers):
    """A connection on which a request has been sent up to its body."""
    connection = socket.create_connection((client.base_url.host, client.base_url.port), 60)
    lines = [f"POST {PATH} HTTP/1.1", "Host: x", f"Content-Length: {length}", *headers, "", ""]
    connection.sendall("\r\n".join(lines).encode())
    return connection


def source_of(response):
    """hit, miss, shared or bypass."""
    return response.headers["server-timing"].split(",")[0].removeprefix("cache;desc=")
