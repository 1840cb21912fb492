"""Reads a module from MLIR text."""

import functools
import re
from collections.abc import Sequence
from typing import cast

from partitioner.diagnostics import GraphError, MalformedInputError, count, quote
from partitioner.dialects import executor
from partitioner.formats.bounds import OpBudget
from partitioner.formats.containers import decoded
from partitioner.formats.mlir.attribute_text import attribute_text
from partitioner.formats.mlir.custom_syntax import SHORT_NAMES, SYNTAX
from partitioner.formats.mlir.generic_forms import RESHAPE, unwrapped
from partitioner.formats.mlir.locations import is_plain_name, node_name, source_line
from partitioner.formats.mlir.op_parser import (
    RESULT_NAMES,
    OpParser,
    Signature,
    Use,
    has_control_result,
)
from partitioner.formats.mlir.scanner import BARE_ID, STRING, SUFFIX_ID, place_in
from partitioner.ir import Attr, Attrs, Block, Function, Module, Operation, Type, Value, attrs_of
from partitioner.ir.attributes import string_attr
from partitioner.ir.core import MAX_NESTING
from partitioner.ir.literals import string_literal
from partitioner.ir.types import CONTROL
from partitioner.limits import Limits
from partitioner.ops.verify import RESOURCES

_ALIAS = re.compile(rf"([#!]{SUFFIX_ID})\s*=")
_LOCATION_ALIAS = re.compile(rf"{STRING}|#{SUFFIX_ID}")
_WRAPS = re.compile(r"tf_executor\.island\s*(?:\([^()]*\)\s*)?wraps\b")
_SPLIT_MARKER = re.compile(r"^[ \t]*// -----(?://.*|[ \t\r]*)$", re.MULTILINE)
_LONGEST_LOCATION = 2000

# The start of an op as MLIR prints it on one line. This is nearly every line of a real model.
_PRINTED_OP = re.compile(
    r"(?:(%[a-z_0-9A-Z$.-]++)(?::([0-9]{1,9}))?(?:, (%[a-z_0-9A-Z$.-]++))? = )?"
    r"(tf_executor\.island(?:\(([^)]*+)\))? wraps )?"
    r'"(tf\.[A-Za-z0-9_]++)"\(([^)]*+)\) '
)
_Printed = tuple[str, str, str, str, str, str, str]


def read_mlir(data: bytes, limits: Limits | None = None) -> Module:
    """The module is not verified yet."""
    return _Reader(decoded(data), OpBudget(limits or Limits())).module()


