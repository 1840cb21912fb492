"""Graphs that each grow in one direction. A shape takes a count, and gives a module's functions."""

import json
import random
from collections.abc import Callable
from typing import Any

FLOAT = "tensor<4xf32>"
BOOL = "tensor<i1>"
HANDLE = "tensor<!tf_type.resource<tensor<4xf32>>>"
ORDERS = ("listed", "sorted", "shuffled")

Json = dict[str, Any]
SHAPES: dict[str, Callable[[int], list[Json]]] = {}


def encode(functions: list[Json], order: str = "listed") -> bytes:
    """Tools write nodes in any order. `sorted` is by name, as a map of nodes would list them."""
    for each in functions:
        if order == "sorted":
            each["graph"].sort(key=lambda node: node["name"])
        elif order == "shuffled":
            random.Random(0).shuffle(each["graph"])
    return json.dumps({"version": 1, "functions": functions}).encode()


def _shape(make):
    SHAPES[make.__name__] = make
    return make


def _node(name, op, inputs=(), types=(FLOAT,), cluster="", **attrs) -> Json:
    attrs |= {"_tpu_replicate": cluster} if cluster else {}
    op = op if "." in op else f"tf.{op}"
    return {"name": name, "op": op, "inputs": [*inputs], "types": [*types], "attrs": attrs}


def _function(name, args, graph, fetch, **more) -> Json:
    args = [{"name": arg, "type": type} for arg, type in args.items()]
    return {"name": name, "args": args, "graph": graph, "fetch": fetch, **more}


def _private(name, args, graph, fetch) -> Json:
    return _function(name, args, graph, fetch, visibility="private")


def _metadata(cluster, replicas=1) -> Json:
    return _node(f"m_{cluster}", "TPUReplicateMetadata", (), (), cluster, num_replicas=replicas)


def _call(name, callee, inputs, cluster="") -> Json:
    attrs = {"f": {"symbol": callee}, "config": "", "config_proto": "", "executor_type": ""}
    return _node(name, "StatefulPartitionedCall", inputs, [FLOAT], cluster, **attrs)


def _before(stem, index, first="x") -> str:
    return f"{stem}{index - 1}" if index else first


def _updates(count, cluster="") -> list[Json]:
    """Adds a running sum to each of the variables v0, v1 and so on."""
    return [
        each
        for i in range(count)
        for each in (
            _node(f"r{i}", "ReadVariableOp", [f"v{i}"], [FLOAT], cluster),
            _node(f"a{i}", "AddV2", [_before("a", i), f"r{i}"], [FLOAT], cluster),
            _node(f"w{i}", "AssignVariableOp", [f"v{i}", f"a{i}"], [], cluster),
        )
    ]


def _writes(count) -> list[str]:
    return [f"^w{i}" for i in range(count)]


def _handles(count) -> dict[str, str]:
    return {f"v{i}": HANDLE for i in range(count)}


@_shape
def steps(n):
    """An unrolled training loop: each cluster feeds the next, and all write one variable."""
    graph, last = [], ["x0", "x1"]
    for k in range(n):
        after = [f"^w{k - 1}"] if k else []
        graph += [
            _metadata(f"s{k}", 2),
            _node(f"i{k}", "TPUReplicatedInput", last),
            _node(f"y{k}", "Relu", [f"i{k}"], [FLOAT], f"s{k}"),
            _node(f"w{k}", "AssignAddVariableOp", ["v", f"y{k}", *after], [], f"s{k}"),
            _node(f"o{k}", "TPUReplicatedOutput", [f"y{k}"], [FLOAT, FLOAT]),
        ]
        last = [f"o{k}:0", f"o{k}:1"]
    args = {"x0": FLOAT, "x1": FLOAT, "v": HANDLE}
    return [_function("main", args, graph, [*last, f"^w{n - 1}"])]


@_shape
def towers(n):
    """Independent clusters, each fetched."""
    graph = []
    for k in range(n):
        graph += [_metadata(f"s{k}"), _node(f"a{k}", "Relu", ["x"], [FLOAT], f"s{k}")]
    return [_function("main", {"x": FLOAT}, graph, [f"a{k}" for k in range(n)])]


