"""What is certain of a term: its type, and the elements of a small one.

Facts are worked out on demand, from the types that the input declares and the ops' shape and fold
rules.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Final, TypeAlias

from partitioner.check import terms as heads
from partitioner.check.semantics import Label
from partitioner.check.terms import Key, Terms, Unmodelled, inputs_in
from partitioner.dialects import tf
from partitioner.ir import Type, tensors
from partitioner.ir.attributes import Dense
from partitioner.ir.literals import integer_fits, nested_literal
from partitioner.ir.types import (
    DYNAMIC,
    I32,
    handle_type,
    join_shapes,
    named_type,
    shapes_agree,
    tensor_type,
)
from partitioner.lazy import np
from partitioner.ops import record_of, traits
from partitioner.ops.contents import NO_VALUE, join_contents, pack, unpack
from partitioner.ops.shaping import (
    MOST_ELEMENTS,
    Container,
    Elements,
    Inferred,
    Known,
    ShapeMismatchError,
    Site,
    WholeFloat,
    merge,
    size_of,
)

Fact: TypeAlias = tuple[Type, Elements | None]

_NOTHING: Final[Fact] = (named_type("none"), None)
SELECTS: Final = tf.kinds("Select SelectV2")
_INDEX: Final = tensor_type(I32, ())
_BAD_SITE: Final = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
"""Rules trust an op's attributes and arity."""
_PASSED_ON: Final = (
    heads.ON_REPLICA,
    heads.LOOP_RESULT,
    heads.RUN,
    heads.WRITE,
    heads.ALL_WRITES,
    heads.EARLIER_WRITE,
)
_DERIVED: Final = (
    heads.BRANCH_CHOICE,
    heads.CONDITION,
    heads.FIRST_VALUE,
    heads.OVERLAP,
    heads.REPLICATED,
)
_MOST_LOOKED_AT: Final = 200
_STEPS_PER_TERM: Final = 50


