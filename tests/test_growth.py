"""Work, answers and what a process keeps grow in step with the input. Nothing here is timed."""

import gc
import json
import sys
import tracemalloc
import weakref

import pytest

from benchmarks import shapes
from partitioner.check import memory
from partitioner.check.callees import shared_callees
from partitioner.check.semantics import SemanticsTable
from partitioner.check.terms import Terms
from partitioner.driver import partition
from partitioner.formats.mlir import type_parser
from partitioner.formats.mlir.reader import read_mlir
from partitioner.ir import attrs_of
from partitioner.ir.attributes import Dense
from partitioner.ir.types import F32
from partitioner.options import Options
from partitioner.passes.clustering import dependencies, sink_constants
from partitioner.passes.manager import PassManager
from partitioner.rewrite import forwarder, growth
from partitioner.rewrite.placing import placement
from tests.support import load, refusal

FLOATS = 1000
LITERAL = 8 * FLOATS


def run(data, pipeline="partition", format="json", **options):
    topology = "v3-8" if pipeline == "runtime" else ""
    return partition(data, Options(pipeline, format, topology=topology, **options)).body


def lines_run(data, pipeline, files):
    """Each turn of a loop or a comprehension counts too."""
    count = 0

    def on_line(frame, event, argument):
        nonlocal count
        count += 1
        return on_line

    previous = sys.gettrace()
    sys.settrace(lambda frame, *_: on_line if frame.f_code.co_filename.endswith(files) else None)
    try:
        run(data, pipeline, "mlir", check=False)
    finally:
        sys.settrace(previous)
    return count


@pytest.mark.parametrize(
    ("shape", "order", "pipeline", "files"),
    [
        ("steps", "sorted", "formation", ("dependencies.py", "core.py")),
        ("steps", "shuffled", "formation", ("dependencies.py", "core.py")),
        ("replicated_towers", "listed", "formation", ("ir/rewrite.py", "core.py")),
        ("towers", "listed", "runtime", ("ir/rewrite.py",)),
    ],
)
def test_four_times_the_clusters_take_four_times_the_work(
    shape, order, pipeline, files, monkeypatch
):
    monkeypatch.setattr(PassManager, "verify_each", False)
    small, large = (
        lines_run(shapes.encode(shapes.SHAPES[shape](n), order), pipeline, files) for n in (70, 280)
    )
    assert large <= 5 * small


@pytest.mark.parametrize("pipeline", ["partition", "runtime"])
@pytest.mark.parametrize("shape", shapes.SHAPES)
def test_a_shuffled_shape_keeps_its_meaning_on_the_paths_for_large_graphs(
    shape, pipeline, monkeypatch
):
    monkeypatch.setattr(dependencies, "_FREE_WORK", 0)
    monkeypatch.setattr(dependencies, "_WORK_PER_OP", 0)
    data = shapes.encode(shapes.SHAPES[shape](8), "shuffled")
    plain = run(data, pipeline)
    assert json.loads(plain)["report"]["verified"]
    monkeypatch.setattr(forwarder, "_WIDE", 0)
    assert run(data, pipeline) == plain


@pytest.mark.parametrize(
    ("pipeline", "format"), [("partition", "json"), ("partition", "mlir"), ("runtime", "graphdef")]
)
def test_inlining_keeps_one_copy_of_a_large_constant(pipeline, format):
    body = run(shapes.encode(shapes.constant_calls(20, FLOATS)), pipeline, format)
    assert body.count(literal()) == 1


def literal():
    return shapes.constant_calls(1, FLOATS)[1]["graph"][0]["attrs"]["value"]["mlir"][9:49].encode()


def constants_in(functions):
    (cluster,) = read_mlir(run(shapes.encode(functions), format="mlir")).body.find(
        "tf_device.cluster"
    )
    return cluster.body.find("tf.Const"), cluster


def test_small_constants_stay_with_their_calls():
    assert len(constants_in(shapes.constant_calls(3, 200))[0]) == 3


