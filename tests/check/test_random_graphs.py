"""Random graphs with edges at markers, namesakes on devices and references, in any listing order.

The passes and the check reason apart, so an answer that fails the check is a fault of one of them.
"""

import random

import pytest

from partitioner.diagnostics import GraphError
from tests.check.test_sound_graphs import F32, IN_CLUSTER, REF, VAR, graph, metadata, node
from tests.support import answer

DEVICES = ["", "/cpu:0", "/job:w/task:0/device:CPU:0", "/job:w/task:1/device:CPU:0", "/gpu:0"]


def random_graph(seed):
    rng = random.Random(seed)
    pick, is_partitioned = rng.choice, seed % 3 == 0
    nodes = [
        node(name, "VarHandleOp", [], [VAR], shared_name="v", container="", device=pick(DEVICES))
        for name in "abc"
    ]
    nodes.append(node("ref", "VariableV2", [], [REF], device=pick(DEVICES)))
    host, inside, handles, marked = ["x"], ["x"], ["a", "b", "c", "v"], []

    def add(kind, inputs, types=(), **attrs):
        waits = [f"^{pick(nodes)['name']}" for _ in range(pick([0, 0, 1]))]
        nodes.append(node(f"n{len(nodes)}", kind, [*inputs, *waits], types, **attrs))
        return nodes[-1]["name"]

    def whole():
        if not is_partitioned:
            return pick(host)
        return add("TPUPartitionedInputV2", [pick(host), pick(host)], [F32], partition_dims=[])

    def output(value):
        result = add("Neg", [value], [F32], **IN_CLUSTER)
        output = add("TPUReplicatedOutput", [result], [F32, F32])
        copies = [f"{output}:0", f"{output}:1"]
        if is_partitioned:
            copies = [
                add("TPUPartitionedOutputV2", [each], [F32, F32], partition_dims=[]) + ":1"
                for each in copies
            ]
        return pick(copies)

    for _ in range(rng.randrange(4, 14)):
        is_inside = rng.random() < 0.5
        values, handle = (inside, pick(handles + marked)) if is_inside else (host, pick(handles))
        attrs = IN_CLUSTER if is_inside else {"device": pick(DEVICES)}
        step = pick(["read", "write", "add", "constant", "effect", "marker", "other"])
        if step == "read":
            values.append(add("ReadVariableOp", [handle], [F32], **attrs))
        elif step == "write":
            add("AssignVariableOp", [handle, pick(values)], **attrs)
        elif step == "add":
            values.append(add("AddV2", [pick(values), pick(values)], [F32], **attrs))
        elif step == "constant":
            values.append(add("Const", [], [F32], value=float(len(nodes)), **attrs))
        elif step == "effect" and is_inside:
            add("Assert", [add("IsFinite", [pick(values)], ["tensor<i1>"], **attrs), "x"], **attrs)
        elif step == "effect":
            add("Assign", ["ref", pick(host)], [REF], **attrs)
        elif step == "marker" and is_inside:
            host.append(output(pick(inside)))
        elif step == "marker":
            inside.append(add("TPUReplicatedInput", [whole(), whole()], [F32]))
        elif is_inside:
            marked.append(add("TPUReplicatedInput", rng.sample(handles, 2), [VAR]))
        else:
            host.append(add("Neg", ["ref"], [F32], **attrs))
    host.append(output(inside[-1]))
    fetch = host + [f"^{each['name']}" for each in nodes]
    nodes.append(metadata(num_cores_per_replica=2 if is_partitioned else 1))
    if seed % 2:
        rng.shuffle(nodes)
    return graph(nodes, fetch)


@pytest.mark.parametrize("pipeline", ["formation", "partition", "auto"])
def test_every_answer_is_verified(pipeline):
    refused = []
    for seed in range(60):
        try:
            assert answer(random_graph(seed), pipeline)["report"]["verified"], seed
        except GraphError as error:
            refused.append(error.diagnostics[0].code)
    assert set(refused) <= {"cluster-cycle"}
    assert len(refused) < 20