class Facts:
    def __init__(self, terms: Terms, types: Mapping[int, Type]) -> None:
        """`types` are taken on trust."""
        self._terms = terms
        self._types = types
        self._facts: dict[int, Fact] = {}
        self._log: list[int] = []
        """The keys of `_facts`, in order."""
        self._guesses: dict[int, Fact] = {}
        """For a loop variable, what has held in all iterations so far."""
        self._open: list[tuple[int, int]] = []
        """The guesses in use, each with the length that `_log` had."""
        self._inferred: dict[tuple[object, ...], list[Fact]] = {}
        self._met: dict[tuple[Type, Type], Type | None] = {}
        self._complete: dict[Type, bool] = {}
        self._unranked: dict[str, Type] = {}
        self._constants: dict[int, Dense | None] = {}
        self._steps = 0

    def of(self, number: int) -> Fact:
        while number not in self._facts:
            self._solve(number)
            self._settle_loops()
        return self._facts[number]

    def shape(self, number: int) -> tuple[int, ...] | None:
        return self.of(number)[0].shape

    def integers(self, number: int) -> Elements | None:
        """The elements of an integer or a boolean, if all are known."""
        type, elements = self.of(number)
        return (
            elements if is_exact(type) and elements is not None and None not in elements else None
        )

    def may_be_constant(self, root: int) -> bool:
        """False if a float plainly comes from an input, a variable or a draw."""
        pending, seen = [root], {root}
        while pending and len(seen) < _MOST_LOOKED_AT:
            number = pending.pop()
            key = self._terms.key_of(number)
            head = key[0]
            chooses = (
                head.kind in SELECTS if isinstance(head, Label) else head is heads.BRANCH_CHOICE
            )
            if chooses or is_exact(self.of(number)[0]):
                continue
            if key[0] in (heads.ARGUMENT, heads.FIRST_VALUE, heads.RUN):
                return False
            new = [each for each in self._sources(number, key) if each not in seen]
            seen.update(new)
            pending += new
        return True

    def _settle_loops(self) -> None:
        """Widens each guess that one more iteration breaks, and forgets what rested on it."""
        index, first_wrong = 0, len(self._log)
        is_broken = False
        while index < len(self._open):
            name, position = self._open[index]
            step = self._terms.loop_variables[name].step
            self._solve(step)
            wider = _join(self._guesses[name], self._facts[step])
            if wider != self._guesses[name]:
                self._guesses[name] = wider
                first_wrong, is_broken = min(first_wrong, self._open[0][1], position), True
            index += 1
        self._open = []
        if is_broken:
            for number in self._log[first_wrong:]:
                del self._facts[number]
            del self._log[first_wrong:]

    def _solve(self, root: int) -> None:
        facts, stack = self._facts, [root]
        while stack:
            number = stack[-1]
            if number in facts:
                stack.pop()
                continue
            declared = self._types.get(number)
            key = self._terms.key_of(number)
            if declared is not None and self._is_complete(declared):
                fact: Fact = (declared, None)
            else:
                sources = self._sources(number, key)
                missing = [each for each in sources if each not in facts]
                if missing:
                    stack += missing
                    continue
                fact = self._derive(number, key, [facts[each] for each in sources])
                if declared is not None and declared is not fact[0]:
                    type = self.meet(declared, fact[0])
                    fact = (declared, None) if type is None else (type, fact[1])
            facts[number] = fact
            self._log.append(number)
            self._steps += 1
        if self._steps > _STEPS_PER_TERM * len(self._terms.table):
            raise Unmodelled("the shapes in its loops do not settle")

    def _is_complete(self, type: Type) -> bool:
        found = self._complete.get(type)
        if found is None:
            found = self._complete[type] = _says_all(type)
        return found

    def meet(self, left: Type, right: Type) -> Type | None:
        """A graph has few types, and building one is slow."""
        pair = (left, right)
        if pair not in self._met:
            self._met[pair] = meet(left, right)
        return self._met[pair]

    def _sources(self, number: int, key: Key) -> Sequence[int]:
        head, inputs = key[0], inputs_in(key)
        if isinstance(head, Label):
            if key[1] == "run":
                return inputs[:-3]
            compound = self._terms.compounds.get(number)
            return inputs if compound is None else inputs[: compound.operands]
        if head == heads.LOOP_VARIABLE:
            return [self._terms.loop_variables[number].entry]
        if head == heads.UPDATED:
            held = self._terms.held_before(number)
            return [held] if held else []
        if head == heads.OUTPUT:
            return self._sources(inputs[0], self._terms.key_of(inputs[0]))
        if head in _PASSED_ON:
            return inputs[-1:]
        return inputs if head in _DERIVED else ()

    def _derive(self, number: int, key: Key, given: list[Fact]) -> Fact:
        head = key[0]
        if isinstance(head, Label):
            if head.kind == tf.CONST and isinstance(value := head.attrs.get("value"), Dense):
                return _infer(head, [], [value.type])[0]
            if key[1] in ("run", "update") or isinstance(key[1], int):
                return _NOTHING
            return self._apply(head, self._operands(key, given), [number])[0]
        if head == heads.OUTPUT:
            whole = inputs_in(key)[0]
            inner, outputs = self._terms.key_of(whole), self._terms.outputs[whole]
            label = inner[0]
            assert isinstance(label, Label)
            if number not in outputs:  # A later op on these inputs had results of other dtypes.
                return _NOTHING
            return self._apply(label, self._operands(inner, given), outputs)[outputs.index(number)]
        if not given:
            return _NOTHING
        if head == heads.LOOP_VARIABLE:
            guess = self._guesses[number] = _join(self._guesses.get(number, given[0]), given[0])
            self._open.append((number, len(self._log)))
            return guess
        if head == heads.FIRST_VALUE:
            return (given[0][0].subtypes[0], None) if given[0][0].subtypes else _NOTHING
        if head == heads.UPDATED:
            return given[0][0], None
        if head is heads.CONDITION:  # The index of the branch, as a Case would have it.
            type, elements = given[0]
            is_known = is_exact(type) and type.shape == () and elements and None not in elements
            return (_INDEX, (int(elements == (0,)),) if is_known else None)
        if head is heads.BRANCH_CHOICE:
            (type, elements), *given = given
            if type.shape == () and elements and (index := elements[0]) is not None:
                return given[index if 0 <= index < len(given) else -1]
        fact = given[0]
        for each in given[1:]:
            fact = _join(fact, each)
        return fact

    def _operands(self, key: Key, given: list[Fact]) -> list[Fact]:
        """The result of an op with an effect is a term of its run, which has the operands."""
        inputs = inputs_in(key)
        if len(inputs) != 1:
            return given
        call, inner = inputs[0], self._terms.key_of(inputs[0])
        if inner[0] is heads.RUN:
            call = inputs_in(inner)[0]
        elif inner[1] != "update":
            return given
        return [self._facts[each] for each in self._sources(call, self._terms.key_of(call))]

    def _apply(self, label: Label, given: list[Fact], results: Sequence[int]) -> list[Fact]:
        declared = [self.declared(each) for each in results]
        memo = (label, tuple(given), tuple(declared))
        found = self._inferred.get(memo)
        if found is None:
            found = self._inferred[memo] = _infer(label, given, declared)
        return found

    def declared(self, number: int) -> Type:
        type = self._types.get(number)
        if type is not None:
            return type
        dtype = self._terms.key_of(number)[1]
        name = str(dtype[1] if isinstance(dtype, tuple) else dtype)
        if name not in self._unranked:
            element = named_type(name if name[0] in "ifbuc" else f"!tf_type.{name}")
            self._unranked[name] = tensor_type(element)
        return self._unranked[name]

    def constant(self, root: int, simplest: Callable[[int], int]) -> Dense | None:
        """The term's value, if it is small and certain. `simplest` gives an equal term."""
        found, stack = self._constants, [root]
        while stack:
            number = stack[-1]
            key = self._terms.key_of(number)
            known = found.get(number) or self._spelled(number, key)
            if known is None and number not in found:
                equal = simplest(number)
                sources = [equal] if equal != number else self._fold_inputs(number, key)
                missing = [each for each in sources if each not in found]
                if missing and all(found.get(each, True) for each in sources):
                    stack.append(missing[0])
                    continue
                given = [value for each in sources if (value := found.get(each)) is not None]
                if sources and len(given) == len(sources):
                    known = given[0] if equal != number else self._folded(number, key, given)
            found[stack.pop()] = known
        return found[root]

    def _spelled(self, number: int, key: Key) -> Dense | None:
        head = key[0]
        if isinstance(head, Label) and head.kind == tf.CONST:
            value = head.attrs.get("value")
            return value if isinstance(value, Dense) else None
        type, elements = self.of(number)[0], self.integers(number)
        if elements is None or size_of(type.shape) != len(elements):
            return None
        words = [str(bool(e)).lower() if type.dtype == "i1" else str(e) for e in elements]
        return Dense(nested_literal(words, type) if words else "", type)

    def _fold_inputs(self, number: int, key: Key) -> Sequence[int]:
        head = key[0]
        if head == heads.OUTPUT:
            key = self._terms.key_of(inputs_in(key)[0])
            head = key[0]
        if isinstance(head, Label):
            is_small = size_of(self.shape(number)) <= MOST_ELEMENTS
            return inputs_in(key) if is_small and record_of(head.kind).fold is not None else ()
        is_choice = head is heads.REPLICATED or head is heads.BRANCH_CHOICE
        return inputs_in(key)[head is heads.BRANCH_CHOICE :] if is_choice else ()

    def _folded(self, number: int, key: Key, given: list[Dense]) -> Dense | None:
        results = [number]
        if key[0] == heads.OUTPUT:
            whole = inputs_in(key)[0]
            key, results = self._terms.key_of(whole), self._terms.outputs[whole]
        label = key[0]
        if not isinstance(label, Label):
            return given[0] if len(set(given)) == 1 else None
        if any(size_of(each.type.shape) > MOST_ELEMENTS for each in given):
            return None
        types = [self.of(each)[0] for each in results]
        made = _fold(label, given, [self.of(each)[1] for each in inputs_in(key)], types)
        return made[results.index(number)] if made else None


