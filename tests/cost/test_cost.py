import gzip
import itertools
import json
import random
import re
from pathlib import Path

import pytest

from partitioner.diagnostics import GraphError
from partitioner.driver import partition
from partitioner.options import Options
from partitioner.questions import diff
from partitioner.topology.slices import slice_name, topology_of_option
from tests.support import answer, as_bytes, refusal

ROOT = Path(__file__).parents[2]
M, INT, BOOL = "tensor<8x8xf32>", "tensor<i32>", "tensor<i1>"
SQUARE = 2 * 8**3
GIB = 1 << 30


def f32(*dims):
    return f"tensor<{''.join(f'{each}x' for each in dims)}f32>"


def op(name, kind, operands, result, attrs=""):
    names, types = ", ".join(operands), ", ".join(operands.values())
    start = f"%{name} = " if name else ""
    return f'{start}"tf.{kind}"({names}) {{{attrs}}} : ({types}) -> {result}\n'


def integer(name, value):
    return op(name, "Const", {}, INT, f"value = dense<{value}> : {INT}")


def square(name, operand, type=M):
    return f'%{name} = "tf.MatMul"({operand}, {operand}) : ({type}, {type}) -> {type}\n'


def cluster(args, body, result, attrs="", rest=""):
    """The body's `%y` is returned."""
    listed = ", ".join(f"{name}: {type}" for name, type in args.items())
    return f"""func.func @main({listed}) -> {result} {{
      %out = "tf_device.cluster"() ({{
        {body} tf_device.return %y : {result}
      }}) {{_replication_info = "step"{attrs}}} : () -> {result}
      return %out : {result}
    }}
    {rest}"""


def one(kind, args, result, attrs=""):
    return cluster(args, op("y", kind, args, result, attrs), result)


def cost(source, pipeline="none", **options):
    return answer(source, pipeline, **options)["report"]["clusters"][0]["cost"]


@pytest.mark.parametrize(
    ("kind", "left", "right", "result", "attrs", "flops"),
    [
        ("MatMul", (2, 3), (3, 5), (2, 5), "", 60),
        ("MatMul", (3, 2), (3, 5), (2, 5), "transpose_a = true", 60),
        ("BatchMatMulV2", (7, 2, 3), (3, 5), (7, 2, 5), "", 420),
        ("Einsum", (3, 7, 2), (3, 5), (7, 2, 5), 'equation = "k...,kn->...n"', 420),
        ("AddV2", (4, 1), (1, 6), (4, 6), "", 24),
        ("AddN", (4,), (4,), (4,), "", 4),
    ],
)
def test_flops_of_an_op(kind, left, right, result, attrs, flops):
    assert (
        cost(one(kind, {"%a": f32(*left), "%b": f32(*right)}, f32(*result), attrs))["flops"]
        == flops
    )


def test_a_lookup_computes_nothing():
    assert cost(one("Gather", {"%a": f32(900, 8), "%i": INT}, f32(8)))["flops"] == 0


