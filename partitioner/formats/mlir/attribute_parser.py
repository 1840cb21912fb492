"""Reads MLIR attributes."""

import math
import re

from partitioner.diagnostics import quote
from partitioner.formats.mlir.attribute_text import attribute_text
from partitioner.formats.mlir.elements import bit_width, literal_problem, with_bits_unpacked
from partitioner.formats.mlir.scanner import BARE_ID, CHECKED_STRING, STRING, SUFFIX_ID
from partitioner.formats.mlir.type_parser import TypeParser
from partitioner.ir import NO_ATTRS, Attr, Attrs, Type, attrs_of
from partitioner.ir.attributes import UNIT, Dense, Opaque, Scalar, Shape, Symbol, string_attr
from partitioner.ir.literals import (
    NON_FINITE,
    float_literal,
    integer_fits,
    integer_value,
    string_literal,
)
from partitioner.ir.types import DYNAMIC, F32, F64, I1, I64, tensor_type

_NUMBER = re.compile(r"-?(?:0x[0-9A-Fa-f]{1,64}|[0-9]{1,400}(\.[0-9]*(?:[eE][-+]?[0-9]+)?)?)")
_HASH_NAME = re.compile(rf"#{SUFFIX_ID}")
_SIZE = r"(?:[0-9]{1,18}|\?)\s*+"
_SHAPE = re.compile(rf"<\s*+(\*|(?:{_SIZE}(?:x\s*+{_SIZE})*+)?)\s*>")
_ARRAY_ITEMS = re.compile(r"[-+\w.,\s]*+", re.ASCII)
_DENSE = re.compile(rf"<((?:{STRING}|[-+\w.,()\[\]\s]++)*+)>", re.ASCII)
_BRACKETED_WORDS = ("sparse", "dense_resource", "affine_map", "strided")
_WORDS = ("true", "false", "unit", "dense", "array", "loc", *_BRACKETED_WORDS)

_LINE = r"\s*:\s*[0-9]{1,9}"
_SIMPLE_LOCATION = re.compile(
    rf"{CHECKED_STRING}(?:{_LINE}(?:{_LINE}(?:\s+to\s*[0-9]{{0,9}}{_LINE})?)?)?"
    rf"|unknown\b|(#{SUFFIX_ID})",
    re.ASCII,
)
_COMMENT = re.compile(rf"{STRING}|(//)")
_LONGEST_REPEATED = 1000


