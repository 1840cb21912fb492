"""A pass's result depends only on the module and its options, so a pipeline can be cut anywhere."""

from pathlib import Path

import msgspec
import pytest

from partitioner.diagnostics import GraphError
from partitioner.dialects.protos import parse_message
from partitioner.formats.json_graph.writer import write_json
from partitioner.formats.mlir.writer import write_mlir
from partitioner.options import Options
from partitioner.passes.base import Context
from partitioner.passes.manager import PassManager
from partitioner.passes.registry import parse_pipeline
from tests.semantics.control_programs import ControlProgram
from tests.semantics.graph_programs import MarkedProgram, PlacedProgram
from tests.semantics.programs import Program
from tests.support import anonymous_text, load

MODELS = Path(__file__).parents[1] / "models"
FAULTS = sorted((Path(__file__).parent / "runtime" / "faults").iterdir())
PIPELINES = ["formation", "partition", "auto", "prepare", "bridge", "runtime"]
WRITERS = {"json": lambda module: msgspec.json.encode(write_json(module)), "mlir": write_mlir}


def canonical(source):
    """Without what a format may respell: floats and the names of values, in TPU programs too."""
    module = load(WRITERS["json"](load(source)))
    for op in module.body.walk():
        for name in ("mlir_module", "host_mlir_module"):
            if text := op.attrs.string(name):
                op.attrs = op.attrs.updated({name: canonical(text)})
        if "mlir_module" in op.attrs:
            kind = "tensorflow.tpu.TPUCompileMetadataProto"
            metadata = parse_message(kind, op.attrs.data("metadata"))
            metadata.ClearField("mlir_fingerprint")  # A hash of the program's text.
            op.attrs = op.attrs.updated({"metadata": str(metadata)})
    return anonymous_text(module)


def outcome(source, requests, write):
    """The graph after the requests and the codes of their warnings, or the codes of a refusal."""
    warnings, topology = set(), "" if "tf.devices" in load(source).attrs else "v3-8"
    try:
        for passes in requests:
            module = load(source)
            context = Context(Options(topology=topology, check=False))
            PassManager(context, {}).run(module, passes)
            warnings.update(each.diagnostic.code for each in context.warnings)
            source = write(module)
    except GraphError as error:
        return None, [each.code for each in error.diagnostics if each.severity == "error"]
    return canonical(source), warnings


def check_cuts(source, pipeline, between):
    """Makes all cuts at once, which takes linear time. Returns whether the source is accepted."""
    passes, write = parse_pipeline(pipeline), WRITERS[between]
    whole = outcome(source, [passes], write)
    if outcome(source, [[each] for each in passes], write) != whole:
        for cut in range(1, len(passes)):
            halves = [passes[:cut], passes[cut:]]
            assert outcome(source, halves, write) == whole, f"before {passes[cut].name}"
        pytest.fail("No single cut changes the outcome, but all together do.")
    return whole[0] is not None


@pytest.mark.parametrize("pipeline", PIPELINES)
@pytest.mark.parametrize(
    ("kind", "seed", "between"),
    [
        (Program, 2, "mlir"),
        (ControlProgram, 0, "json"),
        (MarkedProgram, 2, "mlir"),
        (PlacedProgram, 7, "json"),
    ],
)
def test_random_programs(kind, seed, between, pipeline):
    is_accepted = check_cuts(kind(seed, "graph").json, pipeline, between)
    assert is_accepted or (kind, pipeline) == (PlacedProgram, "runtime")  # It keeps a handle.


@pytest.mark.parametrize(("name", "between"), [("loop_train", "json"), ("shape_on_host", "mlir")])
def test_models(name, between):
    assert check_cuts((MODELS / f"{name}.mlir.gz").read_bytes(), "runtime", between)


@pytest.mark.parametrize("path", FAULTS, ids=lambda path: path.name)
def test_a_program_is_judged_alike_from_its_text_and_from_its_functions(path):
    source, passes = path.read_bytes(), parse_pipeline("runtime")
    assert passes[-1].name == "require-compilable"
    whole = outcome(source, [passes], write_mlir)
    assert outcome(source, [passes[:-1], passes[-1:]], write_mlir) == whole
