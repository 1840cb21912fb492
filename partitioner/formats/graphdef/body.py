"""Makes the ops and edges of one graph: the main one, or a function's."""

import difflib
from collections.abc import Container, Iterable, Sequence

from partitioner.diagnostics import Finding, GraphError, PartitionError, count, quote
from partitioner.dialects import executor
from partitioner.formats.bounds import OpBudget
from partitioner.formats.graphdef import marks
from partitioner.formats.graphdef.definitions import Definitions
from partitioner.formats.graphdef.dtypes import ELEMENTS
from partitioner.formats.graphdef.source import Node, Nodes, Source
from partitioner.formats.graphdef.templates import (
    OUTPUT_SHAPES,
    Template,
    make_template,
    names_whole_output,
    shapes_in,
)
from partitioner.formats.places import Places
from partitioner.ir import Function, Operation, Type, Value
from partitioner.ir.attributes import Shape
from partitioner.ir.topological import sort_graph
from partitioner.ir.types import named_type, tensor_type
from partitioner.ir.verifier import invalid, too_deep

_UNTYPED = named_type("<untyped>")
"""A result of an op without a definition, until a consumer tells its dtype."""
_LAST_RESORT = named_type("!tf_type.variant")
_BY_DTYPE = {each.dtype: each for each in ELEMENTS.values() if not each.is_ref}
_MOST_NAMES_SEARCHED = 5000
_LAST_PRODUCER_WITHOUT_SCALARS = 21
"""Up to this version of GraphDef, a Placeholder's empty shape is an unknown one."""


def needed_for(roots: Iterable[Value | Operation], fed: Container[Value] = ()) -> set[Operation]:
    """The nodes that must run for these values and nodes."""
    pending = list(roots)
    needed: set[Operation] = set()
    while pending:
        item = pending.pop()
        op = item if isinstance(item, Operation) else None if item in fed else item.op
        if op is not None and op not in needed:
            needed.add(op)
            pending += [*op.operands, *op.controls]
            if op.kind == executor.SOURCE:
                pending += op.results[1].users
    return needed


def _have_dtypes(values: list[Value], dtypes: list[str] | None) -> bool:
    return dtypes is None or (
        len(values) == len(dtypes)
        and all(each.type.dtype == dtypes[index] for index, each in enumerate(values))
    )


class Shared:
    """What the graphs of one input share."""

    def __init__(
        self, source: Source, definitions: Definitions, budget: OpBudget, warnings: list[Finding]
    ) -> None:
        self.source = source
        self.definitions = definitions
        self.budget = budget
        self.warnings = warnings
        self.places = Places()
        self.templates: dict[object, Template] = {}

    def template(self, node: Node, mark: int) -> Template:
        try:
            try:
                attrs = self.source.decode_attrs(node.attrs)
                is_old = self.source.graph.versions.producer <= _LAST_PRODUCER_WITHOUT_SCALARS
                if is_old and node.op == "Placeholder" and attrs.get("shape") == Shape(()):
                    attrs = {**attrs, "shape": Shape(None)}
                return make_template(node, attrs, self.definitions, 4 * self.budget.limit)
            except RecursionError:
                raise too_deep("Attributes") from None
        except PartitionError as error:
            diagnostic = error.diagnostics[0]
            diagnostic.message = f"{quote(node.name)}: {diagnostic.message}"
            error.findings[0].source_locations = [mark]
            raise error.at(self.places.locate(mark), node.name) from None


