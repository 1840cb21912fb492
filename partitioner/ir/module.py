"""Functions and the module that holds them."""

from collections.abc import Callable, Sequence
from typing import Final

from partitioner.diagnostics import Place, SourceLine
from partitioner.ir.attributes import NO_ATTRS, Attrs, symbols_in
from partitioner.ir.core import Argument, Operation, Value
from partitioner.ir.types import Type

FUNC: Final = "func.func"
RETURN: Final = "func.return"
MODULE: Final = "builtin.module"


class Function(Operation):
    """A function; `name` is its symbol. A declaration has arguments and no ops."""

    __slots__ = ("result_attrs", "result_types", "visibility")

    def __init__(self, name: str, attrs: Attrs = NO_ATTRS, visibility: str = "") -> None:
        Operation.__init__(self, FUNC, [], (), attrs, name)
        self.visibility = visibility
        """`private`, `nested`, `public`, or empty, which means public."""
        self.result_types: list[Type] = []
        self.result_attrs: list[Attrs] = []
        self.add_region()

    @property
    def args(self) -> list[Argument]:
        return self.body.args

    @property
    def is_declaration(self) -> bool:
        return self.body.first is None

    @property
    def is_public(self) -> bool:
        return self.visibility in ("", "public")

    def set_result_types(self, types: Sequence[Type], attrs: Sequence[Attrs] = ()) -> None:
        self.result_types = list(types)
        self.result_attrs = [*attrs[: len(types)], *[NO_ATTRS] * (len(types) - len(attrs))]

    def set_returned(self, values: Sequence[Value]) -> None:
        """Sets what the function returns, and its result types. Result attributes stay in place."""
        last = self.body.last
        if last is not None and last.kind == RETURN:
            last.set_operands(list(values))
        else:
            self.body.insert(Operation(RETURN, list(values)))
        self.set_result_types([value.type for value in values], self.result_attrs)


class Module(Operation):
    """Functions, and any other top-level ops, in the order of the input."""

    __slots__ = ("_symbols", "line_of", "locate")

    def __init__(self, attrs: Attrs = NO_ATTRS, name: str = "") -> None:
        Operation.__init__(self, MODULE, [], (), attrs, name)
        self.locate: Callable[[int], Place | None] = lambda location: None
        """Turns an op's `source_location` into a place in the input. The reader sets it."""
        self.line_of: Callable[[int], SourceLine | None] = lambda location: None
        """Turns it into a line of the user's program, if the input has those."""
        self._symbols: dict[Attrs, list[str]] = {}
        self.add_region()

    def symbols_in(self, attrs: Attrs) -> list[str]:
        """The functions that the attributes name. Each dictionary is searched only once."""
        symbols = self._symbols.get(attrs)
        if symbols is None:
            symbols = self._symbols[attrs] = symbols_in(attrs)
        return symbols

    @property
    def functions(self) -> list[Function]:
        """The functions that have a body."""
        return [op for op in self.body.ops if isinstance(op, Function) and not op.is_declaration]


class SymbolTable(dict[str, Function]):
    """A module's functions by name. Make one per pass, and add functions through it."""

    def __init__(self, module: Module) -> None:
        super().__init__({op.name: op for op in module.body.ops if isinstance(op, Function)})
        self.module = module
        self._names = Names([op.attrs.string("sym_name", op.name) for op in module.body.ops])

    def add(self, function: Function, anchor: Operation | None = None) -> Function:
        """Inserts the function before `anchor` or at the end, renamed if its name is taken."""
        function.name = self._names.claim(function.name)
        self[function.name] = function
        self.module.body.insert(function, anchor)
        return function


class Names:
    """Hands out names that are not yet taken."""

    def __init__(self, taken: Sequence[str] = ()) -> None:
        self.taken = set(taken)
        self._tries: dict[str, int] = {}

    def claim(self, wish: str) -> str:
        name = wish
        while name in self.taken:
            self._tries[wish] = self._tries.get(wish, 0) + 1
            name = f"{wish}_{self._tries[wish]}"
        self.taken.add(name)
        return name


def function_of(op: Operation) -> Function | None:
    found = op.enclosing(FUNC)
    return found if isinstance(found, Function) else None
