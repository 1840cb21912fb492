"""Which variables, constants, attributes, types and edges differ between two clusters."""

import re
import zlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from partitioner.diagnostics import count, quote
from partitioner.dialects import tf
from partitioner.explain.wording import short
from partitioner.formats.mlir.attribute_text import attribute_text
from partitioner.ir import Attr, Block, Operation, Type, Value, attrs_of
from partitioner.ir.attributes import Dense, Scalar, symbols_in
from partitioner.ir.literals import shortest_float32
from partitioner.ops import traits
from partitioner.report.fingerprint import attrs_that_count, plain_type, spelling_free
from partitioner.report.pairing import pair

NUMBERED = re.compile(r"((outputs|control|cst)?[_\d]*(/|$))+")
"""MLIR's printer numbers values anew for each graph, so such a name does not identify a node."""
_MOST_LINES = 8
_MOST_CHARACTERS = 60
_FLOAT = re.compile(r"[0-9]+\.[0-9]*(?:[eE][-+]?[0-9]+)?")


class Variable(NamedTuple):
    name: str
    type: str


@dataclass(eq=False)
class Node:
    """An op as it was when the cluster was described. Later passes change the op itself."""

    name: str
    kind: str
    attrs: dict[str, Attr]
    settings: str
    """The attributes, in a form that does not depend on their spelling."""
    types: tuple[Type, ...]
    operands: list[tuple["Node | None", int]] = field(default_factory=list)
    users: list["Node"] = field(default_factory=list)
    shape: int = 0
    """A hash of the kinds of op that lead to it."""

    @property
    def stable_name(self) -> str | None:
        return None if NUMBERED.fullmatch(self.name) else self.name

    @property
    def position(self) -> tuple[int, int]:
        return self.shape, sum(each.shape for each in self.users)

    def __str__(self) -> str:
        """A constant's name may say less than the kind of op that takes it."""
        user = self.users[0] if self.kind == tf.CONST and self.users else None
        use = f" for {short(user.kind)}" if user else ""
        return f"{quote(self.name)} ({short(self.kind)}{use})"


class Outline:
    """What `details` needs of a cluster. `bodies` are its own and its callees'."""

    def __init__(
        self, cluster: Operation, bodies: Sequence[Block], variables: Iterable[tuple[str, Value]]
    ) -> None:
        self.cluster = _node(cluster)
        self.variables = [Variable(name, _held(handle.type)) for name, handle in variables]
        nodes = {op: _node(op) for body in bodies for op in body.walk()}
        for op, node in nodes.items():
            sources = [nodes.get(each.op) if each.op else None for each in op.operands]
            node.operands = [(s, each.index) for s, each in zip(sources, op.operands, strict=True)]
            node.shape = hash((_number(op.kind), *[each.shape if each else 0 for each in sources]))
            for source in filter(None, sources):
                source.users.append(node)
        self.nodes = [node for op, node in nodes.items() if op.kind not in traits.TERMINATOR]


def _number(text: str) -> int:
    """Unlike `hash`, it is the same in every process."""
    return zlib.crc32(text.encode())


def _node(op: Operation) -> Node:
    # A callee's name changes with each trace, and its ops are compared for themselves.
    kept = {k: v for k, v in attrs_that_count(op).items() if not symbols_in(attrs_of({k: v}))}
    settings = ascii([(key, spelling_free(value)) for key, value in kept.items()])
    types = tuple(plain_type(each.type) for each in op.results)
    return Node(op.origin, op.kind, kept, settings, types)


def _held(handle: Type) -> str:
    return _type(handle.subtypes[0]) if handle.subtypes else "unknown"


def _type(type: Type) -> str:
    return type.text.removeprefix("tensor<").removesuffix(">")


def details(old: Outline, new: Outline) -> list[str]:
    """Causes come before what follows from them, and each kind of change gets a few lines."""
    pairs = [(a, b) for a, b in pair(old.nodes, new.nodes, _NODE_KEYS) if a and b]
    settings = [f"{b}: {text}" for a, b in pairs for text in _settings(a, b)]
    retyped = [(a, b) for a, b in pairs if a.types != b.types and a.kind != tf.CONST]
    lines = [
        *_some(list(_variables(old.variables, new.variables)), "variable"),
        *_some([f"its {text}" for text in _settings(old.cluster, new.cluster)], "attribute"),
        *_some(settings, "constant or attribute change"),
        *_some(list(_rewired(pairs)), "edge"),
    ]
    for a, b in retyped[:1]:
        was, now = (", ".join(map(_type, each.types)) for each in (a, b))
        lines.append(f"the types of {count(len(retyped), 'op')} differ, first {b}: {was} -> {now}")
    return lines


