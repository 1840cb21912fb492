"""Writes a module as MLIR text that TensorFlow reads."""

import re
from collections.abc import Sequence

from partitioner.dialects import device, executor
from partitioner.formats.mlir.attribute_text import attribute_text, dictionary_text, name_text
from partitioner.formats.mlir.op_parser import has_control_result
from partitioner.formats.mlir.properties import properties_of
from partitioner.formats.mlir.scanner import SUFFIX_ID
from partitioner.formats.mlir.type_parser import function_type_text
from partitioner.ir import Argument, Attr, Attrs, Block, Function, Module, Operation, Value
from partitioner.ir.attributes import PROPERTIES, Dense, Opaque, Scalar
from partitioner.ir.literals import string_literal
from partitioner.ir.module import RETURN
from partitioner.ir.payloads import count_large
from partitioner.ir.types import CONTROL, I32
from partitioner.ops.verify import RESOURCES

_VALUE_NAME = re.compile(SUFFIX_ID)
_NOT_IN_NAME = re.compile(r"[^A-Za-z0-9_$.-]")
_TERMINATORS = frozenset({RETURN, device.RETURN, executor.FETCH, executor.YIELD})


def write_mlir(module: Module, locations: bool = True) -> str:
    """With `locations`, a node name that `%name` cannot spell is kept in a `loc("name")`."""
    large = count_large([module.body])
    shared = [value for value, count in large.items() if count > 1 and isinstance(value, Dense)]
    # `count_large` meets blocks in the order of their making, which a round trip does not keep.
    shared.sort(key=lambda value: (value.literal, value.type.text))
    aliases: dict[Attr, Attr] = {value: Opaque(f"#cst{at}") for at, value in enumerate(shared)}
    writer = _Writer(locations, aliases)
    writer.lines += [f"{attribute_text(to)} = {attribute_text(of)}" for of, to in aliases.items()]
    writer.module(module, "")
    resources = module.attrs.dictionary(RESOURCES)
    if resources:
        writer.lines.append(f"{{-# dialect_resources: {_resources_text(resources)} #-}}")
    return "\n".join(writer.lines) + "\n"


def _resources_text(value: Attr) -> str:
    if not isinstance(value, Attrs):
        return attribute_text(value)
    entries = [f"{name_text(key)}: {_resources_text(each)}" for key, each in value.items()]
    return "{" + ", ".join(entries) + "}"


def _spaced(attrs: Attrs, keyword: str = "") -> str:
    return f" {keyword}{dictionary_text(attrs)}" if attrs else ""


