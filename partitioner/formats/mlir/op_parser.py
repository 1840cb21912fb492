"""Reads operands, regions and the generic form of ops, and builds the IR from them."""

import re
import sys
from collections.abc import Callable, Sequence

from partitioner.diagnostics import GraphError, count, quote
from partitioner.dialects import executor
from partitioner.formats.mlir.attribute_parser import AttributeParser
from partitioner.formats.mlir.properties import properties_of
from partitioner.formats.mlir.scanner import SUFFIX_ID
from partitioner.ir import NO_ATTRS, Argument, Attrs, Block, Operation, Type, Value
from partitioner.ir.attributes import PROPERTIES
from partitioner.ir.core import MAX_NESTING
from partitioner.ir.types import CONTROL

VALUE_NAME = re.compile(rf"%{SUFFIX_ID}")
_USE = re.compile(rf"(%{SUFFIX_ID})(?:#([0-9]{{1,9}}))?")
_LABEL = re.compile(rf"\^{SUFFIX_ID}")

Use = Value | Operation
"""What `%name` stands for. An op stands for its own control result."""


class Parameter:
    """A block argument that has been read before its region."""

    def __init__(self, name: str, type: Type, attrs: Attrs = NO_ATTRS, loc: str = "") -> None:
        self.name = name
        self.type = type
        self.attrs = attrs
        self.loc = loc


class Signature:
    """What the ops of one kind share whose attributes and types are spelled alike."""

    def __init__(self, kind: str, attrs: Attrs, inputs: list[Type], results: list[Type]) -> None:
        self.kind = sys.intern(kind)
        self.attrs = attrs
        self.inputs = inputs
        self.results = results


