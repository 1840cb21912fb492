"""Shows that time and memory grow in step with the graph.

    python -m benchmarks.scaling [--rounds 3] [--count 500] [--no-check] [NAME ...]

A NAME is a pipeline, an input format, a shape from `benchmarks/shapes.py`, `shapes` for all of
those, or `extremes`; the default is all. A shape runs at `--count` and at four times that, in each
order of its nodes, and the exit code is 1 if any grows too fast. Each run has a new process.
Time is CPU time, and memory is the growth of the peak resident size. The ratio of user time leaves
out the kernel's, which is mostly page faults.
"""

import argparse
import functools
import gc
import multiprocessing
import re
import resource
import statistics
import sys
from pathlib import Path
from typing import NamedTuple

from benchmarks import graphs, shapes
from partitioner.driver import partition
from partitioner.options import Options
from partitioner.passes.pipelines import PIPELINES

SMALL, LARGE = 50_000, 500_000
FORMATS = ("mlir", "graphdef", "graphdef-json", "graphdef-text")
MOST_GROWTH = 2.0
"""Of the cost per item, at four times the items. Linear growth gives 1, and quadratic growth 4."""


class Cost(NamedTuple):
    seconds: float
    user_seconds: float
    megabytes: float


def _peak_megabytes() -> float:
    found = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(found[1]) / 1024 if found else float("nan")


def _run(data: bytes, pipeline: str, check: bool) -> Cost:
    # `flatten` is for graphs that have been through another pipeline.
    pipeline = "formation,flatten" if pipeline == "flatten" else pipeline
    options = Options(pipeline, topology="v3-8" if pipeline == "runtime" else "", check=check)
    partition(graphs.training(100), options)
    gc.disable()  # As in a worker, which collects after it has answered.
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, start = _peak_megabytes(), resource.getrusage(resource.RUSAGE_SELF)
    partition(data, options)
    end = resource.getrusage(resource.RUSAGE_SELF)
    user = end.ru_utime - start.ru_utime
    return Cost(user + end.ru_stime - start.ru_stime, user, _peak_megabytes() - before)


def _convert(ops: int, format: str) -> bytes:
    return partition(graphs.training(ops), Options("none", format)).body


def _in_new_process(function, *arguments):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def median_cost(data: bytes, pipeline: str, runs: int = 1, check: bool = True) -> Cost:
    results = [_in_new_process(_run, data, pipeline, check) for _ in range(runs)]
    return Cost(*map(statistics.median, zip(*results, strict=True)))


def compare(title: str, make, pipeline: str, rounds: int) -> None:
    """The sizes take turns, since a shared machine's speed drifts. It shows the median round."""
    small_data, large_data = make(SMALL), make(LARGE)
    results = [
        (median_cost(small_data, pipeline, 3), median_cost(large_data, pipeline))
        for _ in range(rounds)
    ]
    small, large = sorted(results, key=lambda pair: pair[1].seconds / pair[0].seconds)[rounds // 2]
    ratio = Cost(*(b / LARGE / (a / SMALL) for a, b in zip(small, large, strict=True)))
    print(
        f"| {title} | {small.seconds / SMALL * 1e6:.1f} | {large.seconds / LARGE * 1e6:.1f}"
        f" | {ratio.seconds:.2f} | {ratio.user_seconds:.2f} | {small.megabytes / SMALL * 1024:.2f}"
        f" | {large.megabytes / LARGE * 1024:.2f} | {ratio.megabytes:.2f} |",
        flush=True,
    )


def compare_shape(name: str, count: int, rounds: int, check: bool) -> bool:
    """Prints a row for each order and pipeline, and says whether all of them are linear."""
    is_linear = True
    for order in shapes.ORDERS:
        sizes = [shapes.encode(shapes.SHAPES[name](n), order) for n in (count, 4 * count)]
        for pipeline in ("partition", "runtime"):
            small, large = (median_cost(data, pipeline, rounds, check) for data in sizes)
            time = large.seconds / small.seconds / 4
            # A small graph may fit into memory that the process already has.
            memory = large.megabytes / max(small.megabytes, 4) / 4
            is_sound = max(time, memory) <= MOST_GROWTH
            is_linear &= is_sound
            print(
                f"| `{name}`, {order} | `{pipeline}` | {large.seconds:.2f} | {time:.2f}"
                f" | {large.megabytes:.0f} | {memory:.2f} | {'' if is_sound else 'too fast'} |",
                flush=True,
            )
    return is_linear


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*PIPELINES, *FORMATS, "shapes", "extremes"])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--no-check", action="store_true", help="run the shapes without the check")
    arguments = parser.parse_args()
    names, rounds = arguments.names, arguments.rounds
    training = functools.cache(graphs.training)
    if any(name in PIPELINES or name in FORMATS for name in names):
        print(f"| | µs/op at {SMALL:,} | at {LARGE:,} | ratio | of user | KB/op | KB/op | ratio |")
    for name in names:
        if name in PIPELINES:
            compare(f"`{name}`", training, name, rounds)
        elif name in FORMATS:
            convert = functools.partial(_in_new_process, functools.partial(_convert, format=name))
            compare(f"`partition` from {name}", convert, "partition", rounds)
    if "infer-shapes" in names:
        title = "`infer-shapes` on 40 nested loops"
        compare(title, lambda ops: graphs.nested_loops(40, ops // 41), "infer-shapes", rounds)
    for title, make, ops in (
        ("A chain 100,000 deep", lambda: graphs.chain(100_000), 100_000),
        ("1,000 clusters", lambda: graphs.many_clusters(1000), 55_000),
        ("1,024 replicas", lambda: graphs.training(5000, 1024), 5000),
        ("256 replicas of 600 variables", lambda: shapes.encode(shapes.pod(256)), 2401),
    ):
        if "extremes" in names:
            seconds, _, megabytes = median_cost(make(), "partition")
            print(f"{title}, {ops:,} ops: {seconds:.2f} s, {megabytes:.0f} MB")
    chosen = [name for name in shapes.SHAPES if name in names or "shapes" in names]
    if chosen:
        print(f"| shape | pipeline | s at {4 * arguments.count:,} | ratio | MB | ratio | |")
    results = [
        compare_shape(name, arguments.count, rounds, not arguments.no_check) for name in chosen
    ]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