def test_the_one_copy_stands_before_the_branches_that_use_it():
    main, callee = shapes.constant_calls(2, FLOATS)
    branches = {"then_branch": {"symbol": "f"}, "else_branch": {"symbol": "f"}}
    attrs = {"_tpu_replicate": "s", "is_stateless": True, **branches}
    main["graph"][1] |= {"op": "tf.If", "inputs": ["p", "x"], "attrs": attrs}
    main["args"].append({"name": "p", "type": shapes.BOOL})
    (constant,), cluster = constants_in([main, callee])
    assert constant.parent is cluster and len(constant.result.users) == 3


def test_mlir_names_a_repeated_constant_and_reads_it_back(monkeypatch):
    text = run(shapes.encode(shapes.constant_users(40, FLOATS)), format="mlir")
    assert text.count(literal()) == 1 and text.count(b"value = #cst0") >= 40
    monkeypatch.setattr(type_parser, "_MOST_EXPANSION", 0)
    assert run(text, "none", "mlir").count(literal()) == 1
    assert run(text, "none").count(literal()) == text.count(b"value = #cst0")


@pytest.mark.parametrize(("dtype", "copies"), [("f32", 1), ("i32", 5)])
def test_a_costly_constant_stays_an_input_unless_the_compiler_needs_it(dtype, copies, monkeypatch):
    monkeypatch.setattr(sink_constants, "_MOST_COPIED", 2 * LITERAL)
    data = shapes.encode(shapes.constant_users(5, FLOATS))
    if dtype == "i32":
        data = data.replace(b"1000xf32", b"1000xi32").replace(b"tf.Gather", b"tf.MyOp")
    assert run(data).count(literal()) == copies


@pytest.mark.parametrize(("pipeline", "format"), [("partition", "json"), ("runtime", "mlir")])
def test_an_answer_of_too_many_copies_is_refused(pipeline, format, monkeypatch):
    monkeypatch.setattr(growth, "MOST_REPEATED_BYTES", 10 * LITERAL)
    data = shapes.encode(shapes.constant_users(30, FLOATS))
    error = refusal(data, pipeline, format=format, topology="v3-8")
    assert error.code == "too-large" and error.nodes == ["k"] and "variable" in error.fix
    assert run(data, format="mlir").count(literal()) == 1


def test_asking_for_an_ops_placement_does_not_keep_its_constant():
    attrs = attrs_of({"value": Dense("1.2345", F32), "device": "/device:CPU:0"})
    constant = weakref.ref(attrs["value"])
    assert placement(attrs) == {"device": "/device:CPU:0"}
    del attrs
    assert constant() is None


@pytest.mark.parametrize("pipeline", ["partition", "runtime", "prepare", "simplify", "auto"])
def test_no_constant_outlives_its_request(pipeline):
    run(shapes.encode(shapes.constant_calls(2, 777)), pipeline)
    gc.collect()
    constants = [each for each in gc.get_objects() if isinstance(each, Dense)]
    assert not [each for each in constants if each.type.shape == (777,)]


def test_the_check_shares_what_it_knows_of_a_pods_handles():
    state = memory.Memory(Terms())
    roots = list(range(1000, 2000))
    state.names.update(dict.fromkeys(roots, "a variable"))
    tracemalloc.start()
    state.add_alias(-1, roots)
    state.write(-1, 1)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    # Compiled code makes a new integer for each of the two tables that it stores a root in.
    boxed = 0 if memory.__file__.endswith(".py") else 2 * 32
    assert held < (150 + boxed) * len(roots)
    state.add_alias(-2, roots[:1])
    state.write(-2, 1)
    assert [state.written_rivals(each) for each in roots[:2]] == [[-1, -2], [-1]]


def test_a_pods_handles_do_not_use_up_the_checks_allowance(monkeypatch):
    monkeypatch.setattr(memory, "_MOST_RIVALS", 0)
    assert json.loads(run(shapes.encode(shapes.pod(64, 5))))["report"]["verified"]


def test_the_check_runs_a_callee_of_many_entry_points_once():
    functions = {each.name: each for each in load(shapes.encode(shapes.entries(200))).functions}
    assert list(shared_callees(functions, SemanticsTable(Terms(), False))) == ["f"]
    assert json.loads(run(shapes.encode(shapes.entries(200))))["report"]["verified"]
