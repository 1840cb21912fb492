import pytest

from partitioner.diagnostics import UsageError
from partitioner.passes.pipelines import PIPELINES
from partitioner.passes.registry import all_passes, parse_pipeline

HOIST = "tf-replicate-invariant-op-hoisting"
PRUNE = "tf-executor-graph-pruning"


def test_options_are_read_as_tf_opt_writes_them():
    nested = f"func.func({PRUNE}{{ops-to-preserve={{a,b}}}})"
    prune, hoist = parse_pipeline(f"builtin.module({nested}, {HOIST}{{hoist-unknown-ops}})")
    assert prune.ops_to_preserve == ("a", "b")
    assert hoist.hoist_unknown_ops is True


def test_pipelines_and_passes_mix():
    names = [each.name for each in parse_pipeline(f"formation,{HOIST}")]
    assert names == [step.partition("{")[0] for step in PIPELINES["formation"]] + [HOIST]


@pytest.mark.parametrize("name", PIPELINES)
def test_every_pipeline_names_only_passes(name):
    assert {each.name for each in parse_pipeline(name)} <= all_passes().keys()


@pytest.mark.parametrize(
    ("text", "code", "hint"),
    [
        ("partiton", "unknown-pass", "`partition`"),
        (HOIST + "{hoist-unknown-op=true}", "bad-option", "`hoist-unknown-ops`"),
        (HOIST + "{hoist-unknown-ops=maybe}", "bad-option", "true or false"),
        ("formation{x=1}", "bad-option", "List its passes"),
        (HOIST + "{", "bad-pipeline", "a,b"),
        ("", "bad-pipeline", "a,b"),
        ("formation," * 100, "bad-pipeline", "at most"),
    ],
)
def test_mistakes_get_a_fix(text, code, hint):
    with pytest.raises(UsageError) as caught:
        parse_pipeline(text)
    assert caught.value.diagnostics[0].code == code
    assert hint in caught.value.diagnostics[0].fix
