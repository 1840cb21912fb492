"""The command on the PATH, as a build tool finds it, and a service that wants a token."""

import os
import shlex
import shutil
import sys

import pytest

from benchmarks.servers import Service
from service import PREFIX
from tests.integrations.support import ROOT, TOKEN


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy of the examples, in which a build may write."""
    folder = tmp_path_factory.mktemp("checkout")
    litter = shutil.ignore_patterns("out", "bazel-*")
    for name in ("integrations", "examples"):
        shutil.copytree(ROOT / name, folder / name, symlinks=True, ignore=litter)
    return folder


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bin")
    command = folder / "tpu-partitioner"
    root, python = shlex.quote(str(ROOT)), shlex.quote(sys.executable)
    command.write_text(f'#!/bin/sh\nPYTHONPATH={root} exec {python} -m service "$@"\n')
    command.chmod(0o755)
    # `make test` passes its own flags on in MAKEFLAGS.
    kept = {
        name: text for name, text in os.environ.items() if not name.startswith((PREFIX, "MAKE"))
    }
    return kept | {"PATH": f"{folder}{os.pathsep}{kept['PATH']}"}


@pytest.fixture
def service(tmp_path):
    with Service(tmp_path / "service.log", workers=1, token=TOKEN) as service:
        yield service
