"""Many clients with graphs of mixed sizes, while workers and the cache are killed.

    python -m benchmarks.load [--clients 64] [--seconds 60]

It starts its own service on loopback, and its own cache if valkey-server or redis-server is on the
PATH. It kills only those, and stops by itself. Every answer is compared with the library's.
Then, on Linux, it sends many requests with large answers to a service with small limits.
"""

import argparse
import base64
import contextlib
import http.client
import itertools
import json
import random
import re
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from benchmarks.graphs import training
from benchmarks.servers import CACHE_PROGRAM, ROOT, CacheServer, Service
from partitioner import Options, partition
from service.compression import GZIP, IDENTITY, ZSTD, decode, encode

SIZES = (60, 500, 2_000, 12_000)
VARIANTS = 6
HEALTH_TARGET_MS = 50
MOST_MEMORY_GROWTH = 1.2
MIB = 1 << 20
UNCOUNTED_BYTES = 24 * MIB
"""Threads, compressors, sockets' buffers, and what malloc keeps of freed memory."""


@dataclass
class Graph:
    bodies: dict[str, bytes]
    expected: bytes
    weight: float


@dataclass
class Report:
    answers: list[tuple[int, str]] = field(default_factory=list)
    """The status of each, and where the cache says that it came from."""
    failures: list[str] = field(default_factory=list)
    health_ms: list[float] = field(default_factory=list)
    server_mb: list[float] = field(default_factory=list)
    workers_mb: list[float] = field(default_factory=list)
    workers_killed: int = 0
    caches_killed: int = 0

    @property
    def statuses(self) -> Counter[int]:
        return Counter(status for status, _ in self.answers)


def make_graphs(sizes: Sequence[int]) -> list[Graph]:
    """Each has an answer of its own, so that one given to the wrong request is noticed."""
    graphs = []
    for ops, variant in itertools.product(sizes, range(VARIANTS)):
        body = training(ops).replace(b'"step"', b'"step%d"' % variant)
        bodies = {IDENTITY: body, GZIP: encode(body, GZIP), ZSTD: encode(body, ZSTD)}
        graphs.append(Graph(bodies, partition(body).body, 1 / ops))
    return graphs


def client(
    service: Service, graphs: list[Graph], seed: int, end: threading.Event, report: Report
) -> None:
    rng = random.Random(seed)
    with contextlib.closing(service.connect()) as connection:
        while not end.is_set():
            (graph,) = rng.choices(graphs, [each.weight for each in graphs])
            encoding = rng.choice(list(graph.bodies))
            headers = {
                "Content-Encoding": encoding,
                "Accept-Encoding": rng.choice(list(graph.bodies)),
            }
            if rng.random() < 0.5:
                headers["Cache-Control"] = "no-store"
            try:
                connection.request("POST", "/v1/partition", graph.bodies[encoding], headers)
                response = connection.getresponse()
                body = b"".join(
                    decode([response.read()], response.headers.get("Content-Encoding", IDENTITY))
                )
            except (OSError, http.client.HTTPException) as error:
                report.failures.append(f"dropped: {error!r}")
                return
            source = response.headers.get("Server-Timing", "").partition(",")[0].partition("=")[2]
            report.answers.append((response.status, source))
            if response.status == 503 and "Retry-After" in response.headers:
                end.wait(int(response.headers["Retry-After"]))
            elif response.status != 200 or body != graph.expected:
                report.failures.append(f"wrong, with status {response.status}: {body[:200]!r}")


def watch(service: Service, end: threading.Event, report: Report) -> None:
    server = psutil.Process(service.process.pid)
    with contextlib.closing(service.connect()) as connection:
        for tick in itertools.takewhile(lambda _: not end.wait(0.02), itertools.count()):
            start = time.perf_counter()
            connection.request("GET", "/healthz")
            with connection.getresponse() as response:
                response.read()
            report.health_ms.append((time.perf_counter() - start) * 1000)
            if response.status != 200:
                report.failures.append(f"the health check gave {response.status}")
            if tick % 10 == 0:
                with contextlib.suppress(psutil.NoSuchProcess):
                    workers = sum(each.memory_info().rss for each in service.workers())
                    report.workers_mb.append(workers / 1e6)
                    report.server_mb.append(server.memory_info().rss / 1e6)


def sabotage(
    service: Service, cache: CacheServer | None, every: float, end: threading.Event, report: Report
) -> None:
    """Kills a worker each round. The cache is down for one round in four."""
    rng = random.Random(0)
    for round in itertools.takewhile(lambda _: not end.wait(every), itertools.count()):
        with contextlib.suppress(psutil.NoSuchProcess, IndexError):
            rng.choice(service.workers()).kill()
            report.workers_killed += 1
        if cache and round % 4 == 0:
            cache.kill()
            report.caches_killed += 1
        elif cache and round % 4 == 1:
            cache.start()


