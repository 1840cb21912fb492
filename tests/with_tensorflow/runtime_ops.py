"""Compares what a running service's `runtime` pipeline makes of traced models with TensorFlow's.

    python tests/with_tensorflow/runtime_ops.py --url URL --workloads DIR [NAME ...]

For each DIR/NAME.mlir.gz that has a TPU cluster, TensorFlow must accept our output, which must be
flat. It must have the same execute ops on the same devices as after TensorFlow's own lowering,
where a replicate counts once for each replica, and no more compile ops.
"""

import re
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from tests.with_tensorflow.next_stage import (
    STRING,
    Failed,
    check_each,
    parser_for,
    post,
    tensorflow,
    with_devices,
)

COMPILE = "_TPUCompileMlir"
OP = re.compile(rf'"tf\.(TPUExecute\w*|{COMPILE})"\(')
DEVICE = re.compile(rf"\bdevice = ({STRING})")
ALIAS = re.compile(r"(TPU_REPLICATED_\w+) = \[([^\]]*)\]")


def placed_ops(printed):
    """How often each execute or compile op runs on each device, in text that TensorFlow printed."""
    found = Counter()
    replicas, aliases, end, previous = 1, {}, None, ""
    for line in printed.split("\n"):
        if op := OP.search(line):
            device = (DEVICE.search(line) or DEVICE.search(previous))[1]
            devices = aliases.get(device.strip('"'), [device] * replicas)
            found.update((op[1], each.strip('"')) for each in devices)
        elif "tf_device.replicate" in line:
            replicas = int(re.search(r"\bn = (\d+)", line)[1])
            aliases = {alias: names.split(", ") for alias, names in ALIAS.findall(line)}
            end = re.match(" *", line)[0] + "}"
        elif line == end:
            replicas, aliases, end = 1, {}, None
        previous = line
    return found


def split(ops):
    compiles = sum(times for (kind, _), times in ops.items() if kind == COMPILE)
    return compiles, {key: times for key, times in sorted(ops.items()) if key[0] != COMPILE}


def check(url, source):
    source = with_devices(source, source)
    ours = tensorflow(post(url, source, "runtime"), "none")
    if left := re.search(
        r'^ *(?:%[^=]*= )?(?:tf_executor.island.* wraps )?"?tf_device', ours, re.M
    ):
        raise Failed(f"the graph is not flat: {left[0].strip()}")
    compiles, executes = split(placed_ops(ours))
    their_compiles, their_executes = split(placed_ops(tensorflow(source, "runtime")))
    if not executes or executes != their_executes:
        raise Failed(f"the execute ops are {executes}, and TensorFlow's are {their_executes}")
    if compiles > their_compiles:
        raise Failed(f"there are {compiles} compile ops, and TensorFlow has {their_compiles}")
    return f"{compiles} compile, {sum(executes.values())} execute"


def main():
    args = parser_for(__doc__).parse_args()
    return check_each(args, lambda source: check(args.url, source))


if __name__ == "__main__":
    sys.exit(main())
