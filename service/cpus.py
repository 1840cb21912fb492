"""How many CPUs this process may really use."""

import contextlib
import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path

# Without a quota the machine is probably shared, and each worker costs memory even when idle.
_MOST_WITHOUT_QUOTA = 8


def usable_cpus(root: Path = Path("/")) -> int:
    """The tightest quota of our control group and its parents, rounded up."""
    cpus = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cpus, math.ceil(min(_quotas(root), default=_MOST_WITHOUT_QUOTA)))


def _quotas(root: Path) -> Iterator[float]:
    memberships = root / "proc/self/cgroup"
    for line in memberships.read_text().splitlines() if memberships.exists() else ():
        _, controllers, group = line.split(":", 2)
        if not controllers:
            mount, files = "sys/fs/cgroup", ["cpu.max"]
        elif "cpu" in controllers.split(","):
            mount, files = "sys/fs/cgroup/cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        # A container often sees its own group at the mount's top, whatever the line says.
        path = Path(group.lstrip("/"))
        for folder in (root / mount / each for each in (path, *path.parents)):
            with contextlib.suppress(OSError):
                quota, period = " ".join((folder / name).read_text() for name in files).split()
                if quota not in ("max", "-1"):
                    yield int(quota) / int(period)
