"""Seeded steps to lower, and an interpreter of the flat graphs that they become."""

import random

import numpy as np

from partitioner.dialects.protos import parse_message
from partitioner.formats.mlir.reader import read_mlir
from partitioner.ir.literals import integers_of

T, VAR = "tensor<3xf32>", "tensor<!tf_type.resource<tensor<3xf32>>>"
HOST = "/job:localhost/replica:0/task:0/device:"
DEVICES = ", ".join(f"TPU:{each}" for each in range(4))
TILED = '"{devices=[2]0,1}"'


def step(seed):
    """Two replicas with two variables each and one that they share. Odd seeds have two cores."""
    chance, is_tiled = random.Random(seed), seed % 2
    lines, values = [], ["%x", "%a", "%b", "%s"]
    for name in ("%r1", "%r2"):
        lines.append(f'{name} = "tf.RandomUniform"(%one) : (tensor<1xi32>) -> tensor<1xf32>')
    lines.append('%r = "tf.Sub"(%r1, %r2) : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>')
    for index in range(4):
        kind, other = chance.choice(["AddV2", "Sub", "Mul"]), chance.choice(values)
        lines.append(f'%v{index} = "tf.{kind}"({values[index]}, {other}) : ({T}, {T}) -> {T}')
        values.append(f"%v{index}")
    lines.append(f'%y = "tf.AddV2"(%v0, %r) : ({T}, tensor<1xf32>) -> {T}')
    sharding, devices = (TILED if is_tiled else '""'), 2 + 2 * is_tiled
    topology = "\\0A\\04\\02\\01\\01\\02\\10\\01\\18\\04\\22\\10" + "".join(
        f"\\0{x}\\00\\00\\0{core}" for x in (0, 1) for core in (0, 1)
    )
    cores = chance.sample([f"{x}, 0, 0, {core}" for x in (0, 1) for core in (0, 1)], devices)
    listed = ["CPU:0", "TPU_SYSTEM:0", *DEVICES.split(", ")]
    four, shardings = ", ".join([T] * 4), ", ".join([sharding] * 4)
    body = "\n".join(lines)
    return f"""
    module attributes {{tf.devices = [{", ".join(f'"{HOST}{each}"' for each in listed)}]}} {{
    func.func @main(%x0: {T}, %x1: {T}, %a0: {VAR}, %a1: {VAR}, %b0: {VAR}, %b1: {VAR}, %s: {VAR})
        -> ({T}, {T}, {T}) {{
      "tf.AssignVariableOp"(%a0, %x1) : ({VAR}, {T}) -> ()
      %shared = "tf.ReadVariableOp"(%s) : ({VAR}) -> {T}
      %out:4 = tf_device.replicate([%x0, %x1] as %x: {T}, [%a0, %a1] as %a: {VAR},
          [%b0, %b1] as %b: {VAR}) {{n = 2 : i32}} {{
        "tf_device.launch"() ({{
          %mode = "tf.Const"() {{value = dense<"train"> : tensor<!tf_type.string>}}
            : () -> tensor<!tf_type.string>
          "tf.EnqueueTPUEmbeddingBatch"(%mode, %mode)
            : (tensor<!tf_type.string>, tensor<!tf_type.string>) -> ()
          "tf.OutfeedEnqueue"(%x) : ({T}) -> ()
          tf_device.return
        }}) {{device = "TPU_REPLICATED_HOST_0"}} : () -> ()
        %ra = "tf.ReadVariableOp"(%a) : ({VAR}) -> {T}
        %rb = "tf.ReadVariableOp"(%b) : ({VAR}) -> {T}
        %c:4 = "tf_device.cluster_func"(%x, %ra, %rb, %shared) {{func = @program,
          _replication_info = "step", _xla_compile_device_type = "TPU", topology = "{topology}",
          device_assignment = [{", ".join(cores)}], num_cores_per_replica = {1 + is_tiled} : i64,
          step_marker_location = "", use_spmd_for_xla_partitioning = true,
          input_sharding_configuration = [{shardings}],
          output_sharding_configuration = [{shardings}]}} : ({four}) -> ({four})
        "tf.AssignVariableOp"(%a, %c#1) : ({VAR}, {T}) -> ()
        "tf.AssignVariableOp"(%b, %c#2) : ({VAR}, {T}) -> ()
        tf_device.return %c#0, %c#3 : {T}, {T}
      }}
      "tf.AssignVariableOp"(%s, %out#2) : ({VAR}, {T}) -> ()
      %last = "tf.ReadVariableOp"(%b1) : ({VAR}) -> {T}
      return %out#0, %out#1, %last : {T}, {T}, {T}
    }}
    func.func private @program(%x: {T}, %a: {T}, %b: {T}, %s: {T}) -> ({four}) {{
      %one = "tf.Const"() {{value = dense<1> : tensor<1xi32>}} : () -> tensor<1xi32>
      {body}
      return %y, %v1, %v2, %v3 : {four}
    }}
    }}"""


