"""The entry function as a GraphDef's own nodes: Placeholders, its ops, and nodes to fetch."""

from collections.abc import Sequence

from partitioner.diagnostics import GraphError
from partitioner.dialects import executor, tf
from partitioner.dialects.entry_points import entry_names
from partitioner.formats.graphdef import marks
from partitioner.formats.graphdef.writing.forms import plain_dtype, shapes_of
from partitioner.formats.graphdef.writing.nodes import Graph, Node, Templates, about, unprefixed
from partitioner.formats.graphdef.writing.values import dtype_number
from partitioner.ir import NO_ATTRS, Argument, Attr, Attrs, Function, Operation, Value, attrs_of
from partitioner.ir.attributes import Shape

EFFECTS = "all_effects"

_OWN_ATTRIBUTES = (tf.DEVICE, "shape", "index")
_MOST_FED_OUTPUTS = 1024


def main_nodes(function: Function, templates: Templates, reserved: set[str]) -> list[Node]:
    try:
        for value in (*function.args, *function.body.terminator.operands):
            dtype_number(value.type)
    except GraphError as error:
        raise about(function, error) from None
    return _Main(function, templates, reserved).nodes()


def _split(tensor: str) -> tuple[str, int]:
    name, _, index = tensor.partition(":")
    return name, int(index) if index.isascii() and index.isdigit() and len(index) < 10 else 0