class _Reader(OpParser):
    def __init__(self, text: str, budget: OpBudget) -> None:
        super().__init__(text)
        self._budget = budget
        self._locations: dict[str, str] = {}
        self._signatures: dict[tuple[str, str], Signature] = {}
        self._line_end = 0
        """The fast way scans to the end of its line, so it gets one try on each."""

    def module(self) -> Module:
        module = Module()
        resources: Attr | None = None
        while self.pos < len(self.text):
            if module.body.first is not None:
                self._refuse_second_input()
            if self.accept("{-#"):
                resources = self._metadata("#-}", 0).get("dialect_resources", resources)
            elif alias := self.match(_ALIAS):
                self._alias(alias[1])
            else:
                self.operation(module.body, in_graph=False)
        only = module.body.first
        if only is None:
            raise self.error("The text holds no module.", "Send a module or its functions.")
        if isinstance(only, Module) and only.next is None:
            only.detach()
            module = only
        if resources is not None:
            module.attrs = module.attrs.updated({RESOURCES: resources})
        written = {op.source_location: op.loc for op in self.located if isinstance(op, Operation)}
        module.line_of = functools.partial(source_line, written, self._locations)
        self._resolve_locations()
        module.locate = functools.partial(place_in, self.text)
        return module

    def _refuse_second_input(self) -> None:
        """Test files and logs of dumps hold inputs that have nothing to do with each other."""
        if marker := _SPLIT_MARKER.search(self.text, self.end, self.pos):
            message = "The text holds several inputs, with `// -----` between them."
            fix = "Send each on its own, or remove these lines if the parts are one module."
            error = MalformedInputError("several-inputs", message, fix)
            raise error.at(place_in(self.text, marker.start()))

    def _alias(self, name: str) -> None:
        self.deepest = 0
        if name.startswith("!"):
            self.type_aliases[name] = self.type()
            self.alias_texts[name] = self.type_aliases[name].text
        elif location := self.location():
            self._locations[name] = location
        else:
            self.attribute_aliases[name] = self.attribute()
            self.alias_texts[name] = attribute_text(self.attribute_aliases[name])
        self.alias_depths[name] = self.deepest

    def _metadata(self, closer: str, depth: int) -> Attrs:
        """The `key: value` pairs between `{-#` and `#-}`."""
        entries: dict[str, Attr] = {}
        while not self.accept(closer):
            key = self.name()
            self.expect(":")
            if depth < MAX_NESTING and self.accept("{"):
                entries[key] = self._metadata("}", depth + 1)
            else:
                entries[key] = string_attr(self.string()) if self.peek('"') else self.name()
            self.accept(",")
        return attrs_of(entries)

    def operation(self, block: Block, in_graph: bool) -> None:
        self._budget.spend(1)
        self.start = self.pos
        if self.pos >= self._line_end:
            end = self.text.find("\n", self.pos)
            self._line_end = len(self.text) if end < 0 else end
            printed = _PRINTED_OP.match(self.text, self.pos, self._line_end)
            if printed is not None and self._printed_operation(printed, block, in_graph):
                return
        self._any_operation(block, in_graph)

    def _printed_operation(self, printed: re.Match[str], block: Block, in_graph: bool) -> bool:
        """The fast way. It declines, with nothing changed, whatever is unusual or wrong."""
        name, size, control, wraps, waits, kind, inputs = cast(_Printed, printed.groups(""))
        if wraps and not control:
            name, control = "", "" if size else name
        values = self.values
        if (
            in_graph != bool(wraps)
            or in_graph != bool(control)
            or name in values
            or control in values
            or (in_graph and name == control)
        ):
            return False
        start = printed.end()
        rest = self.text[start : self._line_end]
        location = rest.rfind(" loc(")
        spelling = rest.rstrip() if location < 0 else rest[:location]
        signature = self._signatures.get((kind, spelling)) or self._signature(kind, spelling, start)
        if signature is None or len(signature.results) != (int(size) if size else int(bool(name))):
            return False
        operands = self._operands(inputs, signature.inputs)
        if operands is None:
            return False
        controls: list[Operation] = []
        if waits:
            for each in waits.split(", "):
                awaited = self._known(each)
                if not isinstance(awaited, Operation):
                    return False
                controls.append(awaited)
        end = self.end
        self.advance(start + len(spelling))
        loc = self.location()
        if self.peek("{") or self.peek("loc"):  # The island's own.
            self.pos, self.end = self.start, end
            return False
        label = (name or control)[1:]
        op = Operation(
            signature.kind, operands, signature.results, signature.attrs, label, self.start
        )
        if controls:
            op.controls = controls
        if name:
            values[name] = op.results
        if control:
            values[control] = [op]
        block.insert(op)
        if loc:
            op.loc = loc
            self.located.append(op)
        return True

    def _signature(self, kind: str, spelling: str, start: int) -> Signature | None:
        """Reads ahead what follows an op's operands, if that is the spelling and has no region."""
        pos, end, depth = self.pos, self.end, self.depth
        self.advance(start)
        try:
            properties = self.properties()
            found = None if self.peek("(") else self.signature(kind, properties)
        except GraphError:  # The general way finds the op's first fault.
            found = None
        if found is not None and self.end == start + len(spelling):
            self._signatures[kind, spelling] = found
        self.pos, self.end, self.depth = pos, end, depth
        return self._signatures.get((kind, spelling))

    def _operands(self, listed: str, types: list[Type]) -> list[Value] | None:
        names = listed.split(", ") if listed else []
        if len(names) != len(types):
            return None
        operands = []
        for index, name in enumerate(names):
            value = self._known(name)
            if not isinstance(value, Value) or value.type is not types[index]:
                return None
            operands.append(value)
        return operands

    def _known(self, name: str) -> Use | None:
        uses = self.values.get(name)
        if uses is not None:
            return uses[0] if uses else None
        name, _, digits = name.partition("#")
        if not (digits.isascii() and digits.isdigit() and len(digits) < 10):
            return None
        uses = self.values.get(name, [])
        return uses[int(digits)] if int(digits) < len(uses) else None

    def _any_operation(self, block: Block, in_graph: bool) -> None:
        start = self.start
        names = self.match(RESULT_NAMES)
        is_wrapped = _WRAPS.match(self.text, self.pos) is not None
        if is_wrapped:
            op = self._wrapped(in_graph)
        else:
            op = self._generic() if self.peek('"') else self._custom()
            if in_graph and not op.kind.startswith(executor.PREFIX):
                message = f"{quote(op.kind)} stands directly in a tf_executor.graph."
                raise self.fault(message, "Put `tf_executor.island wraps` before it.")
            self._locate(op)
            if op.kind == executor.ISLAND and in_graph:
                op = unwrapped(op)
        op.source_location = start
        block.insert(op)
        if names:
            can_be_awaited = has_control_result(op.kind) or (
                in_graph and not op.kind.startswith(executor.PREFIX)
            )
            self._bind(names[1], op, [*op.results, op] if can_be_awaited else op.results)

    def _bind(self, names: str, op: Operation, results: Sequence[Use]) -> None:
        groups = [each.partition(":") for each in names.split(",")]
        sizes = [int(size or 1) for _, _, size in groups]
        if 0 in sizes or sum(sizes) != len(results):
            message = f"{op.kind} has {count(len(results), 'result')}, not {sum(sizes)}."
            raise self.fault(message, "Name each of its results.")
        first = 0
        for (name, _, _), size in zip(groups, sizes, strict=True):
            self.define(name.strip(), results[first : first + size])
            first += size
        op.name = op.origin = groups[0][0].strip()[1:]

    def _generic(self) -> Operation:
        kind = self.name()
        if "." not in kind:
            raise self.fault(f"{quote(kind)} has no dialect.", "Write a name such as tf.Relu.")
        uses = self.enclosed("(", self.use)
        properties = self.properties()
        regions = self.regions(kind) if self.peek("(") else []
        signature = self.signature(kind, properties)
        self.check_types(uses, signature.inputs)
        op = self.build(kind, uses, signature.results, signature.attrs, regions)
        return RESHAPE[kind](self, op) if kind in RESHAPE else op

    def _custom(self) -> Operation:
        word = self.require(BARE_ID, "an op")[0]
        kind = SHORT_NAMES.get(word, word)
        if kind not in SYNTAX:
            message = f"{quote(kind)} is written in a custom syntax that cannot be read."
            fix = "Print the module in the generic form, with --mlir-print-op-generic."
            raise self.fault(message, fix, "unsupported-syntax")
        op = SYNTAX[kind](self, kind)
        return RESHAPE[kind](self, op) if kind == "tf_device.replicate" else op

    def _wrapped(self, in_graph: bool) -> Operation:
        if not in_graph:
            raise self.fault("An island is not in a tf_executor.graph.", "Move it into one.")
        self.expect(executor.ISLAND)
        controls = self.enclosed("(", self.use) if self.peek("(") else []
        self.expect("wraps")
        op = self._generic()
        self._locate(op)
        attrs = self.optional_dictionary()
        awaited = [each for each in controls if isinstance(each, Operation)]
        if not attrs and len(awaited) == len(controls) and not op.kind.startswith(executor.PREFIX):
            op.controls = awaited
            self._locate(op)
            return op
        # Only an explicit island can say this. Equal locations make MLIR print it as `wraps`.
        body = Block()
        body.extend([op, Operation(executor.YIELD, list(op.results))])
        types = [*(result.type for result in op.results), CONTROL]
        island = self.build(executor.ISLAND, controls, types, attrs, [body])
        for each in (island, *body.ops):
            each.loc = op.loc or '"island":0:0'
            self.located.append(each)
        return island

    def _locate(self, op: Operation) -> None:
        if location := self.location():
            op.loc = op.loc or location
            self.located.append(op)

    def _resolve_locations(self) -> None:
        """Writes aliases out, and names each op after the node that its location names."""
        expanded: dict[str, str] = {}

        def expand(location: str) -> str:
            # Of a location that is too long already, only the name near its start is wanted.
            most = 0 if len(location) <= _LONGEST_LOCATION else 64
            text = _LOCATION_ALIAS.sub(lambda use: expanded.get(use[0], use[0]), location, most)
            if len(text) <= _LONGEST_LOCATION:
                return text
            # A deep Python stack, written out for every op, would dwarf the graph.
            return string_literal(name) if (name := node_name(text)) else "unknown"

        for alias, location in self._locations.items():
            expanded[alias] = expand(location)
        for owner in dict.fromkeys(self.located):
            location = expanded.get(owner.loc) or expand(owner.loc)
            if any(use[0] == "#" for use in _LOCATION_ALIAS.findall(location)):
                location = "unknown"
            name = "" if isinstance(owner, Function | Module) else node_name(location)
            if name:
                owner.name = name
                if isinstance(owner, Operation):
                    owner.origin = name
            is_said = location == "unknown" or (name and is_plain_name(location))
            owner.loc = "" if is_said else location