class OpParser(AttributeParser):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.values: dict[str, Sequence[Use]] = {}
        self.located: list[Operation | Argument] = []
        """Whose `loc` is still as written. Its aliases may be defined at the end of the file."""
        self.start = 0
        """Where the op that is being read begins."""
        self._nesting = 0

    def operation(self, block: Block, in_graph: bool) -> None:
        """Reads one op with its result names, and appends it to `block`."""
        raise NotImplementedError

    def fault(self, message: str, fix: str, code: str = "invalid-op") -> GraphError:
        return self.error(message, fix, code, self.start)

    def define(self, name: str, uses: Sequence[Use]) -> None:
        if name in self.values:
            raise self.fault(f"{quote(name)} is defined twice.", "Rename one.", "duplicate-name")
        self.values[name] = uses

    def use(self) -> Use:
        found = self.require(_USE, "a value such as %0")
        uses, index = self.values.get(found[1], ()), int(found[2] or 0)
        if index >= len(uses):
            fix = "Define it before this op, in this region or an enclosing one."
            message = f"{quote(found[0])} is not defined."
            raise self.error(message, fix, "unknown-name", found.start())
        return uses[index]

    def uses(self) -> list[Use]:
        """A list without brackets, which may be empty."""
        return self.separated(self.use) if self.peek("%") and not self._starts_op() else []

    def _starts_op(self) -> bool:
        return RESULT_NAMES.match(self.text, self.pos) is not None

    def check_types(self, uses: Sequence[Use], types: Sequence[Type]) -> None:
        if len(uses) != len(types):
            message = f"The op has {count(len(uses), 'operand')} and {count(len(types), 'type')}."
            raise self.fault(message, "List one type for each operand.")
        for index, use in enumerate(uses):
            type = types[index]
            actual = use.type if isinstance(use, Value) else CONTROL
            if actual is not type:
                message = f"Operand {index} is {actual}, and the op lists it as {type}."
                raise self.fault(message, "Give both the same type.", "type-mismatch")

    def location(self) -> str:
        if not self.keyword("loc"):
            return ""
        self.expect("(")
        text = self.location_text(aliases=True)
        self.expect(")")
        return text

    def parameter(self) -> Parameter:
        name = self.require(VALUE_NAME, "an argument such as %arg0")[0]
        self.expect(":")
        return Parameter(name, self.type(), self.optional_dictionary(), self.location())

    def region(self, owner: str, parameters: Sequence[Parameter] = ()) -> Block:
        """Reads a region of an op of the kind `owner`. Its names are forgotten at its end."""
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            message = f"Regions are nested more than {MAX_NESTING} levels deep."
            raise self.fault(message, "Move inner regions into functions.", "too-deep")
        start, outer = self.start, self.values
        if owner in ("func.func", "builtin.module"):
            self.values = {}
        known = len(self.values)
        block, in_graph = Block(), owner == executor.GRAPH
        self.expect("{")
        if self.match(_LABEL):
            if self.peek("("):
                parameters = self.enclosed("(", self.parameter)
            self.expect(":")
        for each in parameters:
            if not each.name:
                raise self.fault("An argument has no name.", "Write it as `%arg0: type`.")
            arg = block.add_argument(each.type, each.name[1:], each.attrs)
            self.define(each.name, (arg,))
            if each.loc:
                arg.loc = each.loc
                self.located.append(arg)
        while not self.accept("}"):
            if self.peek("^"):
                raise self._several_blocks()
            self.operation(block, in_graph)
        while self.values is outer and len(outer) > known:
            outer.popitem()
        self.start, self.values = start, outer
        self._nesting -= 1
        return block

    def _several_blocks(self) -> GraphError:
        fix = "Write branches and loops as tf.IfRegion and tf.WhileRegion."
        return self.error("A region has more than one block.", fix, "unsupported-syntax")

    def properties(self) -> Attrs:
        """What follows the operands in the generic form, before any region."""
        if self.peek("["):
            raise self._several_blocks()
        if not self.accept("<"):
            return NO_ATTRS
        properties = self._op_attrs(is_optional=False)
        self.expect(">")
        return properties

    def regions(self, kind: str) -> list[Block]:
        return self.enclosed("(", lambda: self.region(kind))

    def signature(self, kind: str, properties: Attrs) -> Signature:
        """The rest of the generic form: attributes and types."""
        attrs = self._op_attrs(is_optional=True)
        if properties:
            is_known = properties_of(kind) is not None
            attrs = attrs.updated(properties if is_known else {PROPERTIES: properties})
        self.expect(":")
        inputs, results = self.function_type()
        return Signature(kind, attrs, inputs, results)

    def _op_attrs(self, is_optional: bool) -> Attrs:
        self.is_in_op_attrs = True
        attrs = self.optional_dictionary() if is_optional else self.dictionary()
        self.is_in_op_attrs = False
        return attrs

    def build(
        self,
        kind: str,
        uses: Sequence[Use],
        types: Sequence[Type],
        attrs: Attrs,
        regions: Sequence[Block] = (),
    ) -> Operation:
        """An op from MLIR's view of it, in which control tokens are operands and results."""
        operands = [use for use in uses if isinstance(use, Value)]
        controls = [use for use in uses if isinstance(use, Operation)]
        if controls and (not kind.startswith(executor.PREFIX) or kind == executor.YIELD):
            fix = "Only islands, fetches and the other nodes of a graph can wait for one."
            raise self.fault(f"{quote(kind)} takes a control token.", fix)
        if controls and any(
            isinstance(use, Value) and use.type is not CONTROL
            for use in uses[uses.index(controls[0]) :]
        ):
            raise self.fault("A data operand follows a control operand.", "List controls last.")
        if has_control_result(kind):
            if not types or types[-1] is not CONTROL:
                message = f"The last result of {kind} is not a control token."
                raise self.fault(message, f"End its result types with {CONTROL}.")
            types = types[:-1]
        op = Operation(kind, operands, types, attrs, "", self.start)
        if controls:
            op.controls = controls
        for region in regions:
            op.add_region(region)
        return op


RESULT_NAMES = re.compile(
    rf"(%{SUFFIX_ID}(?:\s*:\s*[0-9]{{1,9}})?(?:\s*,\s*%{SUFFIX_ID}(?:\s*:\s*[0-9]{{1,9}})?)*+)\s*="
)

Syntax = Callable[[OpParser, str], Operation]
"""Reads the custom syntax that follows an op's name."""


def has_control_result(kind: str) -> bool:
    return kind.startswith(executor.PREFIX) and kind not in executor.WITHOUT_CONTROL_RESULT