class _Main:
    """A GraphDef does not say what to fetch, so its user goes by the names in the input.

    Passes rebuild control edges from effects, and then only the function's end waits for all of
    them. So that fetching an output still runs the whole step, each output then waits too.
    """

    def __init__(self, function: Function, templates: Templates, reserved: set[str]) -> None:
        self._function = function
        self._graph = graph = Graph(function, templates, in_library=False)
        graph.reserve(reserved)
        self._holders = {
            op.attrs.string(marks.CONTROLS_OF): op
            for op in graph.ops
            if op.kind == tf.NO_OP and marks.CONTROLS_OF in op.attrs and graph.has_imported_edges
        }
        self._controls_of: dict[str, Operation] = {}
        self._placeholders: dict[Value, str] = {}
        self._stand_ins: list[Node] = []
        self._ends: list[tuple[str, str, Attrs, list[Value]]] = []
        """The nodes to add behind the ops: name, kind, attributes and inputs."""
        # In TF1's control flow, waiting for a node that does not run would stop the output too.
        is_v1 = any(kind.startswith(executor.PREFIX) for kind in {op.kind for op in graph.ops})
        self._must_wait = bool(graph.fetch.controls) and not (graph.has_imported_edges or is_v1)
        self._awaited: set[Operation] = set()
        if self._must_wait:
            self._awaited = {each for op in (*graph.ops, graph.fetch) for each in op.controls}
        self._waiting: list[Operation] = []

    def nodes(self) -> list[Node]:
        graph, args = self._graph, self._function.args
        self._name_arguments()
        self._name_outputs()
        if self._must_wait:
            self._name_targets()
        held = set(self._controls_of.values())
        if held:
            graph.ops = [op for op in graph.ops if op not in held]
        graph.name_ops()
        effects = [f"^{graph.claim(EFFECTS)}"] if self._must_wait else []
        graph.more_controls = {op: each for op in self._waiting for each in effects}
        nodes = [*map(self._placeholder, args), *self._stand_ins, *graph.nodes()]
        if effects:
            awaited = [f"^{graph.names[op]}" for op in graph.fetch.controls]
            nodes.append(
                (effects[0][1:], awaited, graph.templates.make(tf.NO_OP, NO_ATTRS, (), ()))
            )
        for name, kind, attrs, values in self._ends:
            types = [each.type for each in values]
            template = graph.templates.make(kind, attrs, types, () if "index" in attrs else types)
            inputs = [graph.references[each] for each in values]
            nodes.append((name, inputs + self._held_controls(name) + effects, template))
        return nodes

    def _listed(self, key: str, length: int = -1) -> list[str]:
        names = entry_names(self._function, key)
        return names if length in (-1, len(names)) else [""] * length

    def _claim(self, wish: str) -> str:
        """Names a node that stands for an argument or a result, and gives it back its edges."""
        name = self._graph.claim(wish)
        if holder := self._holders.pop(wish, None):
            self._graph.names[holder] = name
            self._controls_of[name] = holder
        return name

    def _held_controls(self, name: str) -> list[str]:
        holder = self._controls_of.get(name)
        return [f"^{self._graph.names[op]}" for op in holder.controls] if holder else []

    def _name_arguments(self) -> None:
        """A fed tensor keeps its name, unless its node must keep it in order to be fetched."""
        args = self._function.args
        feeds = [_split(each) for each in self._listed("inputs", len(args))]
        computed = set(map(_split, self._listed("outputs"))) - set(feeds)
        fetched = {name for name, _ in computed} | set(self._listed("control_outputs"))
        fetched -= {arg.name for arg in args}
        several = {name for name, index in feeds if index}
        outputs: dict[str, dict[int, Value]] = {}
        for arg, (name, index) in zip(args, feeds, strict=True):
            is_free = not (name in fetched and (self._graph.is_imported or name in several))
            if is_free and name in several and index < _MOST_FED_OUTPUTS:
                outputs.setdefault(name, {})[index] = arg
            wish = name if is_free and name not in several else ""
            wish = wish or arg.name or arg.attrs.string("tf._user_specified_name")
            claimed = self._claim(wish or f"input_{arg.index}")
            self._graph.references[arg] = self._placeholders[arg] = claimed
        for name, values in outputs.items():
            self._stand_in(self._graph.claim(name), values)

    def _stand_in(self, name: str, fed: dict[int, Value]) -> None:
        """A Placeholder has one output, so `node:1` is that of an IdentityN behind it."""
        filler = next(iter(fed.values()))
        values = [fed.get(index, filler) for index in range(max(fed) + 1)]
        types = [each.type for each in values]
        template = self._graph.templates.make(tf.IDENTITY_N, NO_ATTRS, types, types)
        self._stand_ins.append((name, [self._placeholders[each] for each in values], template))
        for index, value in fed.items():
            self._graph.references[value] = f"{name}:{index}" if index else name

    def _placeholder(self, arg: Argument) -> Node:
        attrs = {
            k: v for k, v in unprefixed(arg.attrs).items() if k[0:1] == "_" or k in _OWN_ATTRIBUTES
        }
        op = attrs.pop(marks.ORIGINAL_OP, "Placeholder")
        if op != "_Arg":
            attrs.setdefault("shape", Shape(arg.type.shape))
        if arg.type.subtypes and "_handle_dtypes" not in attrs:
            attrs["_handle_dtypes"] = tuple(map(plain_dtype, arg.type.subtypes))
            attrs["_handle_shapes"] = shapes_of(arg.type.subtypes)
        name = self._placeholders[arg]
        try:
            template = self._graph.templates.make(f"tf.{op!s}", attrs_of(attrs), (), [arg.type])
        except GraphError as error:
            raise about(self._function, error, arg.label) from None
        return name, self._held_controls(name), template

    def _name_outputs(self) -> None:
        returned = self._graph.returned
        outputs: dict[str, dict[int, Value]] = {}
        tensors = self._listed("outputs", len(returned))
        for position, (value, tensor) in enumerate(zip(returned, tensors, strict=True)):
            attrs: dict[str, Attr] = unprefixed(self._function.result_attrs[position])
            if attrs.pop(marks.ORIGINAL_OP, None) == "_Retval":
                name = self._claim(str(attrs.pop(marks.NAME, tensor)))
                attrs.setdefault("index", position)
                self._ends.append((name, "tf._Retval", attrs_of(attrs), [value]))
                continue
            name, index = _split(tensor or f"output_{position}")
            if outputs.setdefault(name, {}).setdefault(index, value) is not value:
                outputs[f"{name}:{position}"] = {0: value}
        for name, values in outputs.items():
            self._name_output(name, values)

    def _name_output(self, name: str, values: dict[int, Value]) -> None:
        graph, first = self._graph, next(iter(values.values()))
        op = first.op
        if op is None and (graph.references[first] == name or graph.has_imported_edges):
            return
        is_own = all(each.op is op and each.index == index for index, each in values.items())
        if op is not None and is_own and op.name == name and op not in graph.names:
            if not self._must_wait or self._add_wait(op, (tf.IDENTITY, tf.IDENTITY_N)):
                graph.names[op] = graph.claim(name)
                return
            values = dict(enumerate(op.results))
        if sorted(values) == list(range(len(values))):
            kind = tf.IDENTITY if len(values) == 1 else tf.IDENTITY_N
            self._ends.append(
                (graph.claim(name), kind, NO_ATTRS, [values[i] for i in sorted(values)])
            )
        else:
            for index, value in values.items():
                wish = f"{name}/output_{index}" if index else name
                self._ends.append((graph.claim(wish), tf.IDENTITY, NO_ATTRS, [value]))

    def _name_targets(self) -> None:
        graph = self._graph
        by_name = {op.name: op for op in graph.ops}
        ends = {name for name, *_ in self._ends}
        for name in dict.fromkeys(self._listed("control_outputs")):
            op = by_name.get(name)
            if name in ends or op in graph.names:
                continue
            if op is not None and self._add_wait(op, (tf.NO_OP,)):
                graph.names[op] = graph.claim(name)
            # A function's targets all run together. A GraphDef's may each stand for the step.
            elif op is None or op.kind == tf.NO_OP or graph.is_imported:
                self._ends.append((graph.claim(name), tf.NO_OP, NO_ATTRS, []))

    def _add_wait(self, op: Operation, kinds: Sequence[str]) -> bool:
        """Has the op itself wait for the effects, if it does no work and none of them needs it."""
        users = {user for result in op.results for user in result.users}
        can_wait = op.kind in kinds and op not in self._awaited and users <= {self._graph.fetch}
        if can_wait:
            self._waiting.append(op)
        return can_wait
