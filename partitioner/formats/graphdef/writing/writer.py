"""A module as the parts of a GraphDef, which `encodings` puts together."""

from typing import Any, NamedTuple

from partitioner.diagnostics import GraphError, quote
from partitioner.dialects import device, executor
from partitioner.dialects.entry_points import ENTRY
from partitioner.dialects.protos import message_class, parse_message
from partitioner.formats.graphdef import marks
from partitioner.formats.graphdef.definitions import Definitions
from partitioner.formats.graphdef.source import GRAPH_DEF
from partitioner.formats.graphdef.writing import library
from partitioner.formats.graphdef.writing.constants import unwritable
from partitioner.formats.graphdef.writing.main_graph import main_nodes
from partitioner.formats.graphdef.writing.nodes import Graph, Node, Templates, about
from partitioner.formats.graphdef.writing.setup_nodes import Setup
from partitioner.ir import Function, Module, Operation
from partitioner.ir.attributes import as_integer, symbols_in
from partitioner.ir.types import CONTROL

_CLUSTERS = (device.CLUSTER, device.CLUSTER_FUNC)
_DEFAULT_PRODUCER = 2474
"""The version of the TensorFlow that the op table is from. Version 0 reads shapes otherwise."""


class Parts(NamedTuple):
    nodes: list[Node]
    functions: list[tuple[Any, list[Node]]]
    """Each FunctionDef without its nodes, and those. One that only loads the model is whole."""
    rest: Any
    """A GraphDef with the versions and the gradients."""


def take_apart(module: Module) -> Parts:
    """Each function must be one tf_executor.graph whose nodes have no regions."""
    _require_flat(module)
    main = _entry(module)
    called = {name for attrs in {op.attrs for op in module.walk()} for name in symbols_in(attrs)}
    functions = [each for each in module.functions if each is not main or each.name in called]
    op_list = parse_message("tensorflow.OpList", module.attrs.data(marks.PREFIX + marks.OP_DEFS))
    definitions = Definitions([], [] if op_list is None else op_list.op)
    templates = Templates(definitions)
    declared = []
    for function in sorted(functions, key=lambda each: each.name):
        graph = Graph(function, templates, in_library=True)
        try:
            target = library.declare(graph)
        except GraphError as error:
            raise about(function, error) from None
        definitions.functions[function.name] = target.signature
        declared.append((graph, target))
    setup = Setup(module)
    nodes = main_nodes(main, templates, setup.reserved_names(main)) if main else []
    defined = [(target, library.define(graph, target)) for graph, target in declared]
    nodes, added = setup.join(nodes, definitions.functions)
    defined += [(each, []) for each in added]
    return Parts(nodes, defined, _rest(module))


def _entry(module: Module) -> Function | None:
    public = [each for each in module.functions if each.is_public]
    return min(public, key=lambda f: (ENTRY not in f.attrs, f.name != "main"), default=None)


def _require_flat(module: Module) -> None:
    for cluster in module.body.find(*_CLUSTERS):
        message = f"The cluster of {cluster.label} is not lowered, and a GraphDef has no clusters."
        fix = "Use the pipeline `runtime`, which makes compile and execute ops of it."
        raise GraphError("not-flat", message, fix, cluster)
    for op in module.body.ops:
        if not isinstance(op, Function):
            problem = f"It has only nodes and functions, and no {quote(op.kind)}."
            raise about(op, unwritable(problem, "Remove it, or ask for the format json or mlir."))
        if op.is_declaration:
            raise about(op, unwritable("The function has no body.", "Add one, or remove it."))
    for function in module.functions:
        if culprit := _first_obstacle(function):
            message = f"A GraphDef has no regions, and {culprit.label} is or needs one."
            fix = "Use the pipeline `runtime`, or `flatten` if the graph has no TPU cluster."
            raise GraphError("not-flat", message, fix, culprit)
        if any(arg.type is CONTROL for arg in function.args):
            raise about(function, unwritable("It takes a control token.", "Use a control edge."))


def _first_obstacle(function: Function) -> Operation | None:
    ops = function.body.ops
    if len(ops) != 2 or ops[0].kind != executor.GRAPH:
        return function
    return next((op for op in ops[0].body.ops if op.regions), None)


def _rest(module: Module) -> Any:
    rest = message_class(GRAPH_DEF)()
    versions = module.attrs.dictionary(marks.PREFIX + "versions")
    numbers = [as_integer(each) or 0 for each in versions.array("bad_consumers")]
    try:
        rest.versions.producer = versions.integer("producer", _DEFAULT_PRODUCER)
        rest.versions.min_consumer = versions.integer("min_consumer")
        rest.versions.bad_consumers.extend(numbers)
    except ValueError:
        problem = "A number in the module's `tf.versions` has more than 32 bits."
        raise unwritable(problem, "Correct it.") from None
    data = module.attrs.data(marks.PREFIX + marks.LIBRARY)
    if data and (recorded := parse_message("tensorflow.FunctionDefLibrary", data)) is not None:
        recorded.ClearField("function")
        rest.library.CopyFrom(recorded)
    listed = {each.function_name for each in rest.library.gradient}
    for function in module.functions:
        if (gradient := function.attrs.symbol("tf.gradient")) and function.name not in listed:
            rest.library.gradient.add(function_name=function.name, gradient_func=gradient)
    return rest
