"""Puts a SavedModel's restore op and initializers back beside the step. See `setup_graph`."""

import re
from collections.abc import Iterable
from typing import Any

from partitioner.dialects.entry_points import entry_names
from partitioner.dialects.protos import parse_message
from partitioner.formats.graphdef import marks
from partitioner.formats.graphdef.setup_graph import (
    colocations,
    function_names,
    function_references,
    needed_nodes,
    node_of,
)
from partitioner.formats.graphdef.source import GRAPH_DEF
from partitioner.formats.graphdef.writing.constants import unwritable
from partitioner.formats.graphdef.writing.nodes import Node, Template, valid_name
from partitioner.ir import Function, Module
from partitioner.ir.module import Names

_REFERENCE = re.compile(r"\^[^:]*|[^:]*(?::[0-9]+)?")
_NO_OP = Template("NoOp", (), [])


class Setup:
    def __init__(self, module: Module) -> None:
        graph = parse_message(GRAPH_DEF, module.attrs.data(marks.PREFIX + marks.SETUP))
        self._nodes = {} if graph is None else {node.name: node for node in graph.node}
        self._roots = [str(each) for each in module.attrs.array(marks.PREFIX + marks.SETUP_ROOTS)]
        inputs = [each for node in self._nodes.values() for each in node.input]
        if (
            graph is None
            or not all(map(_REFERENCE.fullmatch, inputs))
            or not self._nodes.keys() >= {*self._roots, *map(node_of, inputs)}
        ):
            problem = f"The module's `{marks.PREFIX}{marks.SETUP}` is damaged."
            raise unwritable(problem, "Read the SavedModel again.")
        self._functions = {each.signature.name: each for each in graph.library.function}

    def reserved_names(self, main: Function) -> set[str]:
        """The names that a node which a pass made may not take."""
        if not self._nodes:
            return set()
        own = {op.name for op in main.walk() if op.name == op.origin}
        own |= {arg.name for arg in main.args}
        for key in ("inputs", "outputs", "control_outputs"):
            own.update(map(node_of, entry_names(main, key)))
        return self._nodes.keys() - own

    def join(self, step: list[Node], functions: Iterable[str]) -> tuple[list[Node], list[Any]]:
        """All nodes, and the FunctionDefs to add to those with the given names."""
        if not self._roots:
            return step, []
        ops = {name: template.op for name, _, template in step}
        taken = Names([*ops, *self._nodes])
        names: dict[str, str] = {}
        added, shared = [], set()
        pending = [name for name in self._roots if name not in ops]
        for name in pending:
            node = self._nodes.get(name)
            if node is None or name in names:
                continue
            # A variable or a table is one node for both, since a copy may be another resource.
            if not node.input and ops.get(name) == node.op:
                names[name] = name
                shared.add(name)
                continue
            is_free = name not in ops and valid_name(name) == name
            names[name] = name if is_free else taken.claim(valid_name(name))
            added.append(node)
            pending += needed_nodes(node)
        library = self._library(added, set(functions))
        return _released(step, shared, taken) + [_node(each, names) for each in added], library

    def _library(self, nodes: list[Any], used: set[str]) -> list[Any]:
        """A function that the step calls too is copied, since passes may have changed that one."""
        taken = Names([*used, *self._functions])
        names: dict[str, str] = {}
        pending = list(function_names(nodes))
        for name in pending:
            if name in self._functions and name not in names:
                names[name] = taken.claim(name) if name in used else name
                pending += function_names(self._functions[name].node_def)
        library = [self._functions[name] for name in sorted(names)]
        for function in library:
            function.signature.name = names[function.signature.name]
        for listed in (nodes, *(function.node_def for function in library)):
            for message, field in function_references(listed):
                if new := names.get(getattr(message, field)):
                    setattr(message, field, new)
        return library


def _released(step: list[Node], shared: set[str], taken: Names) -> list[Node]:
    """Moves the shared nodes' control edges to their users, or loading would run the step."""
    holders = {n: taken.claim(f"{n}/controls") for n, inputs, _ in step if inputs and n in shared}
    if not holders:
        return step
    nodes: list[Node] = []
    for name, inputs, template in step:
        waits = dict.fromkeys(f"^{holders[n]}" for n in map(node_of, inputs) if n in holders)
        if name in holders:
            nodes += [(name, [], template), (holders[name], [*inputs, *waits], _NO_OP)]
        else:
            nodes.append((name, [*inputs, *waits], template))
    return nodes


def _node(node: Any, names: dict[str, str]) -> Node:
    inputs = [each.replace(node_of(each), names[node_of(each)], 1) for each in node.input]
    if groups := colocations(node):
        beside = needed_nodes(node)[len(inputs) :]
        groups[:] = [f"loc:@{names[each]}".encode() for each in beside if each in names]
    parts = type(node)(device=node.device), type(node)(attr=node.attr)
    fields = [each.SerializeToString(deterministic=True) for each in parts]
    return names[node.name], inputs, Template(node.op, tuple(filter(None, fields)), [])
