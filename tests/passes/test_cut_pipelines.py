"""A pipeline that is cut in two, with the graph written and read in between, gives the same."""

from pathlib import Path

import msgspec
import pytest

from partitioner.diagnostics import GraphError
from partitioner.formats.json_graph.writer import write_json
from partitioner.formats.mlir.writer import write_mlir
from partitioner.passes.base import Context
from partitioner.passes.manager import PassManager
from partitioner.passes.registry import parse_pipeline
from tests.semantics.control_programs import ControlProgram
from tests.semantics.graph_programs import MarkedProgram, PlacedProgram
from tests.semantics.programs import Program
from tests.support import anonymous_text, load

MODELS = Path(__file__).parents[1] / "models"
PASSES = parse_pipeline("partition")
NAMES = [each.name for each in PASSES]
CUTS = range(1, len(PASSES))
WRITERS = {"json": lambda module: msgspec.json.encode(write_json(module)), "mlir": write_mlir}


def after(source, passes):
    module = load(source)
    PassManager(Context(), {}).run(module, passes)
    return module


def outcome(source, cut=0, write=None):
    """The graph after all the passes, or the codes of the refusal."""
    try:
        if cut:
            source = write(after(source, PASSES[:cut]))
        # MLIR keeps the spelling of a float, and JSON does not.
        return anonymous_text(load(WRITERS["json"](after(source, PASSES[cut:]))))
    except GraphError as error:
        return [each.code for each in error.diagnostics]


def check_cuts(source, between):
    """Returns whether the source is partitioned, and not refused."""
    whole = outcome(source)
    for cut in CUTS:
        assert outcome(source, cut, WRITERS[between]) == whole, f"before {NAMES[cut]}"
    return isinstance(whole, str)


@pytest.mark.parametrize("between", WRITERS)
@pytest.mark.parametrize("kind", [Program, ControlProgram, MarkedProgram, PlacedProgram])
def test_random_programs(kind, between):
    assert sum(check_cuts(kind(seed, "graph").json, between) for seed in range(3))


@pytest.mark.parametrize("between", WRITERS)
@pytest.mark.parametrize("name", ["loop_train", "shape_on_host"])
def test_models(name, between):
    assert check_cuts((MODELS / f"{name}.mlir.gz").read_bytes(), between)
