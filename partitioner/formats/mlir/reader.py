"""Reads a module from MLIR text."""

import functools
import re
import sys
from collections.abc import Sequence

from partitioner.diagnostics import MalformedInputError, count, quote
from partitioner.dialects import executor
from partitioner.formats.bounds import OpBudget
from partitioner.formats.containers import decoded
from partitioner.formats.mlir.attribute_text import attribute_text
from partitioner.formats.mlir.custom_syntax import SHORT_NAMES, SYNTAX
from partitioner.formats.mlir.generic_forms import RESHAPE, unwrapped
from partitioner.formats.mlir.locations import is_plain_name, node_name, source_line
from partitioner.formats.mlir.op_parser import RESULT_NAMES, OpParser, Use, has_control_result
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

# One op on one line, as MLIR prints it. This is nearly every line of a real model.
_PRINTED_OP = re.compile(
    r"(?:(%[\w$.-]+)(?::([0-9]{1,9}))?(?:, (%[\w$.-]+))? = )?"
    r"(tf_executor\.island(?:\(([^()\n]*)\))? wraps )?"
    r'"(tf\.\w+)"\(([^()\n]*)\) ([^\r\n]*)',
    re.ASCII,
)

_Signature = tuple[Attrs, list[Type], list[Type]]


def read_mlir(data: bytes, limits: Limits | None = None) -> Module:
    """The module is not verified yet."""
    return _Reader(decoded(data), OpBudget(limits or Limits())).module()


class _Reader(OpParser):
    def __init__(self, text: str, budget: OpBudget) -> None:
        super().__init__(text)
        self._budget = budget
        self._locations: dict[str, str] = {}
        self._signatures: dict[tuple[str, str], _Signature] = {}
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
                self.operation(module.body)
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

    def operation(self, block: Block) -> None:
        self._budget.spend(1)
        self.start = self.pos
        in_graph = executor.is_graph(block)
        if self.pos >= self._line_end and (printed := _PRINTED_OP.match(self.text, self.pos)):
            self._line_end = printed.end()
            if self._repeat_signature(printed, block, in_graph):
                return
        self._any_operation(block, in_graph)

    def _repeat_signature(self, printed: re.Match[str], block: Block, in_graph: bool) -> bool:
        """The fast way: reads an op whose attributes and types are spelled as an earlier op's.

        It declines, with nothing changed, whatever is unusual or wrong.
        """
        name, size, control, wraps, waits, kind, inputs, rest = printed.groups()
        rest, located, location = rest.partition(" loc(")
        signature = self._signatures.get((kind, rest))
        if signature is None or in_graph != bool(wraps):
            return False
        attrs, input_types, types = signature
        values = self.values
        operands = self._known(inputs, Value) if inputs else []
        controls = self._known(waits, Operation) if waits else ()
        if operands is None or controls is None or [each.type for each in operands] != input_types:
            return False
        if wraps and not control:
            name, control = None, None if size else name
        if (
            len(types) != (int(size) if size else 1 if name else 0)
            or bool(control) != in_graph
            or name in values
            or control in values
            or (control and name == control)
        ):
            return False
        label = (name or control or "%")[1:]
        op = Operation(sys.intern(kind), operands, types, attrs, label, self.start)
        op.controls = controls
        if name:
            values[name] = op.results
        if control:
            values[control] = (op,)
        block.insert(op)
        self.advance(printed.end() - len(located) - len(location))
        if self.text.startswith("loc", self.pos):
            self._locate(op)
        return True

    def _known(self, names: str, wanted: type[Use]) -> list | None:  # type: ignore[type-arg]
        found = []
        for name in names.split(", "):
            uses = self.values.get(name)
            if uses is None:
                name, _, index = name.partition("#")
                if not (index.isdecimal() and len(index) < 10):
                    return None
                at = int(index)
                uses = self.values.get(name, ())[at : at + 1]
            if not uses or not isinstance(uses[0], wanted):
                return None
            found.append(uses[0])
        return found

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
        start = self.pos
        regions, attrs, inputs, results = self.signature(kind)
        if not regions:
            self._signatures[kind, self.text[start : self.end]] = attrs, inputs, results
        self.check_types(uses, inputs)
        op = self.build(kind, uses, results, attrs, regions)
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
