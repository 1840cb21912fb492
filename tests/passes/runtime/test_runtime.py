"""The `runtime` pipeline as a whole, and what a case file cannot show of the TPU rewrite."""

import itertools
import math
import random
import re
from pathlib import Path

import pytest

from partitioner.dialects.protos import parse_message
from partitioner.dialects.tf import constant_integers
from tests.support import load, refusal, run

ROOT = Path(__file__).parents[3]
LOCAL = "/job:localhost/replica:0/task:0/device:"


def graph_step(replicas):
    """A graph as a person would type it, with no devices and no versions."""
    type, tag = "tensor<?x4xf32>", {"_tpu_replicate": "step"}
    inputs = [f"x{each}" for each in range(replicas)]
    graph = [
        {"name": "m", "op": "tf.TPUReplicateMetadata", "attrs": {**tag, "num_replicas": replicas}},
        {"name": "x", "op": "tf.TPUReplicatedInput", "inputs": inputs, "types": [type]},
        {"name": "y", "op": "tf.Relu", "inputs": ["x"], "types": [type], "attrs": tag},
        {"name": "z", "op": "tf.TPUReplicatedOutput", "inputs": ["y"], "types": [type] * replicas},
    ]
    args = [{"name": name, "type": type} for name in inputs]
    fetch = [f"z:{each}" for each in range(replicas)]
    function = {"name": "main", "args": args, "graph": graph, "fetch": fetch}
    return {"version": 1, "functions": [function]}


def devices_of(module, kind):
    return [op.attrs["device"] for op in module.body.find(kind)]


def test_a_dynamic_batch_is_compiled_once_and_its_replicas_run_in_parallel():
    module, _ = run(graph_step(2), "runtime", devices="TPU:0, TPU:1")
    assert devices_of(module, "tf._TPUCompileMlir") == [f"{LOCAL}CPU:0"]
    assert devices_of(module, "tf.TPUExecute") == [f"{LOCAL}TPU:0", f"{LOCAL}TPU:1"]
    first, second = module.body.find("tf.TPUExecute")
    assert first not in second.controls
    assert not any(op.kind.startswith("tf_device.") for op in module.walk())


def test_the_compile_op_carries_the_program_and_its_metadata():
    module, _ = run(graph_step(2), "runtime", topology="v3-8")
    (compiled,) = module.body.find("tf._TPUCompileMlir")
    (program,) = load(compiled.attrs["mlir_module"]).functions
    assert (program.name, program.body.ops[0].kind) == ("main", "tf.Relu")
    name = "tensorflow.tpu.TPUCompileMetadataProto"
    metadata = parse_message(name, compiled.attrs.data("metadata"))
    assert [dim.size for dim in metadata.args[0].shape.dim] == [-1, 4]
    assert list(metadata.device_assignment.computation_devices[0].replica_device_ids) == [0, 1]
    assert metadata.mlir_fingerprint


def test_a_pod_gets_a_device_for_each_of_1024_replicas():
    module, _ = run(graph_step(1024), "runtime", topology="v3-1024")
    devices = devices_of(module, "tf.TPUExecute")
    assert len(set(devices)) == len(devices) == 1024
    assert "/job:worker/replica:0/task:127/device:TPU:7" in devices
    assert len(module.body.find("tf._TPUCompileMlir")) == 1


def test_without_devices_the_error_says_what_to_pass():
    diagnostic = refusal(graph_step(2), "runtime")
    assert diagnostic.code == "no-tpu-devices"
    assert "`topology`" in diagnostic.fix and "`devices`" in diagnostic.fix


@pytest.mark.parametrize(
    ("devices", "code"),
    [
        ("TPU:0,nonsense", "bad-option"),
        ("CPU:0", "bad-option"),
        ("TPU:0", "too-few-cores"),
        ("TPU:0,TPU:1,TPU:2", "missing-topology"),
    ],
)
def test_devices_that_do_not_fit_are_refused(devices, code):
    assert refusal(graph_step(2), "runtime", devices=devices).code == code


