"""Generated JSON graphs of any size, in the shapes that could make a pass quadratic."""

import json
from typing import Any

FLOAT = "tensor<*xf32>"
SCALAR = "tensor<f32>"
HANDLE = "tensor<*x!tf_type.resource>"
OPS_PER_LAYER = 21


class _Graph:
    def __init__(self) -> None:
        self.args: list[dict[str, str]] = []
        self.nodes: list[dict[str, Any]] = []
        self.fetch: list[str] = []
        self.tag = ""

    def argument(self, type: str) -> str:
        self.args.append({"name": f"arg{len(self.args)}", "type": type})
        return self.args[-1]["name"]

    def node(self, op: str, inputs: list[str], types: list[str], **attrs: Any) -> str:
        name = f"{op}_{len(self.nodes)}"
        node = {"name": name, "op": f"tf.{op}", "inputs": inputs, "types": types, "attrs": attrs}
        self.nodes.append(node)
        return name

    def tagged(self, op: str, *inputs: str, types: tuple[str, ...] = (FLOAT,), **attrs: Any) -> str:
        return self.node(op, list(inputs), list(types), _tpu_replicate=self.tag, **attrs)

    def begin(self, tag: str, replicas: int) -> str:
        self.tag = tag
        return self.tagged("TPUReplicateMetadata", types=(), num_replicas=replicas, topology="")

    def replicated(self, values: list[str]) -> str:
        return self.node("TPUReplicatedInput", values, [FLOAT])

    def outputs(self, value: str, replicas: int) -> list[str]:
        name = self.node("TPUReplicatedOutput", [value], [FLOAT] * replicas)
        return [f"{name}:{index}" for index in range(replicas)]

    def encode(self) -> bytes:
        function = {"name": "step", "args": self.args, "graph": self.nodes, "fetch": self.fetch}
        return json.dumps({"version": 1, "functions": [function]}).encode()


def training(ops: int, replicas: int = 2) -> bytes:
    """One step with the op mix of a Keras model: a third constants, a variable per 21 ops."""
    graph = _Graph()
    metadata = graph.begin("step", replicas)

    def constant(value: float) -> str:
        return graph.tagged("Const", f"^{metadata}", types=(SCALAR,), value=value)

    x = graph.replicated([graph.argument(FLOAT) for _ in range(replicas)])
    rate = graph.argument(HANDLE)
    for _ in range(ops // OPS_PER_LAYER):
        variable = graph.argument(HANDLE)
        weight = graph.tagged("ReadVariableOp", variable, f"^{metadata}")
        x = graph.tagged("Relu", graph.tagged("MatMul", x, weight, transpose_a=False))
        step = graph.tagged("Mul", x, graph.tagged("ReadVariableOp", rate))
        for index, op in enumerate(("Mul", "Sub", "Pow", "AddV2", "RealDiv", "Mul", "Maximum")):
            step = graph.tagged(op, step, constant(index + 0.5))
        step = graph.tagged("Sqrt", step)
        write = graph.tagged("AssignSubVariableOp", variable, step, f"^{weight}", types=())
        graph.fetch.append(f"^{write}")
    graph.fetch[:0] = graph.outputs(x, replicas)
    return graph.encode()


def chain(ops: int) -> bytes:
    """Each op uses the one before, and they are listed last to first."""
    graph = _Graph()
    graph.begin("step", 2)
    x = graph.replicated([graph.argument(FLOAT), graph.argument(FLOAT)])
    for _ in range(ops):
        x = graph.tagged("Neg", x)
    graph.fetch = graph.outputs(x, 2)
    graph.nodes.reverse()
    return graph.encode()


def nested_loops(depth: int, ops_each: int = 1000) -> bytes:
    """Each loop's body doubles a tensor, so that inference must widen it at every level."""
    functions = []
    for level in range(depth + 1):
        graph = _Graph()
        x = graph.argument(FLOAT if level else "tensor<2x3xf32>")
        for _ in range(ops_each):
            x = graph.node("Neg", [x], [FLOAT])
        if level < depth:
            callees = {"cond": {"symbol": "cond"}, "body": {"symbol": f"level{level + 1}"}}
            x = graph.node("While", [x], [FLOAT], is_stateless=True, **callees)
        axis = graph.node("Const", [], ["tensor<i32>"], value=0)
        x = graph.node("ConcatV2", [x, x, axis], [FLOAT])
        name = {"name": f"level{level}", "visibility": "private" if level else "public"}
        functions.append(name | {"args": graph.args, "graph": graph.nodes, "fetch": [x]})
    graph = _Graph()
    more = graph.node("ToBool", [graph.argument(FLOAT)], ["tensor<i1>"])
    name = {"name": "cond", "visibility": "private"}
    functions.append(name | {"args": graph.args, "graph": graph.nodes, "fetch": [more]})
    return json.dumps({"version": 1, "functions": functions}).encode()


def many_clusters(clusters: int, ops_each: int = 50) -> bytes:
    """Each cluster feeds the next and writes one shared variable. All start at the top."""
    graph = _Graph()
    variable = graph.argument(HANDLE)
    for index in range(clusters):
        graph.begin(f"step{index}", 2)
        graph.fetch.append("^" + graph.tagged("NoOp", types=()))
    values = [graph.argument(FLOAT), graph.argument(FLOAT)]
    for index in range(clusters):
        graph.tag = f"step{index}"
        x = graph.replicated(values)
        for _ in range(ops_each):
            x = graph.tagged("Neg", x)
        graph.fetch.append("^" + graph.tagged("AssignAddVariableOp", variable, x, types=()))
        values = graph.outputs(x, 2)
    graph.fetch[:0] = values
    return graph.encode()
