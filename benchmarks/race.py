"""Times a running service against TensorFlow's C++ passes, turn by turn in one run.

    python -m benchmarks.race --url http://127.0.0.1:8000 [NAME.mlir.gz ...]

Each graph is sent as our JSON, as a GraphDef and as MLIR. The GraphDef is NAME.pb.gz if that lies
beside it. Ours is a whole HTTP request with the cache bypassed. TensorFlow's is MLIR text in and
out, in this process and warm. The first run installs TensorFlow into the user's cache folder.
"""

import argparse
import gzip
import statistics
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path

import msgspec

from benchmarks.reference import tf_reference

MODELS = Path(__file__).parent.parent / "tests/models"
PEERS = {"bridge": "bridge", "partition": "bridge", "formation": "formation"}
"""For each of our pipelines, the nearest that TensorFlow has."""
FORMS = ("json", "graphdef", "mlir")


def post(url: str, body: bytes, pipeline: str, format: str) -> bytes:
    address = f"{url}/v1/partition?pipeline={pipeline}&format={format}"
    request = urllib.request.Request(address, body, {"Cache-Control": "no-store"})
    with urllib.request.urlopen(request, timeout=300) as response:
        return bytes(response.read())


def seconds(function: Callable[..., object], *args: object) -> float:
    start = time.perf_counter()
    function(*args)
    return time.perf_counter() - start


def with_devices(source: str) -> str:
    """TensorFlow's bridge needs devices for host ops, and its runtime would list them."""
    if "tf.devices" in source:
        return source
    names = ["CPU:0", "TPU_SYSTEM:0", *[f"TPU:{index}" for index in range(8)]]
    listed = ", ".join(f'"/job:localhost/replica:0/task:0/device:{name}"' for name in names)
    return source.replace(
        "module attributes {", f"module attributes {{tf.devices = [{listed}], ", 1
    )


def forms_of(url: str, path: Path) -> dict[str, bytes]:
    mlir = with_devices(tf_reference.read(path)).encode()
    answer = msgspec.json.decode(post(url, mlir, "none", "json"), type=dict[str, msgspec.Raw])
    traced = path.with_name(f"{path.name.partition('.')[0]}.pb.gz")
    if traced.exists():
        graphdef = gzip.decompress(traced.read_bytes())
    else:
        graphdef = post(url, mlir, "none", "graphdef")
    return {"json": bytes(answer["graph"]), "graphdef": graphdef, "mlir": mlir}


def ratio(url: str, forms: dict[str, bytes], form: str, pipeline: str, runs: int) -> float:
    """The median of TensorFlow's time over ours."""
    source, format = forms["mlir"].decode(), "mlir" if form == "mlir" else "json"
    tf_reference.run("", PEERS[pipeline])
    ratios = []
    for _ in range(runs):
        ours = seconds(post, url, forms[form], pipeline, format)
        ratios.append(seconds(tf_reference.run, source, PEERS[pipeline]) / ours)
    return statistics.median(ratios)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", type=Path)
    parser.add_argument("--url", required=True)
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    print(f"| program | {' | '.join(PEERS)} |, each from {', '.join(FORMS)}")
    for path in args.graphs or [MODELS / "k2_fit.mlir.gz", MODELS / "resnet50_train.mlir.gz"]:
        forms = forms_of(args.url, path)
        cells = [
            " / ".join(f"{ratio(args.url, forms, form, each, args.runs):.1f}" for form in FORMS)
            for each in PEERS
        ]
        print(f"| `{path.name.partition('.')[0]}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
