"""Checks that the default pipeline of a running service takes graphs that other people saved.

    python tests/with_tensorflow/public_files.py --url URL --files DIR

Each DIR/*.gz is a GraphDef, a MetaGraphDef or a SavedModel, as text or binary.
"""

import argparse
import gzip
import sys
import urllib.error
import urllib.request
from pathlib import Path


def refusal(url, path):
    """What the service has against the file, or ""."""
    headers = {"Content-Type": "application/octet-stream"}
    request = urllib.request.Request(
        f"{url}/v1/partition", gzip.decompress(path.read_bytes()), headers
    )
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(request, timeout=300) as response:
            response.read()
    except urllib.error.HTTPError as error:
        return f"status {error.code}: {error.read().decode(errors='replace')[:1000]}"
    return ""


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--url", required=True)
    parser.add_argument("--files", required=True, type=Path)
    args = parser.parse_args()
    paths = sorted(args.files.glob("*.gz"))
    failed = 0
    for path in paths:
        problem = refusal(args.url, path)
        failed += bool(problem)
        print(f"FAIL {path.name}: {problem}" if problem else f"ok   {path.name}", flush=True)
    print(f"{len(paths) - failed} passed, {failed} failed")
    return 1 if failed or not paths else 0


if __name__ == "__main__":
    sys.exit(main())