def is_exact(type: Type) -> bool:
    return type.is_integer or type.dtype == "i1"


def _says_all(type: Type) -> bool:
    """Whether no rule could add to it."""
    if type.is_resource:
        return bool(type.subtypes) and type.subtypes[0].is_static
    if not type.is_static or type.dtype == "variant":
        return False
    return size_of(type.shape) > MOST_ELEMENTS if is_exact(type) else bool(type.shape)


def meet(left: Type, right: Type) -> Type | None:
    """The type of a value that has both, or None if none has."""
    if left is right or not (left.is_tensor and right.is_tensor):
        return left
    if left.dtype != right.dtype or not shapes_agree(left.shape, right.shape):
        return None
    element = left.element if left.subtypes or not right.subtypes else right.element
    if len(left.subtypes) == len(right.subtypes) == 1:
        held = meet(left.subtypes[0], right.subtypes[0])
        element = element if held is None else handle_type(left.dtype, [held])
    return tensor_type(element, merge(left.shape, right.shape))


def _narrowed(declared: Type, fact: Fact) -> Fact:
    type = meet(declared, fact[0])
    return (declared, None) if type is None else (type, fact[1])


def _join_types(left: Type, right: Type) -> Type:
    if left is right:
        return left
    if not (left.is_tensor and right.is_tensor) or left.dtype != right.dtype:
        return _NOTHING[0]
    element = left.element
    if left.subtypes and element is not right.element:
        is_alike = len(left.subtypes) == len(right.subtypes)
        held = [_join_types(a, b) for a, b in zip(left.subtypes, right.subtypes, strict=False)]
        is_alike = is_alike and all(each.is_tensor for each in held)
        element = handle_type(left.dtype, held if is_alike else [])
    return tensor_type(element, join_shapes(left.shape, right.shape))