@pytest.mark.parametrize("seed", range(20))
def test_a_convolution_counts_the_taps_that_meet_data(seed):
    chance = random.Random(seed)
    size, width, stride, rate = (chance.randint(1, most) for most in (9, 5, 3, 2))
    places = -(-size // stride)
    low = max((places - 1) * stride + (width - 1) * rate + 1 - size, 0) // 2
    pairs = itertools.product(range(places), range(width))
    taps = sum(0 <= place * stride + tap * rate - low < size for place, tap in pairs)
    attrs = f'padding = "SAME", strides = [1, {stride}, 1, 1], dilations = [1, {rate}, 1, 1]'
    args = {"%x": f32(2, size, 1, 3), "%w": f32(width, 1, 3, 5)}
    assert cost(one("Conv2D", args, f32(2, places, 1, 5), attrs))["flops"] == 2 * taps * 2 * 3 * 5


def loop(start, limit, step, comparison="Less", limit_is_fed=False):
    types = f"({INT}, {M}) -> ({INT}, {M})"
    body = f"""{integer("start", start)} {integer("step", step)} {integer("limit", limit)}
      %loop:2 = "tf.WhileRegion"(%start, %x) ({{ ^bb0(%i: {INT}, %a: {M}):
        {op("go", comparison, {"%i": INT, "%n" if limit_is_fed else "%limit": INT}, BOOL)}
        "tf.Yield"(%go) : ({BOOL}) -> ()
      }}, {{ ^bb0(%j: {INT}, %b: {M}):
        {op("next", "AddV2", {"%j": INT, "%step": INT}, INT)} {square("c", "%b")}
        "tf.Yield"(%next, %c) : ({INT}, {M}) -> ()
      }}) {{is_stateless = true}} : {types}
      {op("y", "Identity", {"%loop#1": M}, M)}"""
    return cluster({"%x": M, "%n": INT}, body, M)


@pytest.mark.parametrize("pipeline", ["none", "tf-region-control-flow-to-functional"])
@pytest.mark.parametrize(
    ("start", "limit", "step", "comparison", "trips"),
    [
        (0, 10, 1, "Less", 10),
        (1, 10, 4, "Less", 3),
        (0, 10, 5, "LessEqual", 3),
        (9, 0, -2, "Greater", 5),
        (5, 2, 1, "Less", 0),
    ],
)
def test_a_loop_counts_by_its_trips(pipeline, start, limit, step, comparison, trips):
    found = cost(loop(start, limit, step, comparison), pipeline)
    assert found["flops"] == trips * (SQUARE + 2) + 1
    assert found["unknown"]["loops"] == []


@pytest.mark.parametrize("source", [loop(0, 9, 1, limit_is_fed=True), loop(0, 9, -1)])
def test_an_open_loop_counts_once_and_is_named(source):
    found = cost(source)
    assert found["flops"] // SQUARE == 1
    assert found["unknown"]["loops"] == [{"name": "loop", "most_trips": None}]


def test_each_call_counts_and_recursion_is_opaque():
    def call(name, operand):
        return op(name, "PartitionedCall", {operand: M}, M, "f = @f")

    def source(inner):
        callee = f"func.func private @f(%a: {M}) -> {M} {{ {inner} return %b : {M} }}"
        return cluster({"%x": M}, call("h", "%x") + call("y", "%h"), M, rest=callee)

    assert cost(source(square("b", "%a")))["flops"] == 2 * SQUARE
    assert cost(source(call("b", "%a")))["unknown"]["opaque_ops"] == ["tf.PartitionedCall"]


def test_dead_ops_cost_nothing():
    found = cost(cluster({"%x": M}, square("dead", "%x") + square("y", "%x"), M))
    assert (found["flops"], found["memory"]["peak"]) == (SQUARE, 2 * 256)


def test_the_peak_follows_liveness():
    chain = square("a", "%x") + square("b", "%a") + square("c", "%b")
    freed = cost(cluster({"%x": M}, chain + square("y", "%c"), M))
    kept = cost(cluster({"%x": M}, chain + op("y", "MatMul", {"%a": M, "%c": M}, M), M))
    assert (freed["memory"]["peak"], kept["memory"]["peak"]) == (3 * 256, 4 * 256)
    assert freed["memory"]["lower_bound"] == 256


def test_padding_is_that_of_the_best_layout():
    memory = cost(one("Neg", {"%x": f32(128, 8, 3)}, f32(128, 8, 3)))["memory"]
    assert (memory["largest"][0]["name"], memory["worst_padding"]) == ("x", [])
    (worst,) = cost(one("Neg", {"%x": f32(1024, 3)}, f32(1024, 3)))["memory"]["worst_padding"]
    assert (worst["bytes"], worst["padded_bytes"]) == (1024 * 3 * 4, 1024 * 8 * 4)


def test_unknown_sizes_are_said():
    found = cost(one("Neg", {"%x": f32("?", 8)}, f32("?", 8)))
    assert found["dynamic_inputs"] == [{"name": "x", "type": "tensor<?x8xf32>"}]
    assert (found["flops"], found["unknown"]["unsized_ops"]) == (8, 1)
    assert found["memory"]["lower_bound"] == 0


def test_a_sharding_divides_a_cores_work_and_memory():
    split = op("s", "XlaSharding", {"%x": M}, M, '_XlaSharding = "{devices=[2,1]0,1}"')
    body = split + op("y", "MatMul", {"%s": M, "%w": M}, M)
    found = cost(cluster({"%x": M, "%w": M}, body, M, ", num_cores_per_replica = 2"))
    assert (found["flops"], found["core_flops"]) == (SQUARE, SQUARE // 2)
    assert found["memory"]["peak"] == 128 + 256 + 128


def test_traffic_with_the_host():
    body = op("y", "InfeedDequeue", {}, M, "shape = #tf_type.shape<8x8>")
    found = cost(cluster({"%x": f32(3)}, body + op("", "OutfeedEnqueue", {"%x": f32(3)}, "()"), M))
    assert (found["bytes_to_host"], found["bytes_from_host"]) == (12, 256)


@pytest.mark.parametrize("name", ["mlp_train", "mirrored_variables"])
def test_pipelines_agree(name):
    source = gzip.decompress((ROOT / f"tests/models/{name}.mlir.gz").read_bytes())
    first, second = (cost(source, each, topology="v3-8") for each in ("partition", "runtime"))
    for field in ("variable_bytes", "bytes_to_replicas"):
        assert first[field] == second[field] > 0
    assert first["memory"]["lower_bound"] == second["memory"]["lower_bound"]


def test_the_roofline():
    big = f32(8192, 8192)
    product = cost(cluster({"%x": big}, square("y", "%x", big), big), topology="v4-8")["slice"]
    assert (product["name"], product["limited_by"]) == ("v4-2x2x1", "compute")
    assert product["min_seconds"] == pytest.approx(2 * 8192**3 / 275e12, rel=0.01)
    assert product["peak_share"] == pytest.approx(0.5 / 32, rel=0.01)
    assert cost(one("Neg", {"%x": big}, big), topology="v4-8")["slice"]["limited_by"] == "memory"
    assert cost(one("Neg", {"%x": big}, big))["slice"] is None


ROW, COLUMN, HUGE = f32(1, 1 << 17), f32(1 << 16, 1), f32(1 << 16, 1 << 17)  # 32 GiB
SIDES = {"%a": COLUMN, "%b": ROW}
OUTER = op("y", "MatMul", SIDES, HUGE)


@pytest.mark.parametrize("pipeline", ["partition", "auto", "bridge"])
@pytest.mark.parametrize("format", ["json", "mlir", "graphdef", "dot"])
def test_an_output_that_cannot_fit_is_refused(pipeline, format):
    source = as_bytes(cluster(SIDES, OUTER, HUGE, ", num_cores_per_replica = 1"))
    with pytest.raises(GraphError, match="at least 32 GiB") as caught:
        partition(source, Options(pipeline=pipeline, format=format, topology="v3-8"))
    (error,) = caught.value.diagnostics
    assert (error.code, error.nodes) == ("does-not-fit", ["y"])


def test_an_input_that_cannot_fit_is_refused():
    error = refusal(one("L2Loss", {"%x": HUGE}, f32()), "require-fit", topology="v3-8")
    assert "`x` (32 GiB)" in error.message


@pytest.mark.parametrize(
    ("source", "topology"),
    [
        (cluster(SIDES, OUTER, HUGE), "v4-8"),
        (cluster(SIDES, OUTER, HUGE, ", num_cores_per_replica = 2"), "v3-8"),
        (cluster(SIDES, OUTER, HUGE, ', _xla_compile_device_type = "CPU"'), "v3-8"),
        (
            cluster(
                SIDES, OUTER.replace("%y", "%h") + op("y", "L2Loss", {"%h": HUGE}, f32()), f32()
            ),
            "v3-8",
        ),
        (one("Identity", {"%x": HUGE}, HUGE), "v3-8"),
        (one("Rank", {"%x": HUGE}, INT), "v3-8"),
        (
            cluster({"%x": HUGE}, op("dead", "Neg", {"%x": HUGE}, HUGE) + integer("y", 1), INT),
            "v3-8",
        ),
        (one("Neg", {"%x": f32(4 * GIB)}, f32(4 * GIB)), "v3-8"),
        (one("Neg", {"%x": f32("?", 8 * GIB)}, f32("?", 8 * GIB)), "v3-8"),
    ],
    ids=["exact", "sharded", "cpu", "fusible", "passed", "shape", "dead", "aliased", "empty"],
)
def test_what_may_fit_is_not_refused(source, topology):
    assert answer(source, "require-fit", topology=topology)["diagnostics"] == []


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("v4-8", "v4-2x2x1"),
        ("v5p-32", "v5p-2x2x4"),
        ("v5litepod-8", "v5e-2x4"),
        ("V6e-8", "v6e-2x4"),
        ("v3-32", "v3-32"),
    ],
)
def test_a_slice_named_by_a_count(typed, meant):
    assert slice_name(typed) == meant
    assert topology_of_option(typed) == topology_of_option(meant)


@pytest.mark.parametrize("budget", ["max_memory_growth", "max_flops_growth"])
def test_budgets_are_in_percent(budget):
    small, large = (as_bytes(one("Neg", {"%x": f32(n)}, f32(n))) for n in (100, 110))

    def over(old, new, percent):
        return json.loads(diff(old, new, **{budget: percent}).body)["over_budget"]

    assert len(over(small, large, 9)) == 1
    assert over(small, large, 10) == over(large, small, 0) == over(small, large, -1) == []


def test_the_picture_shows_the_cost():
    source = as_bytes(cluster({"%x": M}, square("y", "%x"), M))
    assert b"cluster step 1 kFLOP, peak 512 B" in partition(source, Options(format="dot")).body


def test_the_manuals_example():
    page = (ROOT / "docs/cost.md").read_text()
    shown = json.loads(re.findall(r"```json\n(.*?)```", page, re.DOTALL)[0])
    found = cost((ROOT / "examples/step.json").read_text(), "partition", topology="v3-8")
    assert shown == {name: found[name] for name in shown}