class Body:
    """Call `read`, then `find` for what the graph returns, then `finish`."""

    def __init__(self, function: Function, shared: Shared, in_library: bool) -> None:
        self.function = function
        self.ops: list[Operation] = []
        self.nodes: dict[str, Operation] = {}
        self.awaited: dict[str, Operation] = {}
        """The nodes that a control edge starts at, by their reference."""
        self.is_sorted = True
        self._shared = shared
        self._in_library = in_library
        self._values: dict[str, Value] = {arg.name: arg for arg in function.args}
        self._values |= {f"{arg.name}:0": arg for arg in function.args}
        self._outputs: dict[Operation, dict[str, range]] = {}
        self._undefined: dict[Operation, dict[str, int]] = {}
        """The ops without a definition, and the names that their results have been given."""

    def read(self, listed: Nodes) -> None:
        shared, ops, nodes, outputs = self._shared, self.ops, self.nodes, self._outputs
        values, awaited, templates = self._values, self.awaited, shared.templates
        in_library = self._in_library
        waiting: list[tuple[Operation, Node, Template]] = []
        mark = shared.places.reserve(listed.pointer, len(listed.nodes))
        for node in listed.nodes:
            key: object = node.op, node.device, node.attrs
            template = templates.get(key)
            if template is None:
                template = templates[key] = shared.template(node, mark)
            kind, types, named_outputs = template.kind, template.types, template.outputs
            operands: list[Value] = []
            controls: list[Operation] = []
            is_waiting = kind == executor.SOURCE
            for reference in node.inputs:
                value = values.get(reference)
                if value is None:
                    found = awaited.get(reference) or self._known(reference)
                    if not isinstance(found, Value):
                        if found is None:
                            is_waiting = True
                        else:
                            controls.append(found)
                        continue
                    value = found
                operands.append(value)
            if len(types) > 3:
                shared.budget.spend(len(types) // 4)  # Four results weigh as much as an op.
            name = node.name
            op = Operation(kind, operands, types, template.attrs, name, mark)
            if controls:
                op.controls = controls
            if name in nodes or name in values or not name or ":" in name or name.startswith("^"):
                raise self._bad_name(op)
            nodes[name] = op
            if named_outputs is None:
                self._undefined[op] = {}
            elif in_library:
                outputs[op] = named_outputs
                if template.first_output:
                    values[name + template.first_output] = op.results[0]
            elif types:
                values[name] = op.results[0]
            if is_waiting or not _have_dtypes(operands, template.dtypes):
                waiting.append((op, node, template))
            ops.append(op)
            mark += 1
        for op, node, template in waiting:
            self._connect(op, node.inputs, template.dtypes)

    def find(self, reference: str, user: Operation) -> Value | Operation:
        """A value for `name`, `name:1` or a function's `name:output:1`, and an op for `^name`."""
        found = self._values.get(reference) or self._known(reference) or self._invent(reference)
        if found is None:
            message, fix = self._why_unknown(reference)
            raise GraphError("unknown-name", f"{user.label} uses {message}.", fix, user)
        return found

    def find_all(self, reference: str, user: Operation) -> Sequence[Value | Operation]:
        """Also takes a function's `name:output`, for all tensors of that output, and `^argument`.

        A function starts once it has its arguments, so waiting for one needs no edge.
        """
        if self._in_library and reference[:1] == "^":
            # Any other value of a function has a colon in its name.
            if ":" not in reference and reference[1:] in self._values:
                return []
        elif self._in_library and names_whole_output(reference):
            name, _, output = reference.partition(":")
            op = self.nodes.get(name)
            if op in self._undefined:
                reference += ":0"
            elif op is not None and (positions := self._outputs[op].get(output)) is not None:
                self._shared.budget.spend(len(positions) // 4)
                return op.results[positions.start : positions.stop]
        return [self.find(reference, user)]

    def is_defined(self, op: Operation) -> bool:
        return op not in self._undefined

    def expect(self, value: Value, dtype: str) -> bool:
        """Whether the value has the dtype. One that has none yet gets it."""
        if value.type is _UNTYPED:
            value.type = tensor_type(_BY_DTYPE[dtype])
        return value.type.dtype == dtype

    def finish(self, returned: Sequence[Value], controls: Sequence[Operation]) -> None:
        graph = Operation(executor.GRAPH, [], [each.type for each in returned])
        block = graph.add_region()
        block.set_ops(self.ops)
        if not self.is_sorted:
            sort_graph(block)
        fetch = Operation(executor.FETCH, list(returned))
        fetch.controls = list(dict.fromkeys(controls))
        block.insert(fetch)
        self.function.body.insert(graph)
        self.function.set_returned(graph.results)

    def _known(self, reference: str) -> Value | Operation | None:
        if reference[:1] == "^":
            op = self.nodes.get(reference[1:])
            if op is not None:
                self.awaited[reference] = op
            return op
        name, output, index = self._split(reference)
        op = self.nodes.get(name)
        if op is None or op in self._undefined or index < 0:
            return None
        size = len(op.results) - int(op.kind == executor.SOURCE)
        if output:
            positions = self._outputs[op].get(output, range(0))
            index, size = positions.start + index, positions.stop
        if index >= size:
            return None
        value = self._values[reference] = op.results[index]
        return value

    def _split(self, reference: str) -> tuple[str, str, int]:
        """The node, the output's name if there is one, and the index, or -1 for a bad one."""
        name, _, rest = reference.partition(":")
        output, _, digits = rest.rpartition(":")
        is_number = digits.isascii() and digits.isdigit() and len(digits) < 10
        if output and not self._in_library:
            return name, output, -1
        return name, output, int(digits) if is_number else 0 if name == reference else -1

    def _invent(self, reference: str) -> Value | None:
        """An op without a definition has the results that are asked of it."""
        name, output, index = self._split(reference)
        op = self.nodes.get(name)
        if op is None or op not in self._undefined or index < 0:
            return None
        if output:
            names = self._undefined[op]
            index = names.setdefault(f"{output}:{index}", len(names))
        self._shared.budget.spend(max(index - len(op.results), 0))
        while len(op.results) <= index:
            op.add_result(_UNTYPED)
        return op.results[index]

    def _connect(self, op: Operation, references: Sequence[str], dtypes: list[str] | None) -> None:
        found = [each for reference in references for each in self.find_all(reference, op)]
        operands = [each for each in found if isinstance(each, Value)]
        if dtypes is not None and len(operands) != len(dtypes):
            problem = f"needs {count(len(dtypes), 'input')} and has {len(operands)}"
            raise invalid(op, problem, "Correct its inputs, or the attribute that counts them.")
        for value, dtype in zip(operands, dtypes or (), strict=False):
            if not self.expect(value, dtype):
                problem = f"needs a tensor of {dtype}, and {value.label} is {value.type}"
                raise invalid(op, problem, "Correct its dtype, or add a Cast.", "type-mismatch")
        self.is_sorted = False
        if op.kind == executor.SOURCE:
            # The back edge runs from this sink to its source, and is no edge of the IR.
            op.set_operands([])
            op.controls = ()
            source, op = op, Operation(executor.SINK, [], (), op.attrs)
            op.derive_from(source)
            self.ops.append(op)
            source.result.type = operands[0].type
            operands = [source.results[1], *operands]
        op.set_operands(operands)
        op.controls = [each for each in found if isinstance(each, Operation)]

    def type_undefined_ops(self) -> None:
        """Completes the results of ops without a definition, once all their uses are known."""
        guessed = []
        for op, names in self._undefined.items():
            shapes = shapes_in(op.attrs.get(OUTPUT_SHAPES)) or []
            while len(op.results) < len(shapes):
                op.add_result(_UNTYPED)
            stated = [op.attrs.get(name) for name in ("dtype", "out_type", "T")]
            guess = next((each for each in stated if isinstance(each, Type)), _LAST_RESORT)
            is_ordered = list(names) == [f"{n.partition(':')[0]}:{i}" for i, n in enumerate(names)]
            is_ordered &= len({each.partition(":")[0] for each in names}) <= 1
            if not is_ordered or any(each.type is _UNTYPED for each in op.results):
                guessed.append(op)
            for result in op.results:
                element = guess if result.type is _UNTYPED else result.type.element
                has_shape = is_ordered and len(shapes) == len(op.results)
                result.type = tensor_type(element, shapes[result.index] if has_shape else None)
            if names:
                op.attrs = op.attrs.updated({marks.OUTPUT_NAMES: tuple(names)})
        if guessed:
            message = (
                f"{guessed[0].label} is a custom op without an OpDef, and its uses do not tell"
                " the dtypes or the order of its outputs. They are guessed."
            )
            fix = "Pass the op's OpDef in the option `op_defs`."
            self._shared.warnings.append(
                Finding("guessed-outputs", message, fix, guessed, "warning")
            )

    def _why_unknown(self, reference: str) -> tuple[str, str]:
        name = reference.removeprefix("^").partition(":")[0]
        op = self.nodes.get(name)
        if op is not None:
            outputs = ", ".join(map(quote, self._outputs.get(op) or ()))
            has = f"the outputs {outputs}" if outputs else count(len(op.results), "output")
            form = "node:output:0" if self._in_library else "node:0"
            return f"{quote(reference)}, and {op.label} has {has}", f"Write `{form}` or `^node`."
        candidates = list(self.nodes)[:_MOST_NAMES_SEARCHED] if len(name) < 500 else []
        close = difflib.get_close_matches(name, candidates, n=1)
        fix = f"Did you mean {quote(close[0])}?" if close else "Add it, or correct the name."
        return f"{quote(reference)}, and no node has that name", fix

    def _bad_name(self, op: Operation) -> GraphError:
        if op.name and ":" not in op.name and op.name[0] != "^":
            message = f"Two nodes or arguments are named {quote(op.name)}."
            return GraphError("duplicate-name", message, "Rename one of them.", op)
        fix = "Give it a name without `:` and without `^` at its start."
        return GraphError("invalid-name", f"A node has the name {quote(op.name)}.", fix, op)
