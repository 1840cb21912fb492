"""A process that crashes is said to lack memory if it did, and only then."""

import json
import logging
import subprocess
import sys

import pytest

from service import process
from tests.service.support import EXAMPLE, PATH, ROOT, refusal, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits memory")

LIMIT = 512 << 20
# Makes the library run its input as Python, which then does what compiled code does.
PRELUDE = """
import contextlib, ctypes, mmap, os, partitioner.driver as driver
def exhaust(step=1 << 20):
    held = []
    with contextlib.suppress(OSError, MemoryError):
        while True:
            held.append(mmap.mmap(-1, step))
    return held
def partition(data, *rest, real=driver.partition):
    return real(data, *rest) if data.startswith(b"{") else exec(data) or real(b"", *rest)
driver.partition = partition
"""
FROM_MEMORY = [
    "exhaust(); ctypes.string_at(1)",
    "exhaust(); os.abort()",
    "exhaust(); raise SystemError",
    "import time; held = exhaust(1 << 16); time.sleep(60)",
    "os.write(2, b'fatal: out of memory\\n'); os.abort()",
]
FROM_A_FAULT = ["ctypes.string_at(1)", "os.write(2, b'secret\\n'); os.abort()"]


def test_the_service(start_service, monkeypatch, capfd, caplog):
    monkeypatch.setattr(process, "_BOOT", PRELUDE + process._BOOT)
    client = start_service(max_memory_bytes=LIMIT)
    for code in FROM_MEMORY:
        assert refusal(client.post(PATH, content=code), 413)["code"] == "memory-limit"
    for code in FROM_A_FAULT:
        assert client.post(PATH, content="exhaust()").status_code == 400  # Near it, and alive.
        assert refusal(client.post(PATH, content=code), 503)["code"] == "worker-lost"
    assert client.post(PATH, content=EXAMPLE.read_bytes()).status_code == 200
    assert caplog.text.count("ran out of memory") == len(FROM_MEMORY)
    assert caplog.text.count("crashed") == len(FROM_A_FAULT)
    assert (capfd.readouterr().err, "secret" in caplog.text) == ("", False)


def test_a_worker_that_cannot_start_says_why(start_service, monkeypatch, caplog):
    client = start_service()
    monkeypatch.setattr(process, "_BOOT", "import nonesuch")
    client.app.state.pool.workers[0].process.kill()
    with caplog.at_level(logging.ERROR):
        wait_until(lambda: "did not start: ModuleNotFoundError" in caplog.text)


def limited(source):
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_AS, ({LIMIT}, {LIMIT}))"
    script = f"{PRELUDE}{limit}; from service.cli import main; raise SystemExit(main())"
    command = [sys.executable, "-c", script, "run", "-"]
    return subprocess.run(
        command, input=source, text=True, cwd=ROOT, capture_output=True, timeout=60
    )


@pytest.mark.parametrize("code", FROM_MEMORY + FROM_A_FAULT)
def test_the_command(code):
    done = limited(code)
    message, _ = done.stderr.splitlines()
    assert done.returncode == 4
    assert message.endswith("[out-of-memory]" if code in FROM_MEMORY else "[internal]")


def test_a_limit_that_is_not_reached_changes_nothing():
    assert json.loads(limited(EXAMPLE.read_text()).stdout)["graph"]
    done = limited("{")
    assert (done.returncode, "[malformed-json]" in done.stderr) == (1, True)
