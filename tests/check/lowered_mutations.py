"""Seeded faults in a lowered graph. Each raises an IndexError if it finds no spot."""

from partitioner.formats.mlir.reader import read_mlir
from partitioner.formats.mlir.writer import write_mlir
from partitioner.ir.rewrite import replace_values

EXECUTES = ("tf.TPUExecute", "tf.TPUExecuteAndUpdateVariables")
UPDATES = "device_var_updates_indices"


def _one(module, random, *kinds):
    return random.choice(module.body.find(*kinds))


def _two_alike(values, random):
    pairs = [(a, b) for a in values for b in values if a is not b and a.type is b.type]
    return random.choice(pairs)


def _swap_operands(op, random):
    left, right = _two_alike(op.operands, random)
    op.set_operands([{left: right, right: left}.get(each, each) for each in op.operands])


def _swap_results(op, random):
    left, right = _two_alike(op.results, random)
    op.set_results([{left: right, right: left}.get(each, each) for each in op.results])


def swap_execute_operands(module, random):
    _swap_operands(_one(module, random, *EXECUTES), random)


def swap_execute_results(module, random):
    _swap_results(_one(module, random, *EXECUTES), random)


def wrong_variable_index(module, random):
    op = _one(module, random, EXECUTES[1])
    updates = list(op.attrs[UPDATES])
    updates[random.randrange(len(updates))] = random.randrange(-1, 4)
    op.attrs = op.attrs.updated({UPDATES: tuple(updates)})


def drop_control_edge(module, random):
    op = random.choice([op for op in module.body.walk() if op.controls])
    dropped = random.choice(op.controls)
    op.controls = [each for each in op.controls if each is not dropped]


def wrong_device(module, random):
    op = _one(module, random, *EXECUTES)
    op.attrs = op.attrs.updated({"device": f"{op.attrs['device'][:-1]}{random.randrange(4)}"})


def wrong_ordinal(module, random):
    op = _one(module, random, "tf.EnqueueTPUEmbeddingBatch")
    op.attrs = op.attrs.updated({"device_ordinal": random.randrange(4)})


def wrong_tile(module, random):
    op = _one(module, random, "tf.Split", "tf.Concat")
    (_swap_results if op.kind == "tf.Split" else _swap_operands)(op, random)


def wrong_key(module, random):
    _swap_results(_one(module, random, "tf._TPUCompileMlir"), random)


def merge_random_ops(module, random):
    op = _one(module, random, "tf._TPUCompileMlir")
    program = read_mlir(op.attrs["mlir_module"].encode())
    first, second = program.body.find("tf.RandomUniform")
    replace_values({second.result: first.result})
    second.erase()
    op.attrs = op.attrs.updated({"mlir_module": write_mlir(program, locations=False)})


def drop_write(module, random):
    write = _one(module, random, "tf.AssignVariableOp")
    for op in module.body.walk():
        if write in op.controls:
            op.controls = [each for each in (*op.controls, *write.controls) if each is not write]
    write.erase()


MUTATIONS = [
    swap_execute_operands,
    swap_execute_results,
    wrong_variable_index,
    drop_control_edge,
    wrong_device,
    wrong_ordinal,
    wrong_tile,
    wrong_key,
    merge_random_ops,
    drop_write,
]
