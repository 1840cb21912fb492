"""Checks that a running service partitions traced programs in each form, and verifies each answer.

    python tests/with_tensorflow/field_forms.py --url URL --field DIR [NAME ...]

Each program goes to the default pipeline as DIR/NAME.pb.gz, as DIR/NAME.mlir.gz, and as the JSON
graph that the pipeline `none` makes of the GraphDef. DIR/NAME.signature.json.gz has its fetches.
"""

import argparse
import gzip
import json
import sys
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path

GRAPHDEF, MLIR, JSON = "application/x-protobuf", "text/x-mlir", "application/json"


class Failed(Exception):
    pass


def post(url, body, content_type, **options):
    address = f"{url}/v1/partition?{urllib.parse.urlencode(options)}"
    request = urllib.request.Request(address, body, {"Content-Type": content_type})
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(request, timeout=300) as response:
            return json.load(response)
    except urllib.error.HTTPError as error:
        raise Failed(f"status {error.code}: {error.read().decode(errors='replace')}") from None


def read(field, name, suffix):
    return gzip.decompress((field / f"{name}.{suffix}.gz").read_bytes())


def step_of(field, name):
    """A function's graph is one step. One without inputs also holds its initializers."""
    signature = json.loads(read(field, name, "signature.json"))
    return {} if signature["inputs"] else {"fetches": ",".join(signature["outputs"])}


def as_graphdef(url, field, name, **options):
    return post(url, read(field, name, "pb"), GRAPHDEF, **step_of(field, name), **options)


def as_mlir(url, field, name):
    return post(url, read(field, name, "mlir"), MLIR)


def as_json(url, field, name):
    graph = as_graphdef(url, field, name, pipeline="none")["graph"]
    return post(url, json.dumps(graph).encode(), JSON)


FORMS = {"GraphDef": as_graphdef, "MLIR": as_mlir, "JSON": as_json}


def check(answer):
    report = answer["report"]
    if not report["verified"]:
        raise Failed(f"the answer is not verified: {json.dumps(report['check'])}")
    if not report["counts"]["clusters"]:
        raise Failed("the answer has no cluster")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--url", required=True)
    parser.add_argument("--field", required=True, type=Path)
    parser.add_argument("names", nargs="*")
    args = parser.parse_args()
    found = sorted(path.name.removesuffix(".pb.gz") for path in args.field.glob("*.pb.gz"))
    passed = failed = 0
    for name in args.names or found:
        for form, send in FORMS.items():
            try:
                check(send(args.url, args.field, name))
            except Failed as error:
                failed += 1
                print(f"FAIL {name} as {form}: {str(error)[:1000]}", flush=True)
            else:
                passed += 1
                print(f"ok   {name} as {form}", flush=True)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