def run(
    clients: int, seconds: float, sizes: Sequence[int] = SIZES, kill_every: float = 3
) -> Report:
    graphs, report, end = make_graphs(sizes), Report(), threading.Event()
    with contextlib.ExitStack() as stack:
        log = Path(stack.enter_context(tempfile.TemporaryDirectory()), "log")
        cache = stack.enter_context(CacheServer()) if CACHE_PROGRAM else None
        service = stack.enter_context(Service(log, workers=2, cache_url=cache.url if cache else ""))
        threads = stack.enter_context(ThreadPoolExecutor(clients + 2))
        stack.callback(end.set)
        tasks = [threads.submit(client, service, graphs, n, end, report) for n in range(clients)]
        tasks.append(threads.submit(watch, service, end, report))
        tasks.append(threads.submit(sabotage, service, cache, kill_every, end, report))
        time.sleep(seconds)
    for task in tasks:
        task.result()
    return report


@dataclass
class Peak:
    grown_mb: float
    """The server's peak resident memory, over that of the idle server."""
    bound_mb: float
    failures: list[str]


def large_answers(requests: int) -> Peak:
    """All at once, with dumps that make each answer several times its request.

    The answers hardly compress, and the clients start to read them late.
    """
    graph = json.loads((ROOT / "service/example.json").read_text())
    noise = base64.b64encode(random.Random(0).randbytes(MIB)).decode()
    graph["functions"][0]["graph"][2]["attrs"]["note"] = noise
    body = json.dumps(graph).encode()
    expected = partition(body, Options(dump=True)).body

    def ask(number: int) -> str:
        headers = {"Accept-Encoding": (IDENTITY, ZSTD, GZIP)[number % 3]}
        headers["Cache-Control"] = "no-store" if number % 4 == 3 else ""
        padded = body + b" " * (number * 3 // 4)  # Some are equal, and share their answer.
        for _ in range(600):
            with contextlib.closing(service.connect()) as connection:
                connection.request("POST", "/v1/partition?dump=true", padded, headers)
                response = connection.getresponse()
                time.sleep(0.2)
                encoding = response.headers.get("Content-Encoding", IDENTITY)
                answer = b"".join(decode([response.read()], encoding))
            if response.status != 503:
                break
        return "" if answer == expected else f"wrong, with {response.status}: {answer[:200]!r}"

    def memory(field: str) -> int:
        status = Path(f"/proc/{service.process.pid}/status").read_text()
        return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024

    buffered, cache = 16 * MIB, 8 * MIB
    limits = {"max_buffered_bytes": buffered, "max_answer_bytes": len(expected)}
    with (
        tempfile.TemporaryDirectory() as folder,
        Service(Path(folder, "log"), workers=2, cache_bytes=cache, **limits) as service,
        ThreadPoolExecutor(requests) as threads,
    ):
        idle = memory("VmRSS")
        failures = list(filter(None, threads.map(ask, range(requests))))
        grown = memory("VmHWM") - idle
    bound = buffered + 2 * len(expected) + cache + UNCOUNTED_BYTES
    return Peak(grown / 1e6, bound / 1e6, failures)


def quarter_peaks(samples: list[float]) -> list[int]:
    step = len(samples) // 4
    return [round(max(samples[n * step : (n + 1) * step])) for n in range(4)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--seconds", type=int, default=60, help="From 10 to 3600.")
    arguments = parser.parse_args()
    report = run(arguments.clients, min(max(arguments.seconds, 10), 3600))
    health = statistics.quantiles(report.health_ms, n=100)[98]
    server, workers = quarter_peaks(report.server_mb), quarter_peaks(report.workers_mb)
    sources = Counter(source for _, source in report.answers if source)
    print(f"Answers: {dict(report.statuses)}, from {dict(sources)}")
    print(f"Wrong or dropped: {len(report.failures)}", *report.failures[:10], sep="\n  ")
    print(f"Killed: {report.workers_killed} workers, and the cache {report.caches_killed} times")
    if not CACHE_PROGRAM:
        print("  The cache was the embedded one: no valkey-server or redis-server is on the PATH.")
    print(f"Health check: {health:.1f} ms at the 99th percentile (target: {HEALTH_TARGET_MS})")
    print(f"Peak MB in each quarter of the run: server {server}, workers {workers}")
    levels_off = all(each[3] <= MOST_MEMORY_GROWTH * max(each[:3]) for each in (server, workers))
    if sys.platform == "linux":
        peak = large_answers(requests=24)
        print(f"Large answers: the server grew by {peak.grown_mb:.0f} MB of {peak.bound_mb:.0f}")
        print(f"Wrong: {len(peak.failures)}", *peak.failures[:10], sep="\n  ")
        if peak.failures or peak.grown_mb > peak.bound_mb:
            return 1
    return 0 if not report.failures and health < HEALTH_TARGET_MS and levels_off else 1


if __name__ == "__main__":
    sys.exit(main())
