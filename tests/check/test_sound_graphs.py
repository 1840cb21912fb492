"""Sound graphs whose answers the check must verify, and what it says when it cannot."""

import random

import pytest

from partitioner.check import coverage
from partitioner.diagnostics import InternalError
from partitioner.dialects import tf
from partitioner.driver import MEDIA_TYPES, check, partition
from partitioner.options import Options
from tests.check.test_watcher import break_pass
from tests.support import answer, as_bytes, refusal, run

F32, REF = "tensor<f32>", "tensor<!tf_type.f32ref>"
VAR = "tensor<!tf_type.resource<tensor<f32>>>"
IN_CLUSTER = {"_tpu_replicate": "step"}


def node(name, kind, inputs=(), types=(), **attrs):
    return {"name": name, "op": f"tf.{kind}", "inputs": [*inputs], "types": types, "attrs": attrs}


def function(name, args, nodes, fetch):
    args = [{"name": name, "type": type} for name, type in args.items()]
    return {"name": name, "args": args, "graph": nodes, "fetch": fetch}


def graph(nodes, fetch, *others):
    main = function("main", {"x": F32, "v": VAR, "w": VAR}, nodes, fetch)
    return {"version": 1, "functions": [main, *others]}


def metadata(**attrs):
    return node("meta", "TPUReplicateMetadata", num_replicas=2, **IN_CLUSTER, **attrs)


WAITERS = {
    "constant": node("waits", "Const", ["^assert"], [F32], value=1.0, **IN_CLUSTER),
    "marker": node("waits", "TPUReplicatedInput", ["x", "x", "^assert"], [F32]),
}


@pytest.mark.parametrize("waiter", WAITERS)
def test_an_assertion_may_be_listed_before_the_iterators(waiter):
    nodes = [
        metadata(),
        node("ok", "Equal", ["x", "x"], ["tensor<i1>"], **IN_CLUSTER),
        node("assert", "Assert", ["ok", "x"], **IN_CLUSTER),
        WAITERS[waiter],
        node("first", "IteratorGetNext", ["v"], [F32]),
        node("second", "IteratorGetNext", ["w"], [F32]),
        node("batch", "TPUReplicatedInput", ["first", "second"], [F32]),
        node("sum", "AddV2", ["batch", "waits"], [F32], **IN_CLUSTER),
        node("out", "TPUReplicatedOutput", ["sum"], [F32, F32]),
    ]
    assert answer(graph(nodes, ["out:0", "out:1"]))["report"]["verified"]


def test_an_edge_into_a_marker_orders_its_users(monkeypatch):
    nodes = [
        metadata(),
        node("write", "AssignVariableOp", ["v", "x"], **IN_CLUSTER),
        node("handle", "TPUReplicatedInput", ["v", "w", "^write"], [VAR]),
        node("read", "ReadVariableOp", ["handle"], [F32], **IN_CLUSTER),
        node("out", "TPUReplicatedOutput", ["read"], [F32, F32]),
    ]
    source = graph(nodes, ["out:0", "out:1"])
    assert answer(source, "formation")["report"]["verified"]

    def swap(module):
        (write,) = module.body.find("tf.AssignVariableOp")
        write.block.extend([write], write.block.terminator)

    break_pass(monkeypatch, coverage.FORMATION, swap)
    with pytest.raises(InternalError, match="result 0"):
        answer(source, "formation")


@pytest.mark.parametrize("pipeline", ["formation", "partition"])
@pytest.mark.parametrize("seed", range(25))
def test_reference_variables_on_any_devices(seed, pipeline):
    pick = random.Random(seed).choice
    devices = ["", "/device:CPU:0", "/device:GPU:0"]
    nodes = [node("r", "VariableV2", [], [REF], device=pick(devices))]
    references, values = ["r"], ["x"]
    for index in range(6):
        name, kind = f"n{index}", pick(["Assign", "AssignAdd", "AddV2"])
        inputs = [pick(references), pick(values), f"^{nodes[-1]['name']}"]
        is_read = kind == "AddV2"
        nodes.append(node(name, kind, inputs, [F32 if is_read else REF], device=pick(devices)))
        (values if is_read else references).append(name)
    assert answer(graph(nodes, values + references[-1:]), pipeline)["report"]["verified"]


def test_a_reference_that_leaves_a_launch_is_read_where_it_is_used():
    def program(*steps):
        text = """func.func @main(%x: F32) -> F32 {
          %r = "tf_device.launch"() ({
            %v = "tf.VariableV2"() : () -> REF
            tf_device.return %v : REF
          }) {device = "/cpu:0"} : () -> REF
          STEPS
          return %read : F32
        }""".replace("STEPS", "\n".join(steps))
        return text.replace("F32", F32).replace("REF", REF).encode()

    write = '%set = "tf.Assign"(%r, %x) : (REF, F32) -> REF'
    read = '%read = "tf.Neg"(%r) : (REF) -> F32'
    assert check(program(write, read), program(read, write)).outcome == "differs"