def test_the_commands_of_the_docs_work():
    page = (ROOT / "docs/runtime.md").read_text()
    commands = re.findall(r"tpu-partitioner run (\S+) --pipeline runtime --(\w+) (\S+)", page)
    assert commands
    for path, option, value in commands:
        module, _ = run((ROOT / path).read_text(), "runtime", **{option: value})
        assert len(module.body.find("tf.TPUExecute")) == 2


def elements(value, given):
    """A tensor as {index: element}, where each core's program returns its input."""
    op = value.op
    if op is None:
        return given
    if op.kind == "tf_device.parallel_execute":
        return elements(op.regions[value.index].find("tf.TPUExecute")[0].operands[0], given)
    indices = list(itertools.product(*map(range, value.type.shape)))
    if op.kind in ("tf.Pad", "tf.Slice"):
        source = elements(op.operands[0], given)
        return {at: source.get(at) for at in indices}
    (axis,) = constant_integers(op.operands[0])
    parts = [elements(each, given) for each in op.operands[1:]]

    def element(at):
        if op.kind == "tf.Split":
            part, place = 0, at[axis] + value.index * value.type.shape[axis]
        else:
            part, place = divmod(at[axis], op.operands[1].type.shape[axis])
        return parts[part][(*at[:axis], place, *at[axis + 1 :])]

    return {at: element(at) for at in indices}


@pytest.mark.parametrize("seed", range(30))
def test_joining_undoes_splitting(seed):
    chance = random.Random(seed)
    shape = [chance.randint(1, 5) for _ in range(chance.randint(1, 3))]
    tiles = [chance.randint(1, 2) for _ in shape] + [chance.randint(1, 2)]
    tiles[0] = 2 if math.prod(tiles) < 8 else 1
    cores = math.prod(tiles)
    order = ",".join(map(str, chance.sample(range(cores), cores)))
    text = f'["{{devices={tiles}{order} last_tile_dim_replicate}}"]'
    type = f"tensor<{'x'.join(map(str, shape))}xf32>"
    source = f"""func.func @run(%x: {type}) -> {type} {{
      %y = "tf_device.cluster_func"(%x) {{func = @step, _replication_info = "step",
        _xla_compile_device_type = "TPU", num_cores_per_replica = {cores}, topology = "",
        device_assignment = [], step_marker_location = "", use_spmd_for_xla_partitioning = true,
        input_sharding_configuration = {text}, output_sharding_configuration = {text}
      }} : ({type}) -> {type}
      return %y : {type}
    }}
    func.func private @step(%x: {type}) -> {type} {{ return %x : {type} }}"""
    module, _ = run(source, "default-versions,assign-topology,tf-tpu-rewrite", topology="v3-32")
    given = {at: at for at in itertools.product(*map(range, shape))}
    assert elements(module.functions[0].body.terminator.operands[0], given) == given


def test_the_shape_of_a_packed_variable_is_taken_on_a_core_that_has_a_component():
    source = """
    !t = tensor<?xf32>
    !v = tensor<!tf_type.resource<!t>>
    func.func @main(%v: !v {tf._composite_device = "/device:COMPOSITE:0"}) -> (!t, !t) {
      "tf.TPUReplicateMetadata"() {_tpu_replicate = "c", num_replicas = 2} : () -> ()
      %p = "tf.TPUReplicatedInput"(%v) {is_packed = true, is_mirrored_variable = true} : (!v) -> !v
      %x = "tf.ReadVariableOp"(%p) {_tpu_replicate = "c"} : (!v) -> !t
      %y = "tf.Neg"(%x) {_tpu_replicate = "c"} : (!t) -> !t
      %o:2 = "tf.TPUReplicatedOutput"(%y) : (!t) -> (!t, !t)
      return %o#0, %o#1 : !t, !t
    }"""
    module, _ = run(source, "runtime", devices="TPU:0, TPU:1")
    assert devices_of(module, "tf.VariableShape") == [f"{LOCAL}TPU:0"]
    assert len(module.body.find("tf._TPUCompileMlir")) == 1
