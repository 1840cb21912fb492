"""Reads a module from a GraphDef, a MetaGraphDef or a SavedModel."""

from collections.abc import Callable, Sequence
from typing import Any

from partitioner.diagnostics import NO_LOCATION, Finding, GraphError, PartitionError, quote
from partitioner.formats.bounds import OpBudget
from partitioner.formats.graphdef import marks
from partitioner.formats.graphdef.body import Shared
from partitioner.formats.graphdef.debug_info import DebugInfo
from partitioner.formats.graphdef.definitions import Definitions, parse_op_defs
from partitioner.formats.graphdef.entry import choose_interface, read_main
from partitioner.formats.graphdef.functions import prefixed, read_function
from partitioner.formats.graphdef.initializers import find_initializers
from partitioner.formats.graphdef.setup_graph import setup_attrs
from partitioner.formats.graphdef.source import Source
from partitioner.ir import Attr, Function, Module, attrs_of
from partitioner.ir.attributes import Scalar, Symbol, string_attr, symbols_in
from partitioner.ir.module import Names
from partitioner.ir.types import I32
from partitioner.options import Options

_NAMED_INITIALIZERS = 8


def read_graph(
    source: Source,
    options: Options,
    budget: OpBudget,
    warnings: list[Finding],
    saved_debug_info: Callable[[], bytes] = bytes,
) -> Module:
    """The module is not verified yet."""
    graph, meta_graph = source.graph, source.meta_graph
    if not source.main.nodes and not source.bodies:
        fix = "Send a GraphDef, a MetaGraphDef or a SavedModel that has nodes."
        raise GraphError("empty-graph", "The input holds no node and no function.", fix)
    interface = choose_interface(meta_graph, options)
    op_defs = [] if meta_graph is None else list(meta_graph.meta_info_def.stripped_op_list.op)
    signatures = [each.signature for each in graph.library.function]
    budget.spend(len(signatures))
    definitions = Definitions(signatures, op_defs + parse_op_defs(options.op_defs))
    shared = Shared(source, definitions, budget, warnings)
    line_of = DebugInfo(source, shared.places, saved_debug_info).line_of
    try:
        main = read_main(Names(list(definitions.functions)).claim("main"), interface, shared)
        functions = _library(main, shared, only_called=interface.is_signature)
    except PartitionError as error:
        finding = error.findings[0]
        if finding.diagnostic.place is None and finding.source_location != NO_LOCATION:
            error.at(shared.places.locate(finding.source_location))
        finding.find_source(line_of)
        raise
    for function in (main, *functions):
        checksum = marks.edges_checksum(function)
        function.attrs = function.attrs.updated(prefixed({marks.EDGES: checksum}))
    if interface.left_out:
        warnings.append(_signatures_left_out(interface.left_out))
    # Without fetches, every node is part of the step.
    setup = setup_attrs(source) if interface.fetches else {}
    module = Module(prefixed(_module_attrs(graph, definitions) | setup))
    module.body.set_ops([main, *functions])
    module.locate, module.line_of = shared.places.locate, line_of
    if not interface.fetches and (initializers := find_initializers(module, main)):
        names = tuple(sorted(op.name for op in initializers)[:_NAMED_INITIALIZERS])
        main.attrs = main.attrs.updated(prefixed({marks.INITIALIZERS: names}))
    return module


def _signatures_left_out(names: Sequence[str]) -> Finding:
    listed = ", ".join(map(quote, names))
    message = f"The answer holds the signature `serving_default`, and leaves out {listed}."
    fix = "Send one request for each signature that you need, with the option `signature`."
    return Finding("signatures-left-out", message, fix, (), "warning")


def _library(main: Function, shared: Shared, only_called: bool) -> list[Function]:
    """The functions by name, since TensorFlow lists them in no fixed order."""
    library = shared.source.graph.library
    listed: dict[str, list[int]] = {}
    for index, each in enumerate(library.function):
        listed.setdefault(each.signature.name, []).append(index)
    gradients = {each.function_name: each.gradient_func for each in library.gradient}
    functions = []
    pending = _called(main) if only_called else sorted(listed)
    for name in pending:
        for index in listed.pop(name, ()):
            nodes = shared.source.bodies[index]
            mark = shared.places.reserve(nodes.pointer.rpartition("/")[0])
            function = read_function(library.function[index], nodes, shared, mark)
            if gradients.get(name) in shared.definitions.functions:
                function.attrs = function.attrs.updated({"tf.gradient": Symbol(gradients[name])})
            functions.append(function)
            if only_called:
                pending += _called(function)
    return sorted(functions, key=lambda function: function.name)


def _called(function: Function) -> list[str]:
    distinct = dict.fromkeys([op.attrs for op in function.walk()])
    return [name for attrs in distinct for name in symbols_in(attrs)]


def _module_attrs(graph: Any, definitions: Definitions) -> dict[str, Attr]:
    versions, library = graph.versions, graph.library
    attrs: dict[str, Attr] = {
        "versions": attrs_of(
            {
                "producer": Scalar(str(versions.producer or graph.version), I32),
                "min_consumer": Scalar(str(versions.min_consumer), I32),
                "bad_consumers": tuple(Scalar(str(each), I32) for each in versions.bad_consumers),
            }
        )
    }
    rest = type(library)(
        gradient=library.gradient, registered_gradients=library.registered_gradients
    )
    if gradients := rest.SerializeToString():
        attrs[marks.LIBRARY] = string_attr(gradients)
    if op_list := definitions.custom_op_list():
        attrs[marks.OP_DEFS] = string_attr(op_list)
    return attrs