_NODE_KEYS: list[Callable[[Node], Hashable]] = [
    lambda each: each.stable_name and (each.name, each.kind, each.position, each.settings),
    lambda each: each.stable_name and (each.name, each.kind, each.position),
    lambda each: (each.position, each.settings, each.types),
    lambda each: (each.position, each.settings),
    lambda each: each.position,
    lambda each: each.stable_name and (each.name, each.kind, each.settings),
    lambda each: each.stable_name and (each.name, each.kind),
]


def _some(lines: list[str], noun: str) -> list[str]:
    more = len(lines) - _MOST_LINES
    return lines[:_MOST_LINES] + [f"and {count(more, f'more {noun}')}"] * (more > 0)


def _variables(old: list[Variable], new: list[Variable]) -> Iterator[str]:
    """Keras numbers the layers of a process, so a name may differ in its digits."""
    keys: list[Callable[[Variable], Hashable]] = [
        lambda each: each,
        lambda each: each.name,
        lambda each: (_unnumbered(each.name), each.type),
        lambda each: _unnumbered(each.name),
        lambda each: each.type,
    ]
    for a, b in pair(old, new, keys):
        if a and b and a.type != b.type:
            yield f"the variable {quote(b.name)}: {a.type} -> {b.type}"
        elif b and not a:
            yield f"it gains the variable {quote(b.name)}: {b.type}"
        elif a and not b:
            yield f"it loses the variable {quote(a.name)}: {a.type}"


def _unnumbered(name: str) -> str:
    return re.sub(r"_?[0-9]+", "", name)


def _settings(old: Node, new: Node) -> Iterator[str]:
    for key in sorted({*old.attrs, *new.attrs}) if old.settings != new.settings else ():
        was, now = old.attrs.get(key), new.attrs.get(key)
        if ascii(spelling_free(was)) != ascii(spelling_free(now)):
            texts = [_value(was), _value(now)]
            if isinstance(was, Dense) and isinstance(now, Dense) and was.type is not now.type:
                texts = [f"{_value(each)} : {_type(each.type)}" for each in (was, now)]
            change = " -> ".join(texts) if texts[0] != texts[1] else "other values"
            yield change if new.kind == tf.CONST and key == "value" else f"{quote(key)}: {change}"


def _value(value: "Attr | None") -> str:
    if value is None:
        return "none"
    if isinstance(value, Dense):
        text = _elements(value)
    elif isinstance(value, Scalar):
        text = _tidy(*attribute_text(value).rsplit(" : ", 1))
    else:
        text = attribute_text(value).replace(" : i64", "")
    return text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}…"


def _elements(constant: Dense) -> str:
    text = attribute_text(constant).removesuffix(f" : {constant.type.text}")
    return _tidy(
        text.removeprefix("dense<").removesuffix(">")[: 4 * _MOST_CHARACTERS], constant.type.dtype
    )


def _tidy(text: str, dtype: str = "f64") -> str:
    """MLIR prints 0.2 as 2.000000e-01, and 0.3 of 32 bits as 0.300000012."""

    def shortest(number: re.Match[str]) -> str:
        value = float(number[0])
        return repr(shortest_float32(value) if dtype == "f32" and abs(value) < 3e38 else value)

    return text if '"' in text else _FLOAT.sub(shortest, text)


def _rewired(pairs: list[tuple[Node, Node]]) -> Iterator[str]:
    """Only edges between ops that both clusters have by name. Other pairs may be look-alikes."""
    pairs = [(a, b) for a, b in pairs if a.stable_name and a.name == b.name]
    kept = {each for both in pairs for each in both}
    for a, b in pairs:
        for index, ((was, i), (now, j)) in enumerate(zip(a.operands, b.operands, strict=False)):
            if was is None or now is None or was not in kept or now not in kept:
                continue
            if (was.name, i) != (now.name, j):
                names = [
                    quote(f"{n.name}:{at}" if at else n.name) for n, at in ((was, i), (now, j))
                ]
                yield f"{b}: input {index}: {names[0]} -> {names[1]}"
