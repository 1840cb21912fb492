"""The order in which a graph's ops are listed for formation is held against its control edges."""

import pytest

from partitioner.diagnostics import InternalError
from partitioner.passes.clustering import dependencies
from tests.passes.preflight.test_preflight import graph, metadata, node
from tests.support import named, run

CONVERT = "tf-executor-to-functional-conversion"


@pytest.mark.parametrize("awaited", ["^first", "^out"])
def test_an_op_that_overtakes_what_it_waits_for_is_caught(awaited, monkeypatch):
    nodes = [
        metadata(1),
        node("first", "Neg", "x", tag="step"),
        node("out", "TPUReplicatedOutput", "first"),
        node("host", "Neg", "x", awaited),
        node("last", "Neg", "first", tag="step"),
    ]
    source = graph(nodes, "host", "last", "out")
    module, _ = run(source, CONVERT)
    assert [op.name for op in named(module, "host").block.ops[1:-1]] == [
        "first",
        "last",
        "out",
        "host",
    ]
    monkeypatch.setattr(dependencies, "bypass_markers", lambda *_: [])
    if not dependencies.__file__.endswith(".py"):
        pytest.skip("A compiled module calls the original.")
    with pytest.raises(InternalError, match="`host` no longer waits for `first`"):
        run(source, CONVERT)
