"""What /metrics reports. No label comes from a request's text."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from service.buffers import Buffers
from service.cache.results import Results
from service.pool import Pool

_NAME = "tpu_partitioner_"
_BUCKETS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)


class Metrics(Collector):
    def __init__(self, pool: Pool, results: Results, buffers: Buffers) -> None:
        self._pool, self._results, self._buffers = pool, results, buffers
        self.registry = registry = CollectorRegistry()
        self._requests = Counter(
            _NAME + "requests", "Requests answered.", ["route", "status"], registry=registry
        )
        self._seconds = Histogram(
            _NAME + "request_seconds",
            "Time to answer.",
            ["route"],
            registry=registry,
            buckets=_BUCKETS,
        )
        ProcessCollector(registry=registry)
        registry.register(self)

    def record(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)

    def collect(self) -> Iterator[Metric]:
        pool, results = self._pool, self._results
        yield GaugeMetricFamily(_NAME + "workers", "Workers that are running.", pool.alive)
        yield GaugeMetricFamily(_NAME + "workers_busy", "Workers that have a job.", pool.busy)
        yield GaugeMetricFamily(_NAME + "queued_requests", "Jobs with no worker.", pool.waiting)
        yield GaugeMetricFamily(_NAME + "buffered_bytes", "Bodies in memory.", self._buffers.used)
        yield CounterMetricFamily(_NAME + "worker_restarts", "Workers replaced.", pool.replaced)
        events = CounterMetricFamily(_NAME + "cache_events", "Uses of the cache.", labels=["event"])
        for event in ("hit", "miss", "shared", "corrupt"):
            events.add_metric([event], results.events[event])
        events.add_metric(["error"], results.store.errors)
        yield events
