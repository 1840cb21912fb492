"""What the pipeline `auto` chooses. The driver's verifier would refuse a cycle among launches."""

import json
import random

import pytest

from benchmarks.placement import SHAPES, as_json, dag, targets
from partitioner.dialects import device, tf
from partitioner.driver import check
from partitioner.formats.mlir.writer import write_mlir
from tests.semantics.control_programs import ControlProgram
from tests.semantics.interpreter import Model, TooManyStates, strictest_model
from tests.semantics.programs import Program
from tests.support import anonymous_text, load, named, run

CPU, GPU, TPU = "/device:CPU:0", "/device:GPU:0", "/device:TPU:0"


def described(*entries, ignore_costs=True):
    return json.dumps({"targets": entries, "ignore_costs": ignore_costs})


def chain(*kinds, type="tensor<512x512xf32>", attrs=None):
    """Ops named n0, n1 and so on, each of which takes the one before it."""
    nodes = [
        {
            "name": f"n{at}",
            "op": f"tf.{kind}",
            "inputs": [f"n{at - 1}" if at else "x"] * (2 if kind == "MatMul" else 1),
            "types": [type],
            "attrs": attrs or {},
        }
        for at, kind in enumerate(kinds)
    ]
    main = {"name": "main", "args": [{"name": "x", "type": type}], "graph": nodes}
    return {"version": 1, "functions": [main | {"fetch": [nodes[-1]["name"]]}]}


def placed(source, description=""):
    """The device of each op of a chain, and the reason for it."""
    module, context = run(source, "auto", targets=description)
    reasons = {each.node: each.reason for each in context.decisions if each.by == "place-ops"}
    return [tf.device_of(named(module, name).parent) for name in reasons], list(reasons.values())


def sizes_on(module, name):
    launches = module.body.find(device.LAUNCH)
    return [len(each.body.ops) - 1 for each in launches if tf.device_of(each) == name]


def test_cheap_ops_do_not_cost_two_copies():
    source = chain("MatMul", "PyFunc", "Neg", "Relu", "PyFunc", "MatMul", "Neg", "MatMul")
    devices, reasons = placed(source)
    assert devices == [TPU, CPU, CPU, CPU, CPU, TPU, TPU, TPU]
    assert reasons[:3] == [
        "`tpu` runs it",
        "`tpu` has no TPU kernel",
        "with copies counted, it costs less on `cpu` than on `tpu`",
    ]
    assert placed(source, described("tpu"))[0] == [TPU, CPU, TPU, TPU, CPU, TPU, TPU, TPU]


def test_speed_and_transfer_cost_decide():
    def device_with(**fields):
        return placed(chain("MatMul"), described({"name": "tpu", **fields}, ignore_costs=False))[0]

    assert device_with() == [TPU]
    assert device_with(speed=0.5) == device_with(transfer_cost=1000) == [CPU]
    assert placed(chain("MatMul", type="tensor<4x4xf32>"))[0] == [CPU]


@pytest.mark.parametrize("ignore_costs", [False, True])
def test_a_faster_target_does_not_cut_a_cluster_for_one_cheap_op(ignore_costs):
    npu = {"name": "npu", "ops": ["pointwise"], "speed": 1000}
    description = described(npu, "gpu", ignore_costs=ignore_costs)
    assert placed(chain("MatMul", "Relu", "MatMul"), description)[0] == [GPU] * 3


def test_ops_groups_exceptions_and_dtypes():
    gpu = {"name": "gpu", "ops": ["pointwise", "tf.Mine"], "except_ops": ["Exp"], "dtypes": ["f32"]}
    devices, reasons = placed(chain("Relu", "Exp", "Mine", "MatMul"), described(gpu))
    assert devices == [GPU, CPU, GPU, CPU]
    assert reasons[1] == "`gpu` does not run `tf.Exp`"
    wide = chain("Relu", type="tensor<2xf64>")
    assert placed(wide, described(gpu)) == ([CPU], ["`gpu` does not take `f64`"])


