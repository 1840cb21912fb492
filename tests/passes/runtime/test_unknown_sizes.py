"""Tiles along a dimension whose size is known only when the graph runs."""

import math
import random
from pathlib import Path

import pytest

from partitioner.dialects.protos import parse_message
from partitioner.dialects.tf import constant_integers, strip_identities
from tests.support import load, run

GRAPHS = Path(__file__).with_name("graphs")
LOWER = "default-versions,assign-topology,tf-tpu-rewrite"


def program_of(module):
    compiled = module.body.find("tf._TPUCompileMlir")[0]
    return load(compiled.attrs["mlir_module"]).functions[0]


def test_a_traced_result_is_cut_to_the_shape_that_its_program_returns():
    source = (GRAPHS / "uneven_tiles_unknown_size.pb").read_bytes()
    module, _ = run(source, "runtime")
    result, shape = program_of(module).body.terminator.operands
    assert (shape.op.kind, shape.op.operands) == ("tf.Shape", [result])
    fetched = module.body.find("tf_executor.fetch")[0].operands
    assert len(fetched) == 2
    for value in fetched:
        cut = strip_identities(value).op
        whole, _, size = cut.operands
        assert (cut.kind, size.index) == ("tf.Slice", 1)
        assert size.op is whole.op.operands[1].op
    (compiled,) = module.body.find("tf._TPUCompileMlir")
    name = "tensorflow.tpu.TPUCompileMetadataProto"
    assert len(parse_message(name, compiled.attrs.data("metadata")).retvals) == 2


def identity_step(type, tiles, clusters=1):
    cores = math.prod(tiles)
    text = f'["{{devices={tiles}{",".join(map(str, range(cores)))}}}"]'
    calls = "".join(
        f"""%x{at + 1} = "tf_device.cluster_func"(%x{at}) {{func = @step, topology = "",
        _replication_info = "step", _xla_compile_device_type = "TPU", device_assignment = [],
        num_cores_per_replica = {cores}, step_marker_location = "",
        use_spmd_for_xla_partitioning = true, input_sharding_configuration = {text},
        output_sharding_configuration = {text}}} : ({type}) -> {type}\n"""
        for at in range(clusters)
    )
    return f"""func.func @run(%x0: {type}) -> {type} {{ {calls} return %x{clusters} : {type} }}
    func.func private @step(%x: {type}) -> {type} {{ return %x : {type} }}"""


def evaluate(value, given):
    """The shape of a tensor, or the numbers of a shape, where the program returns its input."""
    op = value.op
    if op is None:
        return given
    if op.kind == "tf.Const":
        return list(constant_integers(value))
    if op.kind == "tf_device.parallel_execute":
        core, is_shape = divmod(value.index, 2)
        tile = op.regions[core].find("tf.TPUExecute")[0].operands[0]
        return given if is_shape else evaluate(tile, given)
    inputs = [evaluate(each, given) for each in op.operands]
    match op.kind, inputs:
        case "tf.Shape", [shape]:
            return shape
        case "tf.Neg", [numbers]:
            return [-each for each in numbers]
        case "tf.FloorMod", [left, right]:
            return [a % b for a, b in zip(left, right, strict=True)]
        case "tf.Pack", columns:
            return [each for row in zip(*columns, strict=True) for each in row]
        case "tf.Pad", [shape, amounts]:
            assert not any(amounts[::2])
            return [a + b for a, b in zip(shape, amounts[1::2], strict=True)]
        case "tf.Split", [[axis], shape]:
            size, rest = divmod(shape[axis], len(op.results))
            assert rest == 0
            return [*shape[:axis], size, *shape[axis + 1 :]]
        case "tf.Concat", [[axis], *parts]:
            return [*parts[0][:axis], sum(each[axis] for each in parts), *parts[0][axis + 1 :]]
        case "tf.Slice", [shape, start, size]:
            assert start == [0] * len(shape)
            assert all(a <= b for a, b in zip(size, shape, strict=True))
            return size
    raise AssertionError(op.kind)


@pytest.mark.parametrize("seed", range(20))
def test_any_size_is_split_evenly_and_comes_back_as_it_was(seed):
    chance = random.Random(seed)
    shape = [chance.randint(1, 9) for _ in range(chance.randint(1, 3))]
    tiles = [chance.randint(2, 3), *[chance.randint(1, 2) for _ in shape[1:]]]
    sizes = ["?", *[chance.choice(["?", str(each)]) for each in shape[1:]]]
    type = "tensor<*xf32>" if seed % 3 == 0 else f"tensor<{'x'.join(sizes)}xf32>"
    module, _ = run(identity_step(type, tiles), LOWER, topology="v3-32")
    assert evaluate(module.functions[0].body.terminator.operands[0], shape) == shape
    (compiled,) = module.body.find("tf._TPUCompileMlir")
    assert evaluate(compiled.operands[0], shape) == shape


def test_a_program_returns_no_shape_if_its_cut_sizes_are_known():
    module, _ = run(identity_step("tensor<?x5xf32>", [1, 2]), LOWER, topology="v3-8")
    assert len(program_of(module).result_types) == 1


def test_clusters_that_share_a_function_each_get_one_shape():
    module, _ = run(identity_step("tensor<?xf32>", [2], clusters=2), LOWER, topology="v3-8")
    programs = [load(op.attrs["mlir_module"]) for op in module.body.find("tf._TPUCompileMlir")]
    assert [len(each.functions[0].result_types) for each in programs] == [2, 2]
