"""Random programs: launches and islands make no cycle and keep conflicting effects in order."""

import itertools
import random

import pytest

from partitioner.analysis import dependences
from partitioner.analysis.effects import EffectAnalysis
from partitioner.dialects.device_names import canonical_device
from partitioner.ir.topological import predecessors
from tests.support import load, run

F32, VAR = "tensor<f32>", "tensor<!tf_type.resource>"
DEVICES = ["", "/gpu:0", "/device:GPU:0", "/device:GPU:1", "/cpu:0"]
HANDLES = ["%v0", "%v1", "%v2", "%alias", "%named", "%named_again", "%unknown"]
START = f"""func.func @main(%x: {F32}, %v0: {VAR}, %v1: {VAR}, %v2: {VAR}) {{
%alias = "tf.Identity"(%v0) : ({VAR}) -> {VAR}
%named = "tf.VarHandleOp"() {{container = "", shared_name = "w"}} : () -> {VAR}
%named_again = "tf.VarHandleOp"() {{container = "", shared_name = "w"}} : () -> {VAR}
%unknown = "tf.FindHandle"() : () -> {VAR}
"""
TO_ISLAND = "tf-functional-to-executor-conversion"
TO_GRAPH = (
    f"{TO_ISLAND},tf-executor-split-into-island-per-op,tf-executor-update-control-dependencies"
)


def program(rng, size, more=lambda index: ""):
    lines, values = [START], ["%x"]
    for index in range(size):
        attrs = f'{{id = {index}, device = "{rng.choice(DEVICES)}"{more(index)}}}'
        a, b, handle = rng.choice(values), rng.choice(values), rng.choice(HANDLES)
        line = rng.choices(
            [
                f'%o{index} = "tf.AddV2"({a}, {b}) {attrs} : ({F32}, {F32}) -> {F32}',
                f'%o{index} = "tf.ReadVariableOp"({handle}) {attrs} : ({VAR}) -> {F32}',
                f'"tf.AssignVariableOp"({handle}, {a}) {attrs} : ({VAR}, {F32}) -> ()',
                f'%o{index} = "tf.Custom"({a}) {attrs} : ({F32}) -> {F32}',
            ],
            [6, 5, 3, 1],
        )[0]
        lines.append(line)
        values += [f"%o{index}"] if line.startswith("%") else []
    return "\n".join([*lines, "return }"])


def by_id(module):
    return {op.attrs["id"]: op for op in module.walk() if "id" in op.attrs}


def conflicts(source):
    module = load(source)
    analysis = EffectAnalysis(module)
    effects = {id: analysis.of(op) for id, op in by_id(module).items()}
    pairs = itertools.combinations(effects, 2)
    return [(a, b) for a, b in pairs if effects[a].conflicts_with(effects[b])]


def inputs(module):
    """For each op, the ops that make its inputs, seen through launches and islands."""

    def maker(value):
        while value.op is not None and value.op.regions:
            value = value.op.body.terminator.operands[value.index]
        return value.index if value.op is None else (value.op.kind, value.op.attrs.get("id"))

    return {id: [maker(value) for value in op.operands] for id, op in by_id(module).items()}


def ancestors(module):
    """For each node of the graph, by id, and for the fetch, the ids that it waits for."""
    (graph,) = module.body.find("tf_executor.graph")
    found = {}
    for op in graph.body.ops:
        found[op] = set().union(*[found[p] | {p.attrs.get("id")} for p in predecessors(op)])
    return {id: found[op] for id, op in by_id(module).items()}, found[graph.body.terminator]


@pytest.mark.parametrize("seed", range(40))
def test_launches_keep_values_devices_and_the_order_of_effects(seed):
    source = program(random.Random(seed), 40)
    original = load(source)
    counts = []
    for name in ("tf-device-cluster-formation", "partition-by-device"):
        module, _ = run(source, name)  # Its verifier refuses a use before the value is made.
        ops = by_id(module)
        place = {id: index for index, id in enumerate(ops)}
        assert all(place[a] < place[b] for a, b in conflicts(source))
        assert inputs(module) == inputs(original)
        for id, op in by_id(original).items():
            launched = ops[id].parent.attrs.string("device")
            assert canonical_device(launched) == canonical_device(op.attrs["device"])
        counts.append(len(module.body.find("tf_device.launch")))
    assert counts[1] <= counts[0]


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("pipeline", [TO_GRAPH, f"{TO_ISLAND},tf-executor-break-up-islands"])
def test_each_conflict_is_a_path_and_each_effect_is_fetched(pipeline, seed):
    source = program(random.Random(seed), 40)
    module, _ = run(source, pipeline)
    before, fetched = ancestors(module)
    assert all(a in before[b] for a, b in conflicts(source))
    assert fetched >= {id for id, op in by_id(module).items() if op.kind != "tf.AddV2"}
    assert inputs(module) == inputs(load(source))


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.parametrize("widest", [1, 3, 32])
def test_only_branches_run_in_parallel(widest, seed, monkeypatch):
    monkeypatch.setattr(dependences, "_WIDEST", widest)
    rng = random.Random(seed)
    places = ["", "r0:0", "r0:0,p0:0", "r0:0,p0:1", "r0:0", "r0:1,p1:0", "r0:1,p1:1", "r0:2", ""]
    places += ["r1:0", "r1:1", "p2:0", "p2:1", ""]
    ids = [places[at] for at in sorted(rng.choices(range(len(places)), k=30))]
    source = program(rng, 30, lambda i: ids[i] and f', _parallel_execution_ids = "{ids[i]}"')
    branches = [dict(part.split(":") for part in each.split(",") if part) for each in ids]

    def parallel(a, b):
        return any(branches[b].get(group, at) != at for group, at in branches[a].items())

    module, _ = run(source, TO_GRAPH)
    ops = by_id(module)
    for op in ops.values():
        op.set_operands([])  # Only the control edges count.
    before, fetched = ancestors(module)
    assert all(a in before[b] for a, b in conflicts(source) if not parallel(a, b))
    assert not any(parallel(a, b) for b in ops for a in before[b] - {None})
    assert fetched >= {id for id, op in ops.items() if op.kind != "tf.AddV2"}


@pytest.mark.parametrize("seed", range(25))
def test_coarsening_keeps_values_and_the_order_of_effects(seed):
    source = program(random.Random(seed), 30)
    module, _ = run(source, f"{TO_GRAPH},tf-executor-island-coarsening")
    place = {id: index for index, id in enumerate(by_id(module))}
    assert all(place[a] < place[b] for a, b in conflicts(source))
    assert inputs(module) == inputs(load(source))


def test_edges_between_two_replicates_grow_linearly():
    replicas = 200
    replicate = f"""tf_device.replicate {{n = {replicas} : i32}} {{
        "tf.Custom"() : () -> ()
        %r = "tf.ReadVariableOp"(%v) : ({VAR}) -> {F32}
        tf_device.return }}"""
    module, _ = run(
        f"func.func @main(%v: {VAR}) {{ {replicate}\n{replicate}\nreturn }}",
        f"{TO_ISLAND},tf-executor-split-into-island-per-op,"
        "tf-replicate-to-island{legacy-graph-export=false},tf-executor-update-control-dependencies",
    )
    assert len(module.body.find("tf.Custom")) == 2 * replicas
    assert sum(len(op.controls) for op in module.walk()) < 10 * replicas
