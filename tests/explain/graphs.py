"""A small training step that the tests vary."""

F32 = "tensor<4xf32>"


def node(name, op, *inputs, types=(F32,), host=False, **attrs):
    tag = {} if host else {"_tpu_replicate": "step"}
    attrs = {**tag, **attrs}
    return {"name": name, "op": f"tf.{op}", "inputs": [*inputs], "types": [*types], "attrs": attrs}


def constant(name, value, type=F32, **more):
    return node(name, "Const", types=[type], value={"tensor": value, "type": type}, **more)


def step(*changes, fetch=(), replicas=2):
    """A node of `changes` replaces the one of its name, or is added."""
    nodes = [
        node("meta", "TPUReplicateMetadata", types=[], num_replicas=replicas),
        node("x", "TPUReplicatedInput", *["x0", "x1"] * (replicas // 2), host=True),
        constant("size", [4], "tensor<1xi32>"),
        constant("two", [2.0] * 4, host=True),
        node("noise", "RandomUniform", "size"),
        node("read", "ReadVariableOp", "w"),
        node("scaled", "Mul", "x", "two"),
        node("moved", "Sub", "scaled", "read"),
        node("y", "AddV2", "moved", "noise"),
        node("update", "AssignAddVariableOp", "w", "y", types=[]),
        node("out", "TPUReplicatedOutput", "y", types=[F32] * replicas, host=True),
        node("total", "Mul", "out:0", "two", host=True),
        node("dead", "Neg", "x0", host=True),
    ]
    args = [{"name": name, "type": F32} for name in ("x0", "x1")]
    args.append({"name": "w", "type": f"tensor<!tf_type.resource<{F32}>>"})
    graph = list({each["name"]: each for each in [*nodes, *changes]}.values())
    main = {"name": "train", "args": args, "graph": graph, "fetch": ["total", *fetch, "^update"]}
    return {"version": 1, "functions": [main]}