def _join(left: Fact, right: Fact) -> Fact:
    if left == right:
        return left
    type, first, second = _join_types(left[0], right[0]), left[1], right[1]
    if type.dtype in ("variant", "resource"):
        if NO_VALUE in (first, second) and None in (first, second):
            type = right[0] if first == NO_VALUE else left[0]
        return type, pack(join_contents(unpack(first), unpack(second)))
    if first is None or second is None or left[0] is not right[0] or len(first) != len(second):
        return type, None
    return type, tuple([a if a == b else None for a, b in zip(first, second, strict=True)])


def _infer(label: Label, given: list[Fact], declared: list[Type]) -> list[Fact]:
    rule, types = record_of(label.kind).shape, [each[0] for each in given]
    plain: list[Fact] = [(each, None) for each in declared]
    if label.kind in traits.SETS_BOUND and types and types[0].shape is not None:
        return [_fact_of(each, (DYNAMIC,) * len(types[0].shape)) for each in declared]
    if rule is None or not all(each.is_tensor for each in types):
        return plain
    try:
        found = rule(Site(label.kind, label.attrs, types, [each[1] for each in given], declared))
        listed = found if isinstance(found, list) else [found] * len(declared)
        return [_fact_of(type, each) for type, each in zip(declared, listed, strict=True)]
    except ShapeMismatchError:
        return plain
    except _BAD_SITE:
        return plain


def _fact_of(declared: Type, found: Inferred) -> Fact:
    if found is None or not declared.is_tensor:
        return declared, None
    if isinstance(found, Type):
        return _narrowed(declared, (found, None))
    if isinstance(found, Container):
        return _narrowed(declared, (found.type, found.contents))
    if not isinstance(found, Known):
        is_shape = all(each >= DYNAMIC for each in found)
        return _narrowed(
            declared, (tensor_type(declared.element, found if is_shape else None), None)
        )
    type, dtype = tensor_type(declared.element, found.shape), declared.dtype
    if isinstance(found, WholeFloat):
        return _narrowed(declared, (type, found.elements))
    if not is_exact(type) or not len(found.elements) == size_of(found.shape) <= MOST_ELEMENTS:
        return _narrowed(declared, (type, None))
    # How a kernel wraps around is left to the fold rule.
    bounds = "ui1" if dtype == "i1" else "s" + dtype if dtype[0] == "i" else dtype
    elements = [e if e is not None and integer_fits(e, bounds) else None for e in found.elements]
    return _narrowed(declared, (type, tuple(elements)))


def _fold(
    label: Label, given: list[Dense], known: list[Elements | None], types: list[Type]
) -> list[Dense]:
    rule = record_of(label.kind).fold
    if rule is None or not all(each.type.is_float or is_exact(each.type) for each in given):
        return []
    site = Site(label.kind, label.attrs, [each.type for each in given], known, types)
    try:
        with np.errstate(all="ignore"):
            folded = rule(site, [tensors.decode(each) for each in given])
            if folded is None:
                return []
            pairs = zip(folded if isinstance(folded, list) else [folded], types, strict=True)
            return [tensors.encode(np.asarray(array), type.element) for array, type in pairs]
    except ShapeMismatchError:
        return []
    except _BAD_SITE:
        return []