def _constant(op):
    value = op.attrs["value"]
    numbers = integers_of(value)
    return value.literal if numbers is None else np.array(numbers).reshape(value.type.shape)


_PURE = {
    "tf.AddV2": np.add,
    "tf.Sub": np.subtract,
    "tf.Mul": np.multiply,
    "tf.Identity": lambda x: x,
    "tf.Pad": np.pad,
    "tf.Concat": lambda axis, *parts: np.concatenate(parts, int(axis)),
    "tf.Slice": lambda x, start, size: x[start[0] : start[0] + size[0]],
}


class Interpreter:
    """Runs the nodes that the fetch needs. A program is elementwise, so it runs on tiles."""

    def __init__(self, module, programs):
        (self.function,) = module.functions
        self.programs = programs
        self.variables, self.log, self.values = {}, [], {}

    def outcome(self, chance):
        for arg in self.function.args:
            data = np.arange(3) * (arg.index + 2) + 7 * arg.index + 1
            self.values[arg] = arg.index if arg.type.is_resource else data
            if arg.type.is_resource:
                self.variables[arg.index] = data
        fetch = self.function.body.ops[0].body.terminator
        self._demand(fetch, chance, set())
        results = [self.values[each].tolist() for each in fetch.operands]
        return repr((results, self.variables, sorted(self.log)))

    def _demand(self, op, chance, done):
        if op not in done:
            done.add(op)
            inputs = [*op.controls, *[each.op for each in op.operands if each.op]]
            for each in chance.sample(inputs, len(inputs)):
                self._demand(each, chance, done)
            results = self._run(op, [self.values[each] for each in op.operands])
            self.values.update(zip(op.results, results, strict=True))

    def _run(self, op, inputs):
        if op.kind in _PURE:
            return [_PURE[op.kind](*inputs)]
        if op.kind == "tf.Const":
            return [_constant(op)]
        if op.kind == "tf.Split":
            return np.split(inputs[1], len(op.results), int(inputs[0]))
        if op.kind == "tf.RandomUniform":
            return [np.array([101 * op.block.ops.index(op)])]
        if op.kind == "tf.ReadVariableOp":
            return [self.variables[inputs[0]]]
        if op.kind == "tf.AssignVariableOp":
            self.variables[inputs[0]] = inputs[1]
        elif op.kind == "tf._TPUCompileMlir":
            return [(op, index - 1) for index in range(len(op.results))]
        elif op.kind.startswith("tf.TPUExecute"):
            return self._execute(op, inputs[:-1], *inputs[-1])
        elif "Enqueue" in op.kind:
            self.log.append(repr((op.attrs.get("device"), op.attrs.get("device_ordinal"), inputs)))
        return []

    def _execute(self, op, inputs, compiled, core):
        text = compiled.attrs["mlir_module"]
        if text not in self.programs:
            (self.programs[text],) = read_mlir(text.encode()).functions
        body = self.programs[text].body
        reads, handles = op.attrs.array("device_var_reads_indices"), list(inputs)
        for index in reads:
            inputs[index] = self.variables[inputs[index]]
        told = parse_message(
            "tensorflow.tpu.TPUCompileMetadataProto", compiled.attrs.data("metadata")
        )
        replicas = list(told.device_assignment.computation_devices[core].replica_device_ids)
        self.log.append(repr((replicas.index(int(op.attrs["device"][-1])), core, inputs)))
        self.values.update(zip(body.args, inputs, strict=True))
        for each in body.ops[:-1]:
            self.values[each.result] = self._run(each, [self.values[v] for v in each.operands])[0]
        outputs = [self.values[each] for each in body.terminator.operands]
        updates = op.attrs.array("device_var_updates_indices")
        for index, update in zip(reads, updates, strict=True):
            if update >= 0:
                self.variables[handles[index]] = outputs[update]
        return [each for index, each in enumerate(outputs) if index not in updates]


def outcomes(module, programs, runs=12):
    """Under some orders that the edges allow. `programs` keeps those that have been read."""
    try:
        return {Interpreter(module, programs).outcome(random.Random(n)) for n in range(runs)}
    except (LookupError, TypeError, ValueError):
        return {"it cannot run"}
