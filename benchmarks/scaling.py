"""Shows that time and memory grow in step with the graph.

    python -m benchmarks.scaling [--pipeline P]

Each graph is partitioned in a new process. Time is CPU time, the least of three runs; memory is
the growth of the peak resident size.
"""

import argparse
import gc
import multiprocessing
import re
import time
from pathlib import Path

from benchmarks import graphs
from partitioner.driver import partition
from partitioner.options import Options


def _peak_megabytes() -> float:
    found = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(found[1]) / 1024 if found else float("nan")


def _measure(data: bytes, pipeline: str) -> tuple[float, float]:
    options = Options(pipeline=pipeline)
    partition(graphs.training(100), options)
    gc.disable()
    before, seconds, megabytes = _peak_megabytes(), [], 0.0
    for _ in range(3):
        start = time.process_time()
        partition(data, options)
        seconds.append(time.process_time() - start)
        megabytes = megabytes or _peak_megabytes() - before
        gc.collect()
    return min(seconds), megabytes


def measure(title: str, data: bytes, ops: int, pipeline: str) -> tuple[float, float]:
    """Prints a row, and returns microseconds and kilobytes for each op."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        seconds, megabytes = pool.apply(_measure, (data, pipeline))
    each = seconds / ops * 1e6, megabytes / ops * 1024
    print(
        f"{title:32} {seconds:6.2f} s {megabytes:6.0f} MB {each[0]:6.1f} µs/op {each[1]:5.2f} KB/op"
    )
    return each


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pipeline", default="partition")
    pipeline = parser.parse_args().pipeline
    small = measure("training, 50,000 ops", graphs.training(50_000), 50_000, pipeline)
    large = measure("training, 500,000 ops", graphs.training(500_000), 500_000, pipeline)
    print(f"per op at 500,000: time ×{large[0] / small[0]:.2f}, memory ×{large[1] / small[1]:.2f}")
    measure("a chain 100,000 deep", graphs.chain(100_000), 100_000, pipeline)
    measure("1,000 clusters", graphs.many_clusters(1000), 55_000, pipeline)
    measure("1,024 replicas, 5,000 ops", graphs.training(5000, 1024), 5000, pipeline)


if __name__ == "__main__":
    main()
