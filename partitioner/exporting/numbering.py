"""Takes the process's counter out of a traced graph, so that equal programs give equal bytes.

TensorFlow puts the counter into the names of functions, of the clusters in them, of custom
gradients and of some captured tensors.
"""

import re
from collections.abc import Iterator
from typing import Any

from partitioner.dialects import tf
from partitioner.ir.module import Names

_NUMBER = re.compile(r"_([0-9]+)(?=_|$)")
_UNUSED_INPUT = re.compile(r"_[0-9]+(?=___redundant_placeholder)")
_CLUSTER = re.compile(r"(?<=cluster_)[^/:]+")
_GRADIENT = "_gradient_op_type"
_CLUSTER_TAGS = (
    tf.CLUSTER_TAG,
    tf.LEGACY_CLUSTER_TAG,
    "_tpu_compilation_status",
    "_pivot_for_cluster",
)
_GIVEN_NAME = "_user_specified_name"


def renumber(graph_def: Any) -> None:
    library = graph_def.library
    functions = _in_order_of_use(graph_def)
    renamer = _Renamer([each.signature.name for each in functions])
    inputs = [(node, node.attr) for node in graph_def.node if node.op == "Placeholder"]
    renamer.body(graph_def.node, inputs)
    for function in functions:
        signature = function.signature
        signature.name = renamer.function(signature.name)
        renamer.attrs(function.attr)
        args = [
            (arg, function.arg_attr[index].attr if index in function.arg_attr else {})
            for index, arg in enumerate(signature.input_arg)
        ]
        names = renamer.body(function.node_def, args)
        for references in (function.ret, function.control_ret):
            for key, reference in list(references.items()):
                references[key] = renamer.reference(reference, names)
    for gradient in library.gradient:
        gradient.function_name = renamer.function(gradient.function_name)
        gradient.gradient_func = renamer.function(gradient.gradient_func)
    library.gradient.sort(key=lambda each: each.function_name)
    # These name Python functions of this process, which no reader can call.
    library.ClearField("registered_gradients")


def _in_order_of_use(graph_def: Any) -> list[Any]:
    """Those that nothing calls come last, in the order in which they were traced."""
    listed = sorted(graph_def.library.function, key=lambda each: _age(each.signature.name))
    left = {each.signature.name: each for each in listed}
    found, bodies = [], [graph_def.node]
    for nodes in bodies:  # The list grows as it is read.
        for node in nodes:
            for name in (node.op, *[each.name for each in _callees(node.attr)]):
                if name in left:
                    found.append(left.pop(name))
                    bodies.append(found[-1].node_def)
    return [*found, *left.values()]


def _age(name: str) -> tuple[int, str]:
    return max(map(int, _NUMBER.findall(name)), default=0), name


def _callees(attrs: Any) -> Iterator[Any]:
    for key in sorted(attrs):
        value = attrs[key]
        for callee in [value.func] if value.HasField("func") else value.list.func:
            yield callee
            yield from _callees(callee.attr)


class _Renamer:
    def __init__(self, functions: list[str]) -> None:
        counted = filter(_NUMBER.search, functions)
        self._functions = {name: f"{_NUMBER.sub('', name)}_{n}" for n, name in enumerate(counted)}
        self._gradients: dict[bytes, int] = {}

    def function(self, name: str) -> str:
        return self._functions.get(name, name)

    def _clusters(self, text: str) -> str:
        def rename(match: re.Match[str]) -> str:
            # A function's second cluster has a further number.
            stem, _, number = match[0].rpartition("_")
            is_further = match[0] not in self._functions and stem in self._functions
            return f"{self._functions[stem]}_{number}" if is_further else self.function(match[0])

        return _CLUSTER.sub(rename, text) if "cluster_" in text else text

    def reference(self, text: str, names: dict[str, str]) -> str:
        name = text.removeprefix("^").partition(":")[0]
        return text.replace(name, names[name], 1) if name in names else text

    def body(self, nodes: Any, inputs: list[tuple[Any, Any]]) -> dict[str, str]:
        """Renames its nodes and inputs, and returns the new name of each that changed."""
        taken = Names([*[each.name for each, _ in inputs], *[node.name for node in nodes]])
        names = {}
        for each, attrs in inputs:
            new = _UNUSED_INPUT.sub("", each.name)
            if _GIVEN_NAME in attrs and (number := attrs[_GIVEN_NAME].s).isdigit():
                attrs[_GIVEN_NAME].s = b"captured"
                new = "captured".join(new.rsplit(number.decode(), 1))
            elif _GIVEN_NAME in attrs:
                attrs[_GIVEN_NAME].s = _UNUSED_INPUT.sub("", number.decode()).encode()
            if new != each.name:
                names[each.name] = new = taken.claim(new)
                each.name = new
        for node in nodes:
            if (new := self._clusters(node.name)) != node.name:
                names[node.name] = new = taken.claim(new)
                node.name = new
        for node in nodes:
            node.op = self.function(node.op)
            self.attrs(node.attr)
            if names:
                node.input[:] = [self.reference(each, names) for each in node.input]
            if names and "_class" in node.attr:
                groups = node.attr["_class"].list.s
                old_names = [each.decode().removeprefix("loc:@") for each in groups]
                groups[:] = [f"loc:@{names.get(each, each)}".encode() for each in old_names]
        return names

    def attrs(self, attrs: Any) -> None:
        for callee in _callees(attrs):
            callee.name = self.function(callee.name)
        for key, value in attrs.items():
            if not value.s:
                continue
            if key == _GRADIENT:
                stem, dash, number = value.s.rpartition(b"-")
                if dash and number.isdigit():
                    index = self._gradients.setdefault(value.s, len(self._gradients))
                    value.s = b"%b-%d" % (stem, index)
            elif key.endswith("_function_name"):
                value.s = self.function(value.s.decode()).encode()
            elif key in _CLUSTER_TAGS:
                value.s = self._clusters(value.s.decode("latin-1")).encode("latin-1")
