"""Reads MLIR types."""

import re

from partitioner.diagnostics import quote
from partitioner.formats.mlir.scanner import BARE_ID, STRING, SUFFIX_ID, Scanner
from partitioner.ir.core import MAX_NESTING
from partitioner.ir.types import DYNAMIC, Type, handle_type, named_type, tensor_type
from partitioner.ir.verifier import too_deep

_SCALAR = re.compile(
    r"[su]?i[1-9][0-9]{0,3}|b?f16|f(32|64|80|128)|tf32|index|none"
    r"|f4E2M1FN|f6E(2M3|3M2)FN|f8E(3M4|4M3(FN|FNUZ|B11FNUZ)?|5M2(FNUZ)?|8M0FNU)"
)
_DIM = re.compile(r"([0-9]{1,18}|\?)\s*x")
_UNRANKED = re.compile(r"\*\s*x")
_DIALECT_TYPE = re.compile(rf"!{SUFFIX_ID}")
_TF_TYPE = re.compile(
    r"(string|resource|variant|qu?int(8|16|32))(ref)?"
    r"|(u?int(2|4|8|16|32|64)|f32|f64|half|bfloat16|bool|complex(64|128)|float[48]\w+)ref"
)
_ALIAS_USE = re.compile(rf"{STRING}|(//)|[#!]{SUFFIX_ID}")
_MOST_EXPANSION = 1 << 26
_MOST_DIMENSIONS = 1024
_NONE = named_type("none")

# The types that models repeat. A spelling that matches is parsed once.
_PLAIN_TENSOR = r"tensor<[\w?*]{0,60}+(?:!tf_type\.\w{1,20}+%s)?>"
_COMMON_TYPE = re.compile(
    _PLAIN_TENSOR % f"(?:<{_PLAIN_TENSOR % ''}>)?" + r"|!tf_executor\.control(?![\w$.<-])", re.ASCII
)
_DEPTH_OF_COMMON_TYPE = 4