def test_what_xla_would_change_stays_on_the_host():
    assert placed(chain("CheckNumerics", attrs={"message": ""}), described("tpu"))[0] == [CPU]
    assert placed(chain("RandomShuffle", attrs={"seed": 7}), described("tpu"))[0] == [CPU]
    assert placed(chain("RandomShuffle", attrs={"seed": 0}), described("tpu"))[0] == [TPU]


def test_a_pinned_op_outweighs_the_smallest_size():
    description = described({"name": "tpu", "min_cluster_size": 2})
    assert placed(chain("Neg", attrs={"device": TPU}), description)[0] == [TPU]
    reason = "its cluster on `tpu` would have 1 op, and the smallest allowed has 2"
    assert placed(chain("Neg"), description) == ([CPU], [reason])


def test_outlining_gives_a_function_for_each_launch():
    module, _ = run(chain("MatMul", "PyFunc", "MatMul"), "auto,tf-device-launch-outlining")
    assert [tf.device_of(op) for op in module.body.find(device.LAUNCH_FUNC)] == [TPU, CPU, TPU]
    assert len(module.functions) == 4


@pytest.mark.parametrize("shape", SHAPES)
def test_no_grouping_has_fewer_clusters(shape):
    for seed in range(20):
        nodes = dag(shape, 80, 0.2, seed)
        entries = []  # The most times that a path up to each op enters the supported ops.
        for inputs, is_supported in nodes:
            paths = [(entries[at], nodes[at].is_supported) if at >= 0 else (0, 0) for at in inputs]
            entries.append(max(n + (is_supported and not inside) for n, inside in paths))
        sizes = sizes_on(run(as_json(nodes), "auto", targets=targets(True))[0], TPU)
        assert (len(sizes), sum(sizes)) == (max(entries), sum(n.is_supported for n in nodes))


@pytest.mark.parametrize("seed", range(40))
def test_sizes_are_kept_and_every_op_is_explained(seed):
    rng = random.Random(seed)
    least = rng.randint(1, 6)
    most = least + rng.randint(0, 6)
    limits = {"min_cluster_size": least, "max_cluster_size": most}
    tpu, gpu = {"name": "tpu", "ops": ["MatMul", "Tanh"]}, {"name": "gpu", "ops": ["Zeta", "Tanh"]}
    description = described(tpu | limits, gpu | limits, ignore_costs=seed % 2 == 0)
    source = as_json(dag(rng.choice(list(SHAPES)), 80, 0.2, seed))
    module, context = run(source, "auto", targets=description)
    assert all(least <= size <= most for size in sizes_on(module, TPU) + sizes_on(module, GPU))
    assert sorted(each.node for each in context.decisions) == sorted(f"n{n}" for n in range(80))
    assert check(source, write_mlir(module).encode()).outcome == "same"


def test_a_graph_with_tpu_tags_gets_the_answer_of_partition():
    sources = [Program(seed, "regions").json for seed in range(10)]
    sources = [each for each in sources if load(each).body.find(device.CLUSTER)]
    assert len(sources) > 5
    for source in sources:
        assert anonymous_text(run(source, "auto")[0]) == anonymous_text(run(source, "partition")[0])


