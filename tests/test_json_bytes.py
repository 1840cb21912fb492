"""Large JSON is encoded without risking the process."""

import subprocess
import sys

import pytest

from partitioner.json_bytes import encode_json


def test_keys_are_sorted_only_on_request():
    assert encode_json({"b": 1, "a": [2]}) == b'{"b":1,"a":[2]}'
    assert encode_json({"b": 1, "a": [2]}, sort_keys=True) == b'{"a":[2],"b":1}'


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces RLIMIT_AS.")
def test_running_out_of_memory_is_an_exception():
    program = """
import resource
from partitioner.json_bytes import encode_json
resource.setrlimit(resource.RLIMIT_AS, (128 << 20, 128 << 20))
try:
    encode_json(["x" * (1 << 20)] * 1000)
except MemoryError:
    print("refused")
"""
    assert subprocess.check_output([sys.executable, "-c", program]) == b"refused\n"