class TypeParser(Scanner):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.type_aliases: dict[str, Type] = {}
        self.alias_texts: dict[str, str] = {}
        self._common_types: dict[str, Type] = {}
        self.last_type = _NONE
        self.depth = self.deepest = 0
        self.alias_depths: dict[str, int] = {}
        self._expansion_left = _MOST_EXPANSION + 4 * len(text)

    def descend(self) -> None:
        self.depth += 1
        if self.depth > self.deepest:
            self._reach(self.depth)

    def use_alias(self, name: str) -> None:
        """An alias counts as what it stands for, in length and in depth."""
        self.spend(len(self.alias_texts[name]))
        self._reach(self.depth + self.alias_depths[name] - 1)

    def _reach(self, depth: int) -> None:
        self.deepest = max(self.deepest, depth)
        if depth > MAX_NESTING:
            error = too_deep("Types or attributes")
            raise self.error(str(error), error.diagnostics[0].fix, "too-deep")

    def spend(self, characters: int) -> None:
        """Bounds what counts, and aliases of aliases, can make of a short text."""
        self._expansion_left -= characters
        if self._expansion_left < 0:
            message = "Aliases or counts expand to far more than the input holds."
            raise self.error(message, "Use fewer nested aliases, or fewer results.", "too-deep")

    def opaque_body(self) -> str:
        """Bracketed text that is carried as it is, with aliases written out."""

        def expand(use: re.Match[str]) -> str:
            if use[1]:  # Elsewhere it could hide the closing bracket.
                raise self.error("A comment stands inside brackets.", "Move it out of them.")
            text = self.alias_texts.get(use[0], use[0])
            self.spend(len(text))
            return text

        return _ALIAS_USE.sub(expand, self.bracketed())

    def type(self) -> Type:
        self.descend()
        found = self.last_type = self._type()
        self.depth -= 1
        return found

    def function_type(self) -> tuple[list[Type], list[Type]]:
        inputs = self.enclosed("(", self.type)
        self.expect("->")
        return inputs, self.enclosed("(", self.type) if self.peek("(") else [self.type()]

    def _type(self) -> Type:
        common = (
            _COMMON_TYPE.match(self.text, self.pos) if self.peek("t") or self.peek("!") else None
        )
        if common is None or self.depth + _DEPTH_OF_COMMON_TYPE > MAX_NESTING:
            return self._any_type()
        spelling = common[0]
        found = self._common_types.get(spelling)
        if found is None:
            found = self._common_types[spelling] = self._any_type()
        else:
            self.advance(self.pos + len(spelling))
        return found

    def _any_type(self) -> Type:
        if self.peek("("):
            return named_type(function_type_text(*self.function_type()))
        if self.peek("!"):
            return self._dialect_type()
        if self.peek("tensor<"):
            self.expect("tensor")
            return self._tensor()
        start = self.pos
        word = self.require(BARE_ID, "a type")[0]
        if word == "tensor":
            return self._tensor()
        if word == "complex":
            self.expect("<")
            part = self.type()
            if not _SCALAR.fullmatch(part.text) or part.text in ("index", "none"):
                raise self.error("A complex type holds no number.", "Write complex<f32>.", at=start)
            self.expect(">")
            return named_type(f"complex<{part.text}>")
        if word in ("tuple", "memref", "vector") and self.peek("<"):
            return named_type(word + self.opaque_body())
        if not _SCALAR.fullmatch(word):
            fix = (
                "Spell it as MLIR does: tensor<8x4xf32>, tensor<?xi64>, tensor<*x!tf_type.string>."
            )
            raise self.error(f"{quote(word)} is not a type.", fix, at=start)
        return named_type(word)

    def _tensor(self) -> Type:
        self.expect("<")
        shape: list[int] | None = None
        if not (self.peek("*") and self.match(_UNRANKED)):
            shape = []
            while dim := self.match(_DIM):
                shape.append(DYNAMIC if dim[1] == "?" else int(dim[1]))
            if len(shape) > _MOST_DIMENSIONS:
                message = f"A tensor has more than {_MOST_DIMENSIONS} dimensions."
                raise self.error(message, "Reshape it.", "too-deep")
        element = self.type()
        if element.is_tensor or element.text.startswith(("(", "none", "tuple", "memref")):
            raise self.error(f"A tensor holds {quote(element.text)}.", "Use a dtype such as f32.")
        encoding = self.attribute_text() if shape is not None and self.accept(",") else ""
        self.expect(">")
        return tensor_type(element, shape, encoding)

    def attribute_text(self) -> str:
        """The next attribute, as text. `AttributeParser` knows how to read one."""
        raise self.expected("`>`")

    def _dialect_type(self) -> Type:
        start = self.pos
        name = self.require(_DIALECT_TYPE, "a type")[0]
        has_body = self.text.startswith("<", self.end)
        if name in self.type_aliases:
            self.use_alias(name)
            return self.type_aliases[name]
        dialect, _, member = name[1:].partition(".")
        if dialect == "tf_type" and member in ("resource", "variant"):
            subtypes = self.enclosed("<", self.type) if has_body else ()
            if not all(each.is_tensor for each in subtypes):
                fix = "Write it as in !tf_type.resource<tensor<4xf32>>."
                raise self.error(f"A {member} holds what is no tensor.", fix, at=start)
            return handle_type(member, subtypes)
        if dialect == "tf_type":
            is_known = _TF_TYPE.fullmatch(member) is not None and not has_body
        elif dialect == "tf_executor":
            is_known = member in ("control", "token") and not has_body
        else:
            is_known = dialect != "tf" and (bool(member) or has_body)
        if not is_known:
            fix = "Define the alias first, or use a type such as !tf_type.resource."
            raise self.error(f"{quote(name)} is not a type.", fix, at=start)
        return named_type(name + self.opaque_body() if has_body else name)


def function_type_text(inputs: list[Type], results: list[Type]) -> str:
    outputs = ", ".join([each.text for each in results])
    if len(results) != 1 or outputs.startswith("("):
        outputs = f"({outputs})"
    return f"({', '.join([each.text for each in inputs])}) -> {outputs}"