@_shape
def replicated_towers(n):
    """Independent replicated clusters, whose results one last cluster adds up."""
    graph = [_metadata("last")]
    for k in range(n):
        graph += [
            _metadata(f"s{k}", 2),
            _node(f"a{k}", "Relu", ["x"], [FLOAT], f"s{k}"),
            _node(f"o{k}", "TPUReplicatedOutput", [f"a{k}"], [FLOAT, FLOAT]),
        ]
    graph.append(_node("sum", "AddN", [f"o{k}:0" for k in range(n)], [FLOAT], "last"))
    return [_function("main", {"x": FLOAT}, graph, ["sum", *(f"o{k}:1" for k in range(n))])]


@_shape
def fetches(n):
    """One replicated cluster with many inputs and outputs."""
    graph = [_metadata("s", 2)]
    for k in range(n):
        graph += [
            _node(f"i{k}", "TPUReplicatedInput", [f"x{k}", f"y{k}"]),
            _node(f"a{k}", "Relu", [f"i{k}"], [FLOAT], "s"),
            _node(f"o{k}", "TPUReplicatedOutput", [f"a{k}"], [FLOAT, FLOAT]),
        ]
    args = {f"{stem}{k}": FLOAT for k in range(n) for stem in "xy"}
    return [_function("main", args, graph, [f"o{k}:{i}" for k in range(n) for i in (0, 1)])]


@_shape
def entries(n):
    """Public functions that all call one long function."""
    chain = [_node(f"y{i}", "Relu", [_before("y", i)]) for i in range(n)]
    callers = [_function(f"e{k}", {"x": FLOAT}, [_call("c", "f", ["x"])], ["c"]) for k in range(n)]
    return [*callers, _private("f", {"x": FLOAT}, chain, [f"y{n - 1}"])]


@_shape
def signatures(n):
    """Public functions that each have a cluster."""
    return [
        _function(
            f"e{k}",
            {"x": FLOAT, "v0": HANDLE},
            [_metadata(f"s{k}"), *_updates(1, f"s{k}")],
            ["a0", "^w0"],
        )
        for k in range(n)
    ]


@_shape
def variables(n):
    """One replicated cluster that updates many shared variables."""
    graph = [_metadata("s", 2), *_updates(n, "s")]
    return [_function("main", {"x": FLOAT} | _handles(n), graph, _writes(n))]


@_shape
def named_variables(n):
    """The same, with handles that the graph makes."""
    graph = [_metadata("s", 2), *_updates(n, "s")]
    graph += [
        _node(name, "VarHandleOp", (), [HANDLE], container="", shared_name=name)
        for name in _handles(n)
    ]
    return [_function("main", {"x": FLOAT}, graph, _writes(n))]


@_shape
def opaque_handles(n):
    """Variables whose handles a custom op makes, so that any two may be one."""
    graph = [_node(name, "MyHandleOp", (), [HANDLE]) for name in _handles(n)] + _updates(n)
    return [_function("main", {"x": FLOAT}, graph, _writes(n))]


@_shape
def host_ops(n):
    """One cluster that goes to the host and back many times."""
    graph = [_metadata("s")]
    for k in range(n):
        graph += [
            _node(f"a{k}", "Relu", [_before("h", k)], [FLOAT], "s"),
            _node(f"h{k}", "Tanh", [f"a{k}"], [FLOAT], "s", _xla_outside_compilation=str(k)),
        ]
    graph.append(_node("y", "Neg", [f"h{n - 1}"], [FLOAT], "s"))
    return [_function("main", {"x": FLOAT}, graph, ["y"])]


@_shape
def calls(n):
    """One cluster that calls many functions, each with a variable."""
    graph = [_metadata("s")]
    graph += [_call(f"c{k}", f"f{k}", [_before("c", k), f"v{k}"], "s") for k in range(n)]
    args = {"x": FLOAT, "v0": HANDLE}
    callees = [_private(f"f{k}", args, _updates(1), ["a0", "^w0"]) for k in range(n)]
    return [_function("main", {"x": FLOAT} | _handles(n), graph, [f"c{n - 1}"]), *callees]


@_shape
def branches(n):
    """One cluster with many conditionals, each of which may write a variable."""
    graph, callees, args = [_metadata("s")], [], {"x": FLOAT, "v0": HANDLE}
    for k in range(n):
        attrs = {"then_branch": {"symbol": f"t{k}"}, "else_branch": {"symbol": f"e{k}"}}
        inputs = ["p", _before("c", k), f"v{k}"]
        graph.append(_node(f"c{k}", "If", inputs, [FLOAT], "s", is_stateless=False, **attrs))
        callees += [
            _private(f"t{k}", args, _updates(1), ["a0", "^w0"]),
            _private(f"e{k}", args, [_node("y", "Neg", ["x"])], ["y"]),
        ]
    main = _function("main", {"p": BOOL, "x": FLOAT} | _handles(n), graph, [f"c{n - 1}"])
    return [main, *callees]


