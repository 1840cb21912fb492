"""Checks the literal of a constant against its type, without making an object for each element."""

import functools
import math
import re

from partitioner.formats.mlir.scanner import CHECKED_STRING
from partitioner.ir.literals import integer_fits, integer_value
from partitioner.ir.types import Dims, Type, named_type

_DECIMAL = r"(?:-\s*+)?[0-9]++\.[0-9]*+(?:[eE][-+]?[0-9]++)?"
_INTEGER = r"(?:-\s*+(?!(?:0x)?0++\b))?(?:0x[0-9A-Fa-f]{1,400}+|[0-9]{1,400}+)"
_STRING = re.compile(CHECKED_STRING)
_HEX_STRING = re.compile(r'"0x[0-9A-Fa-f]*+"')
_WIDTH = re.compile(r"[0-9]+")
_ALL_BUT_PUNCTUATION = bytes(set(range(256)) - set(b"[](),"))
_BITS_IN_HEX = [bytes(byte >> bit & 1 for bit in range(8)).hex() for byte in range(256)]


def bit_width(type: Type) -> int:
    """Of an integer or a float."""
    found = _WIDTH.search(type.dtype)
    return int(found[0]) if found else 64


def literal_problem(literal: str, type: Type) -> str:
    """What is wrong with `dense<literal> : type`, as the end of a sentence, or ""."""
    shape, element = type.shape or (), type.element
    is_complex = element.text.startswith("complex<")
    part = named_type(element.text[8:-1]) if is_complex else element
    is_numeric = part.text[0] != "!" and (part.is_float or part.dtype[0] in "isu")
    size = math.prod(shape)
    if not literal:
        return "has no elements" if size else ""
    if is_numeric and literal[0] == '"':
        return _hex_problem(literal, part, size, 2 if is_complex else 1)
    if is_numeric:
        number = _number_pattern(part)
        item = rf"\(\s*+{number}\s*+,\s*+{number}\s*+\)" if is_complex else number
    else:
        # MLIR takes the elements of any other dtype for strings.
        item, literal = "'", _STRING.sub("'", literal)
    is_list = literal[0] == "["
    has_items = size > 0 or not is_list
    if not _list_pattern(item if has_items else "").fullmatch(literal):
        return f"has an element that is no value of {element}" if has_items else "has elements"
    leaf = b"(,)" if is_complex else b""
    punctuation = literal.encode().translate(None, _ALL_BUT_PUNCTUATION)
    if punctuation != (_punctuation(shape, leaf, len(punctuation)) if is_list else leaf):
        return "has elements of another shape"
    return _range_problem(literal, part) if is_numeric and not part.is_float else ""


def with_bits_unpacked(literal: str, type: Type) -> str:
    """A checked literal with a byte for each boolean, where older MLIR prints a bit for each.

    TensorFlow refuses bits, and takes a single byte as the value of all elements.
    """
    size, given = math.prod(type.shape or ()), len(literal) // 2 - 2
    if type.dtype not in ("i1", "si1", "ui1") or literal[:1] != '"' or given in (1, size):
        return literal
    digits = "".join([_BITS_IN_HEX[byte] for byte in bytes.fromhex(literal[3:-1])])
    return f'"0x{digits[: 2 * size]}"'


def _number_pattern(type: Type) -> str:
    if type.is_float:
        return rf"(?:{_DECIMAL}|0x0*[0-9A-Fa-f]{{1,{(bit_width(type) + 3) // 4}}}+)"
    return f"(?:true|false|{_INTEGER})" if bit_width(type) == 1 else _INTEGER


@functools.cache
def _list_pattern(item: str) -> re.Pattern[str]:
    """Items between commas, with brackets around them that need not balance."""
    one = rf"[\[\s]*+{item}[\]\s]*+"
    return re.compile(rf"{one}(?:,{one})*+", re.ASCII)


def _punctuation(shape: Dims, leaf: bytes, limit: int) -> bytes | None:
    """The brackets and commas of a list of this shape, unless they are more than `limit`."""
    if 0 in shape[:-1]:
        return None
    text = leaf
    for size in reversed(shape):
        if (len(text) + 1) * size > limit:
            return None
        text = b"[" + ((text + b",") * size)[:-1] + b"]"
    return text


def _hex_problem(literal: str, part: Type, size: int, parts: int) -> str:
    if len(literal) % 2 or not _HEX_STRING.fullmatch(literal):
        return "has a string that is not hexadecimal bytes"
    bits, given = bit_width(part), len(literal) // 2 - 2
    each = (bits + 7) // 8 * parts
    is_packed = bits == 1 and given == (size + 7) // 8
    return "" if is_packed or given in (each, each * size) else "has the wrong number of bytes"


def _range_problem(literal: str, type: Type) -> str:
    """Decodes only the integers that have enough digits to be out of range."""
    safe_digits = int((bit_width(type) - 1) * math.log10(2))
    negative = r"|-\s*\w+" if type.dtype.startswith("u") else ""
    suspect = rf"(?:-\s*)?(?:0x\w+|[0-9]{{{safe_digits + 1},}}){negative}"
    for text in set(re.findall(suspect, literal)):
        if not integer_fits(integer_value("".join(text.split())), type.dtype):
            return f"has an element that is out of the range of {type}"
    return ""
