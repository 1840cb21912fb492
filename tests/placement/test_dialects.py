"""`auto` on the ops of TensorFlow Lite and HLO."""

import json
import random

import pytest

from partitioner.ops.costs import Sizes
from partitioner.passes.placement.place_ops import PlaceOps
from partitioner.placement.costs import work_of
from tests.support import answer, kinds, load, named, refusal, run

T = "tensor<32x32xf32>"
STATE = f'%s = "tfl.pseudo_const"() <{{value = dense<0.0> : {T}}}> : () -> {T}'


def program(*lines, result="y"):
    body = "\n".join(lines)
    return f"func.func @main(%x: {T}) -> {T} {{\n{body}\nreturn %{result} : {T}\n}}"


def op(name, kind, *inputs):
    types = ", ".join([T] * len(inputs))
    return f'%{name} = "{kind}"({", ".join(f"%{v}" for v in inputs)}) : ({types}) -> {T}'


def lstm(name, x, state):
    return op(name, "tfl.unidirectional_sequence_lstm", *[x] * 18, state, state)


def targets(*ops, ignore_costs=True, **fields):
    npu = {"name": "npu", "ops": ops, "speed": 100, **fields}
    return json.dumps({"targets": [npu], "ignore_costs": ignore_costs})


def placed(text, description):
    assert answer(text, "auto", targets=description)["diagnostics"] == []
    return run(text, "auto", targets=description)[0]


def device_of(module, name):
    return named(module, name).parent.attrs.string("device")


def test_each_region_of_a_device_becomes_a_function():
    text = program(
        '%none = "tfl.no_value"() <{value}> : () -> none',
        f'%a = "tfl.fully_connected"(%x, %x, %none) : ({T}, {T}, none) -> {T}',
        op("b", "tfl.relu", "a"),
        op("c", "tfl.softmax", "b"),
        op("y", "tfl.add", "c", "a"),
    )
    description = targets("matmul", "pointwise", dtypes=["float32"])
    module, _ = run(text, "auto,tf-device-launch-outlining", targets=description)
    main, *regions = module.functions
    assert kinds(main.body) == ["tf_device.launch_func"] * 3
    assert [kinds(each.body) for each in regions] == [
        ["tfl.no_value", "tfl.fully_connected", "tfl.relu"],
        ["tfl.softmax"],
        ["tfl.add"],
    ]


def test_an_lstm_takes_its_own_state_along():
    module = placed(program(STATE, lstm("y", "x", "s")), targets("recurrent", max_cluster_size=1))
    assert named(module, "s").block is named(module, "y").block
    assert device_of(module, "y") == "/device:NPU:0"


def test_the_users_of_a_shared_state_keep_their_order_outside_launches():
    text = program(
        STATE,
        op("a", "tfl.softmax", "x"),
        lstm("b", "a", "s"),
        op("c", "tfl.relu", "s"),
        op("y", "tfl.add", "b", "c"),
    )
    module = placed(text, targets("recurrent", "pointwise"))
    state, writer, reader = (named(module, each) for each in "sbc")
    assert state.block is writer.block is reader.block is module.functions[0].body
    assert writer.is_before(reader)


def test_an_unused_lstm_still_updates_its_state():
    module, _ = run(program(STATE, lstm("a", "x", "s"), result="s"), "simplify")
    assert "tfl.unidirectional_sequence_lstm" in kinds(module.functions[0].body)


def test_custom_tf_is_placed_whole_and_keeps_what_it_holds():
    scalar = '"tf.Const"() {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>'
    text = program(
        f"%outer = {scalar}",
        f'%a = "tf.Mul"(%x, %outer) : ({T}, tensor<f32>) -> {T}',
        f'%y = "tfl.custom_tf"(%a) ({{\n^bb0(%in: {T}):\n%inner = {scalar}',
        f'%b = "tf.Mul"(%in, %inner) : ({T}, tensor<f32>) -> {T}',
        f'"tfl.yield"(%b) : ({T}) -> ()\n}}) : ({T}) -> {T}',
    )
    for module in (placed(text, targets("pointwise")), run(text, "simplify")[0]):
        assert kinds(named(module, "y").body) == ["tf.Const", "tf.Mul"]
    assert device_of(placed(text, targets("pointwise")), "y") == "/device:CPU:0"