class AttributeParser(TypeParser):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.attribute_aliases: dict[str, Attr] = {}
        self.is_in_op_attrs = False
        self._dictionaries: dict[str, Attrs] = {}
        """The outermost ones by their spelling: ops that differ in type have the same few."""

    def attribute_text(self) -> str:
        return attribute_text(self.attribute())

    def attribute(self) -> Attr:
        self.descend()
        found = self._attribute()
        self.depth -= 1
        return found

    def dictionary(self) -> Attrs:
        if self.depth or self.alias_texts:  # Each use of an alias must be counted.
            return self._dictionary()
        start = self.pos
        end = self.text.find("}", start, start + _LONGEST_REPEATED) + 1
        spelling = self.text[start:end]
        found = self._dictionaries.get(spelling)
        if found is not None:
            self.advance(end)
            return found
        found = self._dictionary()
        if self.end == end:
            self._dictionaries[spelling] = found
        return found

    def _dictionary(self) -> Attrs:
        entries: dict[str, Attr] = {}
        self.expect("{")
        is_open = not self.peek("}")
        while is_open:
            start = self.pos
            name = self.name()
            if name in entries or not name:
                message = f"The attribute name {quote(name)} is empty or given twice."
                raise self.error(message, "Keep one, with a name.", "duplicate-name", start)
            entries[name] = self.attribute() if self.accept("=") else UNIT
            is_open = self.accept(",")
        self.expect("}")
        return attrs_of(entries)

    def optional_dictionary(self) -> Attrs:
        return self.dictionary() if self.peek("{") and not self.peek("{-#") else NO_ATTRS

    def location_text(self, aliases: bool = False) -> str:
        """What stands between `loc(` and `)`, as it is written."""
        start = self.pos
        closers: list[str] = []  # No recursion: a call stack nests once for each frame.
        while True:
            if simple := self.match(_SIMPLE_LOCATION):
                if simple[1] and not aliases:
                    message = f"A location uses the alias {quote(simple[1])}."
                    raise self.error(message, "Write it out.", at=simple.start())
                if simple[0].endswith('"') and self.accept("("):
                    closers.append(")")
                    continue
            elif self.keyword("callsite"):
                self.expect("(")
                closers += [")", "at"]
                continue
            elif self.keyword("fused"):
                if self.accept("<"):
                    self.attribute()
                    self.expect(">")
                self.expect("[")
                closers.append("]")
                if not self.peek("]"):
                    continue
            else:
                raise self.expected('a location such as "name" or "file":1:2')
            if not self._close_locations(closers):
                break
        text = self.text[start : self.end]
        if "//" in text and any(_COMMENT.findall(text)):
            raise self.error("A comment stands inside a location.", "Move it out.", at=start)
        return text

    def _close_locations(self, closers: list[str]) -> bool:
        """Reads what ends after a location, and says whether another one follows."""
        while closers:
            if closers[-1] == "]" and self.accept(","):
                return True
            closer = closers.pop()
            if closer == "at" and self.keyword(closer):
                return True
            if closer == "at" or not self.accept(closer):
                raise self.expected(f"`{closer}`")
        return False

    def symbol_name(self) -> str:
        self.expect("@")
        return self.name()

    def _attribute(self) -> Attr:
        first = self.text[self.pos : self.pos + 1]
        if first == '"':
            data = self.string()
            if self.accept(":"):
                return Opaque(f"{string_literal(data)} : {self.type().text}")
            return string_attr(data)
        if first == "[":
            return tuple(self.enclosed("[", self.attribute))
        if first == "{":
            return self.dictionary()
        if first == "@":
            return self._symbol()
        if first == "#":
            return self._dialect_attribute()
        if number := self.match(_NUMBER):
            return self._number(number)
        word = BARE_ID.match(self.text, self.pos)
        if word is None and first not in ("(", "!"):
            raise self.expected("an attribute's value")
        if word is None or word[0] not in _WORDS:
            return self.type()
        self.advance(word.end())
        if word[0] == "dense":
            return self._dense()
        if word[0] == "array":
            return self._array()
        if word[0] == "loc":
            self.expect("(")
            location = self.location_text()
            self.expect(")")
            return Opaque(f"loc({location})")
        if word[0] in _BRACKETED_WORDS:
            if not self.peek("<"):
                raise self.expected("`<`")
            return self._opaque(word[0] + self.opaque_body())
        return UNIT if word[0] == "unit" else word[0] == "true"

    def _opaque(self, text: str) -> Opaque:
        return Opaque(f"{text} : {self.type().text}" if self.accept(":") else text)

    def _symbol(self) -> Attr:
        path = [Symbol(self.symbol_name())]
        while self.accept("::"):
            path.append(Symbol(self.symbol_name()))
        return path[0] if len(path) == 1 else Opaque("::".join(map(attribute_text, path)))

    def _number(self, number: re.Match[str]) -> Attr:
        literal, has_point = number[0], number[1] is not None
        type = self.type() if self.accept(":") else F64 if has_point else I64
        is_plain = not type.is_tensor and type.text[0] != "!"
        if is_plain and type.is_float and has_point:
            if math.isinf(float(literal)) and type.dtype not in NON_FINITE:
                return Opaque(f"{literal} : {type.text}")
            return float_attr(float(literal), type)
        is_bits = is_plain and type.is_float and literal.startswith("0x")
        if is_bits and integer_value(literal) >> bit_width(type) == 0:
            return Scalar(literal, type)
        is_integer = is_plain and (type.is_integer or type is I1)
        if not is_integer or has_point or not integer_fits(integer_value(literal), type.dtype):
            fix = "Write a float with a point, and give an integer a type that is wide enough."
            raise self.error(f"{literal} is not a value of {type}.", fix, at=number.start())
        return integer_attr(integer_value(literal), type)

    def _dense(self) -> Dense:
        start = self.pos
        literal = self.require(_DENSE, "the elements of a constant")[1].strip()
        self.expect(":")
        type = self.type()
        if type.is_static:
            self._check_elements(literal, type, start)
            literal = with_bits_unpacked(literal, type)
        elif not type.text.startswith(("vector<", "memref<")):
            message = f"A constant has the type {quote(type.text)}."
            raise self.error(message, "Give it a tensor type with sizes.", at=start)
        return Dense(literal, type)

    def _array(self) -> Opaque:
        start = self.pos
        self.expect("<")
        element = self.type()
        items = self.require(_ARRAY_ITEMS, "numbers")[0].strip() if self.accept(":") else ""
        self.expect(">")
        if not items:
            return Opaque(f"array<{element.text}>")
        self._check_elements(f"[{items}]", tensor_type(element, [items.count(",") + 1]), start)
        return Opaque(f"array<{element.text}: {items}>")

    def _check_elements(self, literal: str, type: Type, start: int) -> None:
        if problem := literal_problem(literal, type):
            message = f"A constant of {quote(type.text)} {problem}."
            fix = "Nest lists as the sizes say, or give one value for all. A float needs a point."
            raise self.error(message, fix, "invalid-attribute", start)

    def _dialect_attribute(self) -> Attr:
        start = self.pos
        name = self.require(_HASH_NAME, "an attribute")[0]
        if name in self.attribute_aliases:
            found = self.attribute_aliases[name]
            # Ops share a constant, and the writers bound its copies.
            if not (self.is_in_op_attrs and self.depth == 1 and isinstance(found, Dense)):
                self.use_alias(name)
            return found
        if name == "#tf_type.shape":
            dims = self.require(_SHAPE, "a shape such as <2x?> or <*>")[1]
            if dims == "*":
                return Shape(None)
            return Shape(tuple(DYNAMIC if "?" in d else int(d) for d in dims.split("x") if d))
        if name == "#tf_type.func":
            self.expect("<")
            symbol = self.attribute()
            self.expect(",")
            attrs = self.dictionary()
            self.expect(">")
            if isinstance(symbol, Symbol):
                return Symbol(symbol.name, attrs)
            return Opaque(f"{name}<{attribute_text(symbol)}, {attribute_text(attrs)}>")
        if self.text.startswith("<", self.end):
            return self._opaque(name + self.opaque_body())
        if "." not in name:
            raise self.error(f"{quote(name)} is not defined.", "Define the alias first.", at=start)
        return self._opaque(name)


def float_attr(value: float, type: Type) -> Attr:
    """The one representation of a float attribute."""
    if type is F32 and math.isfinite(value):
        return value
    return Scalar(float_literal(value, type.dtype), type)


def integer_attr(value: int, type: Type) -> Attr:
    """The one representation of an integer attribute."""
    if type is I1:
        return bool(value)
    if type is I64:
        return value - (1 << 64) if value >> 63 == 1 else value
    return Scalar(str(value), type)


def parse_type(text: str) -> Type:
    parser = AttributeParser(text)
    found = parser.type()
    if parser.pos < len(text):
        raise parser.expected("the end of the type")
    return found


def parse_attribute(text: str) -> Attr:
    parser = AttributeParser(text)
    found = parser.attribute()
    if parser.pos < len(text):
        raise parser.expected("the end of the attribute")
    return found
