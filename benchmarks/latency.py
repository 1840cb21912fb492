"""The time of a small request, the gain from a second worker, and the client's start.

    python -m benchmarks.latency [--seconds 3]

It starts its own services on loopback. It fails if a figure misses its target.
"""

import argparse
import contextlib
import functools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.servers import ROOT, Service
from partitioner.driver import partition
from partitioner.options import Options

SMALL = ROOT / "tests/models/mlp_train.mlir.gz"
MEDIUM = ROOT / "tests/models/resnet50_train.mlir.gz"
ROUNDS, CLIENTS = 3, 4
LATENCY_TARGET_MS, GAIN_TARGET, COMMAND_TARGET_MS = 5, 1.7, 150


@functools.cache
def _json_graph(model: Path) -> bytes:
    response = json.loads(partition(model.read_bytes(), Options(pipeline="none")).body)
    return json.dumps(response["graph"]).encode()


def request_times(
    service: Service, model: Path, seconds: float, caching: str = "no-store"
) -> list[float]:
    """Of one client's requests, one after another on one connection, in milliseconds."""
    body, times = _json_graph(model), []
    end = time.perf_counter() + seconds
    with contextlib.closing(service.connect()) as connection:
        while (start := time.perf_counter()) < end:
            connection.request("POST", "/v1/partition", body, {"Cache-Control": caching})
            response = connection.getresponse()
            answer = response.read()
            if response.status != 200:
                raise RuntimeError(answer)
            times.append((time.perf_counter() - start) * 1000)
    return times


def throughput(service: Service, model: Path, seconds: float) -> float:
    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as threads:
        done = sum(
            threads.map(lambda _: len(request_times(service, model, seconds)), range(CLIENTS))
        )
    return done / (time.perf_counter() - start)


def command_time(service: Service) -> float:
    """Of the whole process, with a result that the service has cached."""
    command = [sys.executable, "-m", "service", "run", SMALL, "--server", service.url]
    start = time.perf_counter()
    subprocess.run([*command, "-o", os.devnull], cwd=ROOT, check=True)
    return (time.perf_counter() - start) * 1000


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=3, help="Of each measurement.")
    seconds = parser.parse_args().seconds
    with (
        tempfile.TemporaryDirectory() as folder,
        Service(Path(folder, "one"), workers=1) as one,
        Service(Path(folder, "two"), workers=2) as two,
    ):
        for service in (one, two):
            throughput(service, SMALL, 0.5)  # Warms every worker.
        uncached = statistics.median(request_times(two, SMALL, seconds))
        cached = statistics.median(request_times(two, SMALL, seconds, caching="public"))
        print(f"62 ops, uncached: {uncached:.2f} ms at the median (target: {LATENCY_TARGET_MS})")
        print(f"62 ops, cached: {cached:.2f} ms")
        gains = {}
        for name, model in (("62", SMALL), ("2,042", MEDIUM)):
            # Turn by turn, so that a change in the machine's load meets both alike.
            rounds = [
                [throughput(each, model, seconds) for each in (one, two)] for _ in range(ROUNDS)
            ]
            single, double = map(statistics.median, zip(*rounds, strict=True))
            gains[model] = double / single
            rates = f"{single:.1f} requests/s with one worker, {double:.1f} with two"
            print(f"{name} ops: {rates}: {gains[model]:.2f}×")
        print(f"  (target: {GAIN_TARGET}× on the larger, where the client needs little CPU)")
        command = statistics.median(command_time(two) for _ in range(15))
        print(f"run --server, start to exit: {command:.0f} ms (target: {COMMAND_TARGET_MS})")
    met = (
        uncached < LATENCY_TARGET_MS
        and gains[MEDIUM] >= GAIN_TARGET
        and command < COMMAND_TARGET_MS
    )
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