@_shape
def nested_loops(n, depth=4):
    """One cluster with many nests of loops, the innermost of which write a variable."""
    args = {"x": FLOAT, "v0": HANDLE, "p": BOOL}

    def loop(name, body, inputs, cluster=""):
        attrs = {"cond": {"symbol": "more"}, "body": {"symbol": body}, "is_stateless": False}
        return _node(name, "While", inputs, args.values(), cluster, **attrs)

    graph, callees = [_metadata("s")], [_private("more", args, [], ["p"])]
    for k in range(max(1, n // depth)):
        graph.append(loop(f"c{k}", f"b{k}_1", [f"c{k - 1}:0" if k else "x", "v0", "p"], "s"))
        for level in range(1, depth):
            inner = [loop("l", f"b{k}_{level + 1}", args)]
            callees.append(_private(f"b{k}_{level}", args, inner, ["l:0", "v0", "l:2"]))
        callees.append(_private(f"b{k}_{depth}", args, _updates(1), ["a0", "v0", "p", "^w0"]))
    return [_function("main", args, graph, [graph[-1]["name"] + ":0"]), *callees]


@_shape
def tf1_conditionals(n):
    """One cluster with many conditionals made of Switch and Merge, on one predicate."""
    graph = [_metadata("s")]
    for k in range(n):
        source = f"j{k - 1}:0" if k else "x"
        merged = [FLOAT, "tensor<i32>"]
        graph += [
            _node(f"s{k}", "tf_executor.Switch", [source, "p"], [FLOAT, FLOAT], "s"),
            _node(f"e{k}", "Neg", [f"s{k}:0"], [FLOAT], "s"),
            _node(f"t{k}", "Relu", [f"s{k}:1"], [FLOAT], "s"),
            _node(f"j{k}", "tf_executor.Merge", [f"e{k}", f"t{k}"], merged, "s"),
        ]
    return [_function("main", {"p": BOOL, "x": FLOAT}, graph, [f"j{n - 1}:0"])]


@_shape
def devices(n):
    """No cluster: updates that take turns on two devices."""
    graph = _updates(n)
    for index, node in enumerate(graph):
        node["attrs"]["device"] = f"/job:worker/replica:0/task:{index // 3 % 2}/device:CPU:0"
    return [_function("main", {"x": FLOAT} | _handles(n), graph, _writes(n))]


def pod(replicas, variables=600):
    """Each replica has its own handle for every variable."""
    graph, args = [_metadata("s", replicas), *_updates(variables, "s")], {"x": FLOAT}
    for name in _handles(variables):
        each = [f"{name}_{k}" for k in range(replicas)]
        graph.append(_node(name, "TPUReplicatedInput", each, [HANDLE], is_mirrored_variable=True))
        args |= dict.fromkeys(each, HANDLE)
    return [_function("main", args, graph, _writes(variables))]


def constant_calls(n, floats=250_000):
    """One cluster that calls a function with a large constant many times."""
    type = f"tensor<{floats}xf32>"
    literal = f'dense<"0x{random.Random(1).randbytes(4 * floats).hex()}"> : {type}'
    body = [
        _node("k", "Const", (), [type], value={"mlir": literal}),
        _node("at", "Cast", ["x"], ["tensor<4xi32>"]),
        _node("y", "Gather", ["k", "at"]),
    ]
    graph = [_metadata("s"), *(_call(f"c{i}", "f", [_before("c", i)], "s") for i in range(n))]
    main = _function("main", {"x": FLOAT}, graph, [f"c{n - 1}"])
    return [main, _private("f", {"x": FLOAT}, body, ["y"])]


def constant_users(n, floats=250_000):
    """Many clusters that use one large constant."""
    constant, at, use = constant_calls(1, floats)[1]["graph"]
    graph = [constant, at]
    for k in range(n):
        graph += [_metadata(f"s{k}"), _node(f"y{k}", "Gather", use["inputs"], [FLOAT], f"s{k}")]
    return [_function("main", {"x": FLOAT}, graph, [f"y{k}" for k in range(n)])]
