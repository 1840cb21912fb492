"""Builds the Bazel example with no network."""

import shutil

import pytest

from tests.integrations.support import TOKEN, cache_events, call, expected, needs

pytestmark = needs("bazel")

# Bazel's own tools depend on these modules, and would fetch them. The rule uses none.
STUBS = [
    *["apple_support", "buildozer", "platforms", "protobuf", "rules_cc", "rules_java"],
    *["rules_license", "rules_python", "rules_shell", "zlib"],
]


@pytest.fixture(scope="module")
def workspace(checkout):
    return checkout / "integrations/bazel/example"


@pytest.fixture(scope="module")
def build(workspace, environment, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("bazel")
    (scratch / "registry").mkdir()
    (workspace / "host").mkdir()
    (workspace / "host/BUILD.bazel").write_text('platform(name = "host")\n')
    offline = [
        f"--registry={(scratch / 'registry').as_uri()}",
        "--repository_disable_download",
        "--host_platform=//host",
        "--platforms=//host",
        "--incompatible_autoload_externally=",
        # The helper programs of conda-forge's build find their libraries by this.
        "--action_env=LD_LIBRARY_PATH",
    ]
    for name in STUBS:
        (scratch / name).mkdir()
        (scratch / name / "MODULE.bazel").write_text(f'module(name = "{name}")\n')
        offline.append(f"--override_module={name}={scratch / name}")
    bazel = ["bazel", "--batch", "--ignore_all_rc_files", f"--output_user_root={scratch / 'root'}"]
    return lambda *arguments, status=0: call(
        [*bazel, "build", *offline, *arguments], workspace, environment, status
    )


def assert_results(workspace):
    results = workspace / "bazel-bin"
    assert (results / "step.partitioned.json").read_bytes() == expected()
    bridge = expected(pipeline="bridge", format="mlir", topology="v3-8")
    assert (results / "step.bridge.mlir").read_bytes() == bridge


def test_locally(build, workspace):
    build("//:all")
    assert_results(workspace)


def test_on_a_server(build, workspace, service, tmp_path):
    (tmp_path / "token").write_text(TOKEN)
    flags = [f"--@tpu_partitioner//:server={service.url}"]
    assert "[unauthorized]" in build("//:all", *flags, status=1)
    build("//:all", *flags, f"--action_env=TPU_PARTITIONER_TOKEN_FILE={tmp_path / 'token'}")
    assert_results(workspace)
    assert cache_events(service, "miss") == 2


def test_a_flag_s_file_is_an_input(build, workspace):
    package = workspace / "targets"
    package.mkdir()
    shutil.copy(workspace / "step.json", package)
    (package / "BUILD.bazel").write_text(
        'load("@tpu_partitioner//:defs.bzl", "tpu_partition")\n'
        'tpu_partition(name = "targets", src = "step.json", out = "out.json", pipeline = "auto",'
        ' file_flags = {"targets.txt": "--targets"})\n'
    )
    (package / "targets.txt").write_text("tpu,cpu")
    build("//targets")
    (package / "targets.txt").write_text("abacus")
    assert "abacus" in build("//targets", status=1)
