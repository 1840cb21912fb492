"""Tokens of MLIR text, and errors that point into it."""

import re
from collections.abc import Callable
from typing import Final, TypeVar

from partitioner.diagnostics import GraphError, Place, quote

T = TypeVar("T")

STRING = r'"(?:[^"\\\n]++|\\.)*+"'
CHECKED_STRING = r'"(?:[^"\\\n\v\f]++|\\[0-9A-Fa-f]{2}|\\[nt"\\])*+"'
"""For strings that are carried as they are: only what MLIR takes."""
BARE_ID = re.compile(r"[A-Za-z_][\w$.]*", re.ASCII)
SUFFIX_ID = r"(?:[0-9]+|[A-Za-z_$.-][A-Za-z0-9_$.-]*)"

_SPACE = re.compile(r"(?:[ \t\r\n]+|//[^\n]*)*+")
_STRING = re.compile(STRING)
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|.)")
_SIMPLE_ESCAPES = {b"n": b"\n", b"t": b"\t", b'"': b'"', b"\\": b"\\"}
_BRACKET = re.compile(rf'{CHECKED_STRING}|->|[<>()\[\]{{}}"]')
_CLOSER: Final = {"<": ">", "(": ")", "[": "]", "{": "}"}
_BLANK: Final = ord(" ")
_NEWLINE: Final = ord("\n")
_TAB: Final = ord("\t")
_RETURN: Final = ord("\r")
_SLASH: Final = ord("/")


def place_in(text: str, offset: int) -> Place:
    column = offset - text.rfind("\n", 0, offset)
    return Place(line=text.count("\n", 0, offset) + 1, column=column)


class Scanner:
    """`pos` is always at the start of a token, and `end` just behind the previous one."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.pos = self.end = 0
        self.advance(0)

    def advance(self, end: int) -> None:
        text, pos = self.text, end
        # A pattern costs more to call than most gaps do to walk.
        while pos < len(text) and ord(text[pos]) in (_BLANK, _NEWLINE):
            pos += 1
        if pos < len(text) and ord(text[pos]) in (_TAB, _RETURN, _SLASH):
            pos = _SPACE.match(text, pos).end()  # type: ignore[union-attr]
        self.pos, self.end = pos, end

    def error(self, message: str, fix: str, code: str = "syntax", at: int = -1) -> GraphError:
        error = GraphError(code, message, fix)
        error.at(place_in(self.text, self.pos if at < 0 else at))
        return error

    def expected(self, what: str) -> GraphError:
        rest = self.text[self.pos : self.pos + 30].partition("\n")[0].rstrip()
        found = quote(rest) if rest else "the end of the text"
        return self.error(f"Expected {what}, found {found}.", "Correct the text at this place.")

    def peek(self, token: str) -> bool:
        text, pos = self.text, self.pos
        if pos >= len(text) or ord(text[pos]) != ord(token[0]):
            return False
        return len(token) == 1 or text[pos : pos + len(token)] == token

    def accept(self, token: str) -> bool:
        if not self.peek(token):
            return False
        self.advance(self.pos + len(token))
        return True

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.expected(f"`{token}`")

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.text, self.pos)
        if found is not None:
            self.advance(found.end())
        return found

    def require(self, pattern: re.Pattern[str], what: str) -> re.Match[str]:
        found = self.match(pattern)
        if found is None:
            raise self.expected(what)
        return found

    def keyword(self, word: str) -> bool:
        found = BARE_ID.match(self.text, self.pos) if self.peek(word) else None
        return found is not None and found[0] == word and self.accept(word)

    def separated(self, item: Callable[[], T]) -> list[T]:
        items = [item()]
        while self.accept(","):
            items.append(item())
        return items

    def enclosed(self, opener: str, item: Callable[[], T]) -> list[T]:
        """A list in brackets, which may be empty."""
        self.expect(opener)
        if self.accept(_CLOSER[opener]):
            return []
        items = self.separated(item)
        self.expect(_CLOSER[opener])
        return items

    def string(self) -> bytes:
        start = self.pos
        text = self.require(_STRING, "a string")[0][1:-1]
        return self._unescaped(text.encode(), start) if "\\" in text else text.encode()

    def _unescaped(self, data: bytes, start: int) -> bytes:
        def unescape(match: re.Match[bytes]) -> bytes:
            if len(match[1]) == 2:
                return bytes.fromhex(match[1].decode())
            if match[1] not in _SIMPLE_ESCAPES:
                fix = "Write a backslash as \\\\, and any byte as \\ and two hex digits."
                raise self.error("A string has an unknown escape.", fix, at=start)
            return _SIMPLE_ESCAPES[match[1]]

        return _ESCAPE.sub(unescape, data)

    def name(self) -> str:
        """A bare word or a string, as names of attributes and symbols are written."""
        if not self.peek('"'):
            return self.require(BARE_ID, "a name")[0]
        start = self.pos
        try:
            return self.string().decode()
        except UnicodeDecodeError:
            raise self.error("A name is not UTF-8.", "Rename it.", at=start) from None

    def bracketed(self) -> str:
        """The text from the opening bracket here to its partner, both included."""
        start = self.pos
        if self.text[start : start + 1] not in _CLOSER:
            raise self.expected("an opening bracket")
        closers: list[str] = []
        for found in _BRACKET.finditer(self.text, start):
            token = found[0]
            if token in _CLOSER:
                closers.append(_CLOSER[token])
            elif token == closers[-1]:
                closers.pop()
                if not closers:
                    self.advance(found.end())
                    return self.text[start : found.end()]
            elif len(token) == 1:
                break
        raise self.error("A bracket is not closed.", "Balance the brackets and quotes.", at=start)
