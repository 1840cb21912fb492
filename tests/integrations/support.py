"""What the tests of the integrations share."""

import re
import shutil
import subprocess
from pathlib import Path

import httpx
import pytest

from partitioner.driver import partition
from partitioner.options import Options

ROOT = Path(__file__).parents[2]
STEP = (ROOT / "examples/step.json").read_bytes()
TOKEN = "a-token-for-tests"


def needs(*programs):
    missing = [each for each in programs if not shutil.which(each)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


def expected(graph=STEP, **options):
    return partition(graph, Options(**options)).body


def call(command, folder, environment, status=0):
    """All that the command wrote, once it has ended with this status."""
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def cache_events(service, event):
    metrics = httpx.get(f"{service.url}/metrics", trust_env=False).text
    found = re.search(rf'cache_events_total{{event="{event}"}} (\S+)', metrics)
    return float(found[1]) if found else 0
