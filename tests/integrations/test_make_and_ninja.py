"""Builds the Make and Ninja examples."""

import shutil

import pytest

from tests.integrations.support import STEP, TOKEN, cache_events, call, expected, needs

pytestmark = pytest.mark.parametrize(
    "tool", [pytest.param(each, marks=needs(each)) for each in ("make", "ninja")]
)


@pytest.fixture
def folder(checkout, tool):
    (checkout / "examples/step.json").write_bytes(STEP)
    shutil.rmtree(checkout / "integrations" / tool / "out", ignore_errors=True)
    return checkout / "integrations" / tool


def test_a_result_is_built_again_only_for_another_version(tool, folder, environment):
    result = folder / "out/step.json"
    call([tool], folder, environment)
    assert result.read_bytes() == expected()
    built = result.stat().st_mtime_ns
    call([tool], folder, environment)
    assert result.stat().st_mtime_ns == built
    (folder / "out/version").write_text("an earlier version\n")
    call([tool], folder, environment)
    assert result.stat().st_mtime_ns > built


def test_a_bad_graph_fails_the_build_and_leaves_no_result(tool, folder, checkout, environment):
    (checkout / "examples/step.json").write_bytes(STEP[:100])
    assert "[malformed-json]" in call([tool], folder, environment, 2 if tool == "make" else 1)
    assert [each.name for each in (folder / "out").glob("*step*")] == []


def test_on_a_server(tool, folder, environment, service):
    settings = {"TPU_PARTITIONER_SERVER": service.url, "TPU_PARTITIONER_TOKEN": TOKEN}
    call([tool], folder, environment | settings)
    assert (folder / "out/step.json").read_bytes() == expected()
    assert cache_events(service, "miss") == len(list((folder / "out").glob("step.*")))