def shift_register(length, last="Relu"):
    """All values start alike, and each takes its neighbour's."""
    args = {f"t{index}": F32 for index in range(length)}
    kinds = ["Tanh", *["Relu"] * (length - 2), last]
    steps = [node(f"u{i}", kind, [f"t{max(i - 1, 0)}"], [F32]) for i, kind in enumerate(kinds)]
    body = function("body", args, steps, [each["name"] for each in steps])
    cond = function("cond", args, [node("go", "IsFinite", ["t0"], ["tensor<i1>"])], ["go"])
    callees = {"cond": {"symbol": "cond"}, "body": {"symbol": "body"}, "is_stateless": True}
    nodes = [
        metadata(),
        node("loop", "While", ["x"] * length, [F32] * length, **callees, **IN_CLUSTER),
        node("out", "TPUReplicatedOutput", [f"loop:{length - 1}"], [F32, F32]),
    ]
    return graph(nodes, ["out:0", "out:1"], cond, body)


@pytest.mark.parametrize("length", [63, 64, 65, 70, 400])
def test_a_long_chain_of_loop_values_is_verified(length):
    assert answer(shift_register(length))["report"]["verified"]


def test_a_change_at_the_end_of_a_long_chain_is_not_taken_for_the_same():
    before, after = (as_bytes(shift_register(70, last)) for last in ("Relu", "Neg"))
    assert check(before, after).outcome != "same"


UNMODELLED = """
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %y = "tf.PartitionedCall"(%x) {f = @again} : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
func.func private @again(%x: tensor<f32>) -> tensor<f32> {
  %y = "tf.PartitionedCall"(%x) {f = @again} : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}"""


@pytest.mark.parametrize("format", MEDIA_TYPES)
def test_giving_up_is_a_warning_in_every_format(format):
    (warning,) = partition(UNMODELLED.encode(), Options(format=format)).warnings
    assert (warning.code, warning.severity) == ("not-verified", "warning")
    assert "recursive" in warning.message
    assert refusal(UNMODELLED, format=format, warnings_as_errors=True).code == "not-verified"


@pytest.mark.parametrize("options", [{"check": False}, {"pipeline": "none"}])
def test_a_check_that_was_not_asked_for_is_no_warning(options):
    assert not answer(UNMODELLED, warnings_as_errors=True, **options)["diagnostics"]


def test_decomposition_alone_is_verified_on_the_shape_of_a_typed_variable():
    source = """
    !v = tensor<!tf_type.resource<tensor<2x3xf32>>>
    func.func @main(%v: !v) -> tensor<?xi64> {
      %r = "tf_device.cluster"() ({
        %s = "tf.VariableShape"(%v) : (!v) -> tensor<?xi64>
        tf_device.return %s : tensor<?xi64>
      }) : () -> tensor<?xi64>
      return %r : tensor<?xi64>
    }"""
    assert answer(source, "tf-device-decompose-resource-ops-in-cluster")["report"]["verified"]


@pytest.mark.parametrize("pipeline", ["partition", "bridge"])
def test_the_shape_of_a_resized_variable_is_that_of_its_new_value(pipeline):
    source = """
    !v = tensor<!tf_type.resource<tensor<2xf32>>>
    func.func @main(%v: !v, %x: tensor<3xf32>) -> tensor<1xi32> {
      "tf.TPUReplicateMetadata"() {_tpu_replicate = "c", num_replicas = 1 : i64} : () -> ()
      "tf.AssignVariableOp"(%v, %x) {_tpu_replicate = "c"} : (!v, tensor<3xf32>) -> ()
      %s = "tf.VariableShape"(%v) {_tpu_replicate = "c"} : (!v) -> tensor<1xi32>
      return %s : tensor<1xi32>
    }"""
    module, _ = run(source, pipeline)
    sizes = [op.operands[0].type.shape for op in module.body.find("tf.Shape")]
    sizes += [tuple(tf.constant_integers(op.result)) for op in module.body.find("tf.Const")]
    assert sizes == [(3,)]


def test_the_shape_of_a_variable_that_a_branch_resizes_is_not_folded():
    source = """
    !v = tensor<!tf_type.resource<tensor<2xf32>>>
    func.func @main(%v: !v, %x: tensor<3xf32>, %p: tensor<i1>) -> tensor<1xi32> {
      "tf.TPUReplicateMetadata"() {_tpu_replicate = "c", num_replicas = 1 : i64} : () -> ()
      "tf.IfRegion"(%p) ({
        "tf.AssignVariableOp"(%v, %x) : (!v, tensor<3xf32>) -> ()
        "tf.Yield"() : () -> ()
      }, { "tf.Yield"() : () -> () })
          {_tpu_replicate = "c", is_stateless = false} : (tensor<i1>) -> ()
      %s = "tf.VariableShape"(%v) {_tpu_replicate = "c"} : (!v) -> tensor<1xi32>
      return %s : tensor<1xi32>
    }"""
    module, _ = run(source, "bridge")
    assert [op.operands[0].type.text for op in module.body.find("tf.Shape")] == ["tensor<?xf32>"]
