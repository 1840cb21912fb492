"""What a decomposition made of each compound op.

Its arithmetic is trusted. It is held to being a pure formula of the op's operands and variables,
which uses them all and updates the variables that the op updates.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from partitioner.check import terms as heads
from partitioner.check.terms import Terms, inputs_in
from partitioner.dialects import tf
from partitioner.ir import Operation, Value
from partitioner.ops import Effect, effect_of, traits

if TYPE_CHECKING:
    from partitioner.check.semantics import Label, SemanticsTable

_REPLACE_THEIR_VARIABLE = tf.kinds("ResourceApplyAdagradDA")
"""The new value of the first variable does not depend on its old one."""


class Expansion(NamedTuple):
    """A pass's claim that `ops` compute what `source` did. The comparison shows if it used them."""

    source: Operation
    operands: list[Value]
    ops: list[Operation]
    results: list[Value]


class _Formula:
    """Its values are numbered: the op's operands, what its variables held, then each step's."""

    def __init__(self, aliases: list[int]) -> None:
        self.aliases = aliases
        """For each operand, the first that was the same value."""
        self.steps: list[tuple[object, object, tuple[int, ...]]] = []
        self.written: list[int] = []
        self.results: list[int] = []

    def key(self) -> tuple[object, ...]:
        return tuple(self.aliases), tuple(self.steps), tuple(self.written), tuple(self.results)


class Expansions:
    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._formulas: dict[tuple[object, int | None], dict[tuple[object, ...], _Formula]] = {}
        self._values: dict[tuple[int, _Formula], list[int]] = {}

    def learn(self, expansion: Expansion, table: "SemanticsTable") -> str:
        """Returns what is wrong with it, as the end of a sentence, or ""."""
        source = expansion.source
        reader = _Reader(expansion.operands, table)
        for op in expansion.ops:
            reader.read(op)
        formula = reader.formula
        formula.written = list(reader.held.values())
        formula.results = [reader.place_of(each) for each in expansion.results]
        key = formula.key()
        for location in (source.source_location, None):
            self._formulas.setdefault((table.of(source).label, location), {}).setdefault(
                key, formula
            )
        return reader.fault or reader.omission(source)

    def spell(self, number: int) -> list[tuple[int, bool]]:
        """The formulas for an output of a compound op, or for a value that it wrote."""
        if not self._formulas:
            return []
        terms = self._terms
        key, whole = terms.key_of(number), number
        if number not in terms.compounds and len(key) == 3:
            whole = inputs_in(key)[0]
            if key[0] is not heads.UPDATED and key[0] is not terms.key_of(whole)[0]:
                return []
        compound = terms.compounds.get(whole)
        if compound is None:
            return []
        call = terms.key_of(whole)
        inputs, found = inputs_in(call), []
        # Equal reads are one term, which knows the place of only one of them.
        own = self._formulas.get((call[0], compound.location))
        for formula in (own or self._formulas.get((call[0], None), {})).values():
            if all(inputs[at] == inputs[first] for at, first in enumerate(formula.aliases)):
                values = self._evaluate(whole, formula, inputs[: compound.operands + compound.held])
                places = formula.written if key[0] is heads.UPDATED else formula.results
                index = key[1] if isinstance(key[1], int) else 0
                found += [(values[place], True) for place in places[index : index + 1]]
        return found

    def _evaluate(self, whole: int, formula: _Formula, inputs: Sequence[int]) -> list[int]:
        values = self._values.get((whole, formula))
        if values is None:
            values = self._values[whole, formula] = list(inputs)
            for head, detail, places in formula.steps:
                values.append(self._terms.of(head, detail, [values[each] for each in places]))
                if head is heads.OUTPUT:
                    outputs = self._terms.outputs.setdefault(values[places[0]], [])
                    outputs += [] if values[-1] in outputs else values[-1:]
        return values


class _Reader:
    """Reads the ops of one expansion into a formula."""

    def __init__(self, operands: list[Value], table: "SemanticsTable") -> None:
        self.formula = _Formula([operands.index(each) for each in operands])
        self.fault = ""
        self._operands = operands
        self._table = table
        self._places = {each: operands.index(each) for each in operands}
        self._handles = [each for each in operands if each.type.is_resource]
        self._first_step = len(operands) + len(self._handles)
        self.held = {index: len(operands) + index for index in range(len(self._handles))}

    def place_of(self, value: Value) -> int:
        if value not in self._places and value.op is not None and traits.is_constant(value):
            self.read(value.op)  # Formulas share their constants.
        if value not in self._places:
            self.fault = f"uses {value.label}, which is none of its operands"
        return self._places.get(value, 0)

    def _step(self, head: object, detail: object, places: Sequence[int]) -> int:
        self.formula.steps.append((head, detail, tuple(places)))
        return self._first_step + len(self.formula.steps) - 1

    def read(self, op: Operation) -> None:
        if op.kind in (tf.READ, tf.ASSIGN) and op.operands[0] in self._handles:
            indexes = [at for at, each in enumerate(self._handles) if each is op.operands[0]]
            if op.kind == tf.READ:
                self._places[op.result] = self.held[indexes[0]]
            else:
                self.held.update(dict.fromkeys(indexes, self.place_of(op.operands[1])))
        elif op.kind in traits.CONSTANT:
            constant = self._table.terms.key_of(self._table.of(op).constant)
            self._places[op.result] = self._step(constant[0], constant[1], ())
        elif effect_of(op.kind) is not Effect.PURE or op.regions or op.kind in traits.CALLER:
            self.fault = f"has a {op.kind} that acts on more than its variables"
        else:
            self._compute(op, [self.place_of(each) for each in op.operands])

    def _compute(self, op: Operation, places: list[int]) -> None:
        table = self._table
        label: Label = table.label(tf.SHAPE) if op.kind == tf.SHAPE else table.of(op).label
        if op.kind == "tf.Cast" and op.operands[0].type.dtype == op.result.type.dtype:
            self._places[op.result] = places[0]
        elif len(op.results) == 1:
            self._places[op.result] = self._step(label, op.result.type.dtype, places)
        else:
            whole = self._step(label, len(op.results), places)
            for each in op.results:
                self._places[each] = self._step(
                    heads.OUTPUT, (each.index, each.type.dtype), [whole]
                )

    def omission(self, source: Operation) -> str:
        count, formula = len(self._operands), self.formula
        updated = len(self._handles) if effect_of(source.kind) is Effect.WRITE else 0
        if not source.attrs.flag("update_slots", True):
            updated = 1
        used = {*formula.results, *[count] * (source.kind in _REPLACE_THEIR_VARIABLE)}
        for index, handle in enumerate(self._handles):
            is_written = self.held[index] != count + index
            if is_written != (self._handles.index(handle) < updated):
                return f"{'writes' if is_written else 'does not write'} {handle.label}"
            used.update([self.held[index]] * is_written)
        for place in range(self._first_step + len(formula.steps) - 1, self._first_step - 1, -1):
            if place in used:
                used.update(formula.steps[place - self._first_step][2])
        for index, operand in enumerate(self._operands):
            is_handle = operand.type.is_resource
            place = count + self._handles.index(operand) if is_handle else formula.aliases[index]
            # A rule may choose its form by an integer constant, such as a generator's algorithm.
            is_setting = operand.type.is_integer and traits.is_constant(
                tf.strip_identities(operand)
            )
            if place not in used and not is_setting:
                return f"does not depend on {operand.label}"
        return ""