@pytest.mark.parametrize("seed", range(12))
def test_statistics_stay_with_their_operand(seed):
    draw, names, lines = random.Random(seed), ["x"], []
    for index in range(20):
        kind = draw.choice(["tfl.relu", "tfl.softmax", "quantfork.stats"])
        lines.append(op(f"n{index}", kind, draw.choice(names[-3:])))
        names.append(f"n{index}")
    sizes = {"min_cluster_size": draw.randint(1, 2), "max_cluster_size": draw.randint(2, 4)}
    description = targets("pointwise", ignore_costs=seed % 2 == 0, transfer_latency=0, **sizes)
    module = placed(program(*lines, result=names[-1]), description)
    for stats in module.body.find("quantfork.stats"):
        maker = stats.operands[0].op
        assert stats.block is stats.operands[0].block
        assert maker is None or maker.kind != "tf_device.launch"


def test_the_tpu_runs_hlo_but_no_custom_call():
    text = program(op("a", "stablehlo.dot", "x", "x"), op("y", "mhlo.custom_call", "a"))
    module = placed(text, '{"targets": ["tpu"], "ignore_costs": true}')
    assert [device_of(module, each) for each in "ay"] == ["/device:TPU:0", "/device:CPU:0"]


@pytest.mark.parametrize("pipeline", ["prepare", "simplify", "bridge"])
@pytest.mark.parametrize("kind", ["tfl.relu", "stablehlo.tanh", "mhlo.reshape"])
def test_no_pass_changes_the_types_around_such_an_op(pipeline, kind):
    loose = "tensor<?x?xf32>"
    text = program(
        f'%a = "tf.StopGradient"(%x) : ({T}) -> {loose}',
        f'%b = "tf.Identity"(%a) : ({loose}) -> {loose}',
        f'%c = "{kind}"(%b) : ({loose}) -> {loose}',
        f'%y = "tf.Neg"(%c) : ({loose}) -> {T}',
    )
    kept = named(run(text, pipeline)[0], "c")
    assert [kept.operands[0].type.text, kept.result.type.text] == [loose, loose]


@pytest.mark.parametrize(
    ("kind", "attrs", "weights", "products"),
    [
        ("tfl.conv_2d", "", "4x3x3x2", 18),
        ("tfl.depthwise_conv_2d", "", "1x3x3x4", 9),
        ("tfl.fully_connected", "", "4x7", 7),
        ("tfl.batch_matmul", "adj_y = true", "4x7", 7),
        (
            "mhlo.dot_general",
            "dot_dimension_numbers = #mhlo.dot<lhs_contracting_dimensions = [1, 3]>",
            "5x2",
            10,
        ),
        (
            "stablehlo.convolution",
            "dimension_numbers = #stablehlo.conv<[b, 0, 1, f]x[o, 0, 1, i]->[b, 0, 1, f]>",
            "4x3x3x2",
            18,
        ),
    ],
)
def test_the_cost_counts_the_products_of_each_result(kind, attrs, weights, products):
    x, w = "tensor<1x5x5x2xf32>", f"tensor<{weights}xf32>"
    line = f'%y = "{kind}"(%x, %w) <{{{attrs}}}> : ({x}, {w}) -> tensor<100xf32>'
    module = load(f"func.func @f(%x: {x}, %w: {w}) {{\n{line}\nreturn\n}}")
    assert work_of(named(module, "y"), Sizes()) == 2 * 100 * products


def faulty_placement(monkeypatch, text, fault):
    monkeypatch.setattr(PlaceOps, "run", lambda _, module, context: fault(module))
    return refusal(text, "place-ops").code


def test_the_check_sees_a_read_that_passes_the_update_of_a_state(monkeypatch):
    text = program(STATE, lstm("a", "x", "s"), op("y", "tfl.relu", "s"))
    code = faulty_placement(monkeypatch, text, lambda m: named(m, "y").move_before(named(m, "a")))
    assert code == "check-failed"


def test_the_check_sees_into_a_region(monkeypatch):
    text = program(
        f'%y = "stablehlo.map"(%x, %x) ({{\n^bb0(%p: {T}, %q: {T}):',
        op("d", "stablehlo.subtract", "p", "q"),
        f'"stablehlo.return"(%d) : ({T}) -> ()\n}}) : ({T}, {T}) -> {T}',
    )

    def swap(module):
        named(module, "d").set_operands(named(module, "d").operands[::-1])

    assert faulty_placement(monkeypatch, text, swap) == "check-failed"


def test_an_op_with_an_empty_region_is_returned_unverified():
    response = answer(program(f'%y = "stablehlo.reduce"(%x) ({{}}) : ({T}) -> {T}'), "auto")
    assert [each["code"] for each in response["diagnostics"]] == ["not-verified"]
