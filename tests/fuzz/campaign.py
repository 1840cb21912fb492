"""Fuzzes one parser through `partition()`: python -m tests.fuzz.campaign PARSER

Only an answer or a refusal may come out. Each other outcome is saved once, with its smallest input.
"""

import argparse
import collections
import random
import re
import resource
import signal
import time
import traceback
from pathlib import Path

from partitioner.diagnostics import InternalError, PartitionError
from partitioner.driver import partition
from partitioner.options import Options
from tests.fuzz.targets import TARGETS

HANG_SECONDS = 10  # Of CPU time, so that a busy machine makes no hang.
MEMORY_BYTES = 4 << 30
MOST_KEPT = 2000


class Hang(BaseException):
    """Not an `Exception`, so that nothing in the product catches it."""


def _interrupt(*_):
    raise Hang


def outcome(request):
    """`answered`, or the class of the refusal. A fault is raised."""
    previous = signal.signal(signal.SIGPROF, _interrupt)
    signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
    try:
        partition(request.data, Options(pipeline=request.pipeline))
    except InternalError:
        raise
    except PartitionError as error:
        assert error.diagnostics[0].fix
        return type(error).__name__
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)
    return "answered"


def attempts(name, seed):
    """Requests with their outcomes or faults, without end. Answered ones are mutated further."""
    rng, target = random.Random(seed), TARGETS[name]
    samples, kept = target.samples(), collections.deque(maxlen=MOST_KEPT)
    while True:
        request = target.mutate(rng.choice(kept if kept and rng.random() < 0.5 else samples), rng)
        try:
            result = outcome(request)
        except (Exception, Hang) as fault:
            result = fault
        if result == "answered":
            kept.append(request)
        yield request, result


def _signature(fault):
    if isinstance(fault, InternalError):
        return re.sub(r"`[^`]*`|\d+", "_", str(fault))[:160]
    frame = traceback.extract_tb(fault.__traceback__)[-2 if isinstance(fault, Hang) else -1]
    return f"{type(fault).__name__} at {Path(frame.filename).name}:{frame.lineno}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parser", choices=TARGETS)
    parser.add_argument("--seconds", type=float, default=600, help="of wall time")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--faults", type=Path, default=Path("build/faults"), help="a folder")
    arguments = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    deadline = time.monotonic() + arguments.seconds
    counts, smallest = collections.Counter(), {}
    for request, result in attempts(arguments.parser, arguments.seed):
        counts[result if isinstance(result, str) else "fault"] += 1
        if not isinstance(result, str):
            signature, size = _signature(result), len(request.data) + len(request.pipeline)
            if signature not in smallest or size < smallest[signature]:
                smallest[signature] = size
                number = list(smallest).index(signature)
                path = arguments.faults / f"{arguments.parser}-{arguments.seed}-{number}"
                path.parent.mkdir(parents=True, exist_ok=True)
                path.with_suffix(".input").write_bytes(request.data)
                trace = "".join(traceback.format_exception(result))
                path.with_suffix(".txt").write_text(f"{request.pipeline!r}\n{trace}")
        if time.monotonic() > deadline:
            break
    print(f"{arguments.parser}: {counts.total()} runs in {time.process_time():.0f} s of CPU time")
    print(dict(counts.most_common()), *smallest, sep="\n")
    return bool(smallest)


if __name__ == "__main__":
    raise SystemExit(main())