def effects_program(seed):
    """Reads, writes and prints over variables on several devices, some through a second handle."""
    rng, type = random.Random(seed), "tensor<2xf32>"
    handle = f"tensor<!tf_type.resource<{type}>>"
    values, lines = ["%x"], []
    homes = {name: rng.choice(["", GPU, TPU]) for name in "abc"}
    for at, name in enumerate("abca"):
        attrs = f'shared_name = "{name}", device = "{homes[name]}"'
        lines.append(f'%v{at} = "tf.VarHandleOp"() {{{attrs}}} : () -> {handle}')
    for at in range(25):
        variable, left, right = f"%v{rng.randrange(4)}", rng.choice(values), rng.choice(values)
        step = rng.choice(["read", "write", "AddV2", "Mul", "Sub", "log"])
        if step == "write":
            lines.append(f'"tf.AssignVariableOp"({variable}, {left}) : ({handle}, {type}) -> ()')
        elif step == "log":
            lines.append(f'"tf.OutfeedEnqueue"({left}) : ({type}) -> ()')
        else:
            pin = rng.choice(["", "", "", CPU, "/gpu:1"])
            call = f'"tf.{step}"({left}, {right}) {{device = "{pin}"}} : ({type}, {type})'
            call = f'"tf.ReadVariableOp"({variable}) : ({handle})' if step == "read" else call
            lines.append(f"%n{at} = {call} -> {type}")
            values.append(f"%n{at}")
    lines.append(f"return {', '.join(values)} : {', '.join([type] * len(values))}")
    head = f"func.func @main(%x: {type}) -> ({', '.join([type] * len(values))}) {{"
    return "\n".join([head, *lines, "}"]), homes


@pytest.mark.parametrize("seed", range(60))
def test_effects_keep_their_order_and_variables_their_device(seed):
    source, homes = effects_program(seed)
    gpu = {"name": "gpu", "ops": ["Mul", "tf.OutfeedEnqueue"], "max_cluster_size": 3}
    tpu = {"name": "tpu", "except_ops": ["Mul"], "transfer_latency": 0, "transfer_cost": 0.1}
    module, _ = run(source, "auto", targets=described(tpu, gpu, ignore_costs=seed % 2 == 0))
    assert strictest_model(load(source), module) == (Model.IN_ORDER, None)
    for op in module.body.find(tf.READ, tf.ASSIGN):
        maker = op.operands[0].op
        if maker.kind == device.LAUNCH:
            maker = maker.body.terminator.operands[op.operands[0].index].op
        assert tf.device_of(op.parent) == (homes[maker.attrs["shared_name"]] or CPU)


def test_a_handle_that_may_be_its_namesake_on_a_device_gets_no_launch():
    source = f"""
    !v = tensor<!tf_type.resource<tensor<f32>>>
    func.func @main() -> (tensor<f32>, tensor<f32>) {{
      %a = "tf.VarHandleOp"() {{shared_name = "v", device = "{GPU}"}} : () -> !v
      %b = "tf.VarHandleOp"() {{shared_name = "v"}} : () -> !v
      %x = "tf.ReadVariableOp"(%a) : (!v) -> tensor<f32>
      %y = "tf.ReadVariableOp"(%b) : (!v) -> tensor<f32>
      return %x, %y : tensor<f32>, tensor<f32>
    }}"""
    module, _ = run(source, "auto", targets="gpu,cpu")
    placed = [device.placement_of(op) for op in module.body.find(tf.VAR_HANDLE, tf.READ)]
    assert sorted(placed) == ["", "", GPU, GPU]


def test_branches_loops_and_calls_keep_their_meaning():
    compared = 0
    for seed in range(60):
        module = load(ControlProgram(seed, "body").json)
        for op in module.body.walk():
            op.attrs = op.attrs.without(tf.CLUSTER_TAG).without(tf.LEGACY_CLUSTER_TAG)
        markers = module.body.find(tf.METADATA, tf.REPLICATED_INPUT, tf.REPLICATED_OUTPUT)
        for op in markers:
            for result in op.results:
                result.replace_with(op.operands[0])
            op.erase()
        source = write_mlir(module)
        pipeline = "tf-functional-control-flow-to-regions," * (seed % 2) + "place-ops"
        after, _ = run(source, pipeline, targets=described({"name": "tpu", "max_cluster_size": 2}))
        try:
            assert strictest_model(load(source), after) == (Model.IN_ORDER, None), seed
        except TooManyStates:
            continue
        compared += bool(after.body.find(device.LAUNCH))
    assert compared > 40
