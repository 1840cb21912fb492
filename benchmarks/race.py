"""Times a running service against TensorFlow's C++ passes, turn by turn in one run.

    python -m benchmarks.race --url http://127.0.0.1:8000 [GRAPH ...]

A GRAPH is a file that the service reads. The default is ResNet-50 and a generated training step
of 50,000 ops. Ours is a whole HTTP request with the cache bypassed. TensorFlow's is MLIR text in
and out, in this process and warm. The first run installs TensorFlow into the user's cache folder.
"""

import argparse
import statistics
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path

import msgspec

from benchmarks import graphs
from benchmarks.reference import tf_reference

RESNET = Path(__file__).parent.parent / "tests/models/resnet50_train.mlir.gz"

# Our pipeline, our format, and the nearest that TensorFlow has. Its bridge does more than
# `partition`: it also infers shapes, folds constants and outlines.
RACES = [
    ("formation", "json", "formation"),
    ("formation", "mlir", "formation"),
    ("partition", "json", "bridge"),
]


def post(url: str, body: bytes, pipeline: str, format: str) -> bytes:
    address = f"{url}/v1/partition?pipeline={pipeline}&format={format}"
    request = urllib.request.Request(address, body, {"Cache-Control": "no-store"})
    with urllib.request.urlopen(request, timeout=300) as response:
        return bytes(response.read())


def seconds(function: Callable[..., object], *args: object) -> float:
    start = time.perf_counter()
    function(*args)
    return time.perf_counter() - start


def race(url: str, name: str, source: bytes, runs: int) -> None:
    inputs = {format: post(url, source, "none", format) for format in ("json", "mlir")}
    inputs["json"] = bytes(
        msgspec.json.decode(inputs["json"], type=dict[str, msgspec.Raw])["graph"]
    )
    for pipeline, format, peer in RACES:
        tf_reference.run("", peer)
        ours, theirs = [], []
        for _ in range(runs):
            ours.append(seconds(post, url, inputs[format], pipeline, format))
            theirs.append(seconds(tf_reference.run, inputs["mlir"].decode(), peer))
        ratio = statistics.median(t / o for t, o in zip(theirs, ours, strict=True))
        print(
            f"{name:28} {pipeline:10} {format:5} ours {statistics.median(ours):6.3f} s"
            f"  TensorFlow {statistics.median(theirs):6.3f} s  ratio {ratio:5.2f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", type=Path)
    parser.add_argument("--url", required=True)
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    for path in args.graphs or [RESNET]:
        race(args.url, path.name.partition(".")[0], tf_reference.read(path).encode(), args.runs)
    if not args.graphs:
        race(args.url, "generated, 50,000 ops", graphs.training(50_000), args.runs)


if __name__ == "__main__":
    main()
