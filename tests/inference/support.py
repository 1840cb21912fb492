"""Small modules for the solver, with the types of operands filled in."""

import re

from tests.support import named, run

ANY, HANDLE, LIST = "tensor<*xf32>", "tensor<*x!tf_type.resource>", "tensor<*x!tf_type.variant>"
FLAG = "tensor<i1>"


def variable(sizes):
    return f"tensor<!tf_type.resource<tensor<{sizes}xf32>>>"


def node(text, *types, **attrs):
    """From `name = Op input input`. Without `types`, they are left to the reader."""
    name, _, kind, *inputs = text.split()
    found = {"name": name, "op": kind if "." in kind else f"tf.{kind}", "inputs": inputs}
    return found | ({"types": types} if types else {}) | {"attrs": attrs}


def constant(name, value):
    shape = f"{len(value)}x" if isinstance(value, list) else ""
    return node(f"{name} = Const", f"tensor<{shape}i32>", value=value)


def function(name, args, nodes, returned=""):
    return {
        "name": name,
        "visibility": "public" if name == "main" else "private",
        "args": [{"name": key, "type": type} for key, type in args.items()],
        "body": nodes,
        "return": returned.split(),
    }


def module_of(*functions):
    return {"version": 1, "functions": list(functions)}


def refined(*functions, **options):
    return run(module_of(*functions), "refine-types", **options)[0]


def sizes(module, name, index=0):
    """As in a type: `2x?`, or `*`."""
    return re.match(r"tensor<((?:[\d?*]+x)*)", named(module, name).results[index].type.text)[1][:-1]