class _Writer:
    def __init__(self, locations: bool, aliases: dict[Attr, Attr]) -> None:
        self.lines: list[str] = []
        self._locations = locations
        self._aliases = aliases
        self._refs: dict[Value | Operation, str] = {}
        self._taken: set[str] = set()
        self._attr_texts: dict[tuple[str, Attrs], tuple[str, str, str]] = {}
        self._spaced_texts: dict[Attrs, str] = {}

    def _spaced(self, attrs: Attrs) -> str:
        if attrs not in self._spaced_texts:
            self._spaced_texts[attrs] = _spaced(attrs)
        return self._spaced_texts[attrs]

    def module(self, module: Module, indent: str) -> None:
        name = f" @{name_text(module.name)}" if module.name else ""
        attrs = _spaced(module.attrs.without(RESOURCES), "attributes ")
        self.lines.append(f"{indent}module{name}{attrs} {{")
        self._block(module.body, indent)
        self.lines.append(f"{indent}}}{self._location(module, module.name)}")

    def _function(self, function: Function, indent: str) -> None:
        outer, self._taken = self._taken, set()
        if function.is_declaration:
            args = [arg.type.text + _spaced(arg.attrs) for arg in function.args]
        else:
            args = [self._argument(arg) for arg in function.args]
        pairs = zip(function.result_types, function.result_attrs, strict=True)
        results = ", ".join([type.text + _spaced(attrs) for type, attrs in pairs])
        if len(function.result_types) > 1 or any(function.result_attrs) or results[:1] == "(":
            results = f"({results})"
        head = (
            f"{indent}func.func {function.visibility and function.visibility + ' '}"
            f"@{name_text(function.name)}({', '.join(args)}){results and ' -> '}{results}"
            f"{_spaced(function.attrs, 'attributes ')}"
        )
        if not function.is_declaration:
            self.lines.append(head + " {")
            self._block(function.body, indent)
            head = indent + "}"
        self.lines.append(head + self._location(function, function.name))
        self._taken = outer

    def _claim(self, wish: str) -> str:
        """A value name that is free in this function, and is `wish` if it can be."""
        if not (wish.isascii() and wish.isidentifier()) and not _VALUE_NAME.fullmatch(wish):
            wish = _NOT_IN_NAME.sub("_", wish.replace("/", "_"))
            wish = f"_{wish}" if wish[:1].isdigit() else wish
        return self._claim_valid(wish)

    def _claim_valid(self, name: str) -> str:
        taken = self._taken
        if name and name not in taken:
            taken.add(name)
            return name
        number = len(taken)
        stem = "" if not name or name.isdigit() else name + "_"
        while not name or name in taken:
            name, number = f"{stem}{number}", number + 1
        taken.add(name)
        return name

    def _location(self, owner: Operation | Argument, spelled: str) -> str:
        if not self._locations:
            return ""
        if owner.loc:
            return f" loc({owner.loc})"
        name = owner.name if isinstance(owner, Argument | Function) else owner.origin
        # A number is only MLIR's own name for an unnamed value.
        if not name or name == spelled or name.isdigit():
            return ""
        return f" loc({string_literal(name)})"

    def _argument(self, arg: Argument) -> str:
        name = self._claim(arg.name or f"arg{arg.index}")
        self._refs[arg] = "%" + name
        return f"%{name}: {arg.type.text}{self._spaced(arg.attrs)}{self._location(arg, name)}"

    def _name_results(self, op: Operation, has_control: bool) -> tuple[str, str]:
        """The text before the op, and the name that it spells."""
        results = op.results
        if not results and not has_control:
            return "", ""
        name = self._claim(op.name)
        if len(results) == 1:
            text = self._refs[results[0]] = "%" + name
        elif results:
            text = f"%{name}:{len(results)}"
            for each in results:
                self._refs[each] = f"%{name}#{each.index}"
        else:
            text = self._refs[op] = "%" + name
        if results and has_control:
            control = self._refs[op] = "%" + self._claim_valid(f"ctl_{name}")
            return f"{text}, {control} = ", name
        return text + " = ", name

    def _list(self, uses: Sequence[Value | Operation]) -> str:
        refs = self._refs
        return ", ".join([refs[each] for each in uses])

    def _block(self, block: Block, indent: str) -> None:
        indent += "  "
        in_graph = executor.is_graph(block)
        for op in block.ops:
            if isinstance(op, Function):
                self._function(op, indent)
                continue
            if isinstance(op, Module):
                self.module(op, indent)
                continue
            is_wrapped = in_graph and not op.kind.startswith(executor.PREFIX)
            head, name = self._name_results(op, is_wrapped or has_control_result(op.kind))
            if is_wrapped:
                controls = f"({self._list(op.controls)})" if op.controls else ""
                text = self._generic(op, f"{indent}{head}{executor.ISLAND}{controls} wraps ", ())
            else:
                text = self._custom(op, indent + head) or self._generic(
                    op, indent + head, op.controls
                )
            self.lines.append(text + self._location(op, name))

    def _region(self, opening: str, block: Block, labelled: bool = False) -> str:
        """Writes a region, and returns the start of the line that closes it."""
        indent = opening[: len(opening) - len(opening.lstrip())]
        self.lines.append(opening + "{")
        if labelled and block.args:
            self.lines.append(f"{indent}^bb0({', '.join(map(self._argument, block.args))}):")
        self._block(block, indent)
        return indent + "}"

    def _custom(self, op: Operation, head: str) -> str:
        """The last line of the op in its custom syntax, or "" if the generic form is used."""
        kind = op.kind
        if kind.startswith("tf."):
            return ""
        uses = self._list([*op.operands, *op.controls])
        if kind in _TERMINATORS and not op.attrs:
            types = [each.type.text for each in op.operands] + [CONTROL.text] * len(op.controls)
            typed = f" {uses} : {', '.join(types)}" if uses else ""
            return f"{head}{'return' if kind == RETURN else kind}{typed}"
        if kind in (executor.GRAPH, executor.ISLAND):
            return self._region(f"{head}{kind}{uses and f'({uses})'} ", op.body) + _spaced(op.attrs)
        if kind == "arith.constant" and isinstance(value := op.attrs.get("value"), Dense | Scalar):
            if value in self._aliases:
                return ""
            return f"{head}{kind}{_spaced(op.attrs.without('value'))} {attribute_text(value)}"
        return self._replicate(device.Replicate(op), head) if kind == device.REPLICATE else ""

    def _replicate(self, view: device.Replicate, head: str) -> str:
        op, n = view.op, view.n
        returned = op.body.terminator.operands
        inputs = [(arg, view.operands_for(arg)) for arg in op.body.args]
        if any(each.type is not arg.type for arg, values in inputs for each in values) or any(
            each.type is not returned[each.index // n].type for each in op.results
        ):
            return ""  # The custom syntax has one type for both.
        texts = []
        for arg, values in inputs:
            self._refs[arg] = "%" + self._claim(arg.name or f"arg{arg.index}")
            given = self._list(values) if len(values) == 1 else f"[{self._list(values)}]"
            texts.append(f"{given} as {self._refs[arg]}: {arg.type.text}")
        arguments = f"({', '.join(texts)})" if texts else ""
        attrs = _replicate_attrs(view).without("operandSegmentSizes")
        return self._region(f"{head}{op.kind}{arguments}{_spaced(attrs)} ", op.body)

    def _aliased(self, attrs: Attrs) -> Attrs:
        if not self._aliases:
            return attrs
        return attrs.updated({name: self._aliases.get(each, each) for name, each in attrs.items()})

    def _generic(self, op: Operation, head: str, controls: Sequence[Operation]) -> str:
        kind = op.kind
        attrs = _replicate_attrs(device.Replicate(op)) if kind == device.REPLICATE else op.attrs
        texts = self._attr_texts.get((kind, attrs))
        if texts is None:
            texts = _kind_and_attribute_texts(kind, self._aliased(attrs))
            self._attr_texts[kind, attrs] = texts
        quoted_kind, properties, dictionary = texts
        inputs = [each.type for each in op.operands]
        results = [each.type for each in op.results]
        if controls:
            inputs += [CONTROL] * len(controls)
        if has_control_result(kind):
            results.append(CONTROL)
        uses = self._list([*op.operands, *controls] if controls else op.operands)
        text = f"{head}{quoted_kind}({uses}){properties}"
        for index, region in enumerate(op.regions):
            text = self._region(text + (", " if index else " ("), region, labelled=True)
        closer = ")" if op.regions else ""
        return f"{text}{closer}{dictionary} : {function_type_text(inputs, results)}"


def _kind_and_attribute_texts(kind: str, attrs: Attrs) -> tuple[str, str, str]:
    names = properties_of(kind) or frozenset()
    properties = dict(attrs.dictionary(PROPERTIES))
    others: dict[str, Attr] = {}
    for name, value in attrs.items():
        if name != PROPERTIES:
            (properties if name in names else others)[name] = value
    own = f" <{dictionary_text(properties)}>" if properties else ""
    return string_literal(kind), own, f" {dictionary_text(others)}" if others else ""


def _replicate_attrs(view: device.Replicate) -> Attrs:
    """MLIR wants `n` as an i32, and the numbers of replicated and of packed operands."""
    packed = len(view.op.body.args) - view.replicated_count
    sizes = Opaque(f"array<i32: {len(view.op.operands) - packed}, {packed}>")
    return view.op.attrs.updated({"n": Scalar(str(view.n), I32), "operandSegmentSizes": sizes})
