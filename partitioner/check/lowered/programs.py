"""Numbers for functions that lowering must hand on as they are: programs and deferred callees."""

from collections.abc import Callable, Mapping, Sequence
from typing import Final

from partitioner.check.lowered.ledger import Ledger
from partitioner.check.terms import Unmodelled
from partitioner.dialects import executor, tf
from partitioner.ir import Attrs, Block, Function, Operation, Value
from partitioner.ir.attributes import rename_symbols, symbols_in

Reader = Callable[[str], Sequence[Function]]
"""The functions in a program's text. It gives none if the text cannot be read."""

ENTRY: Final = "main"


class Program:
    """Two with one `body` have the same ops, in the same order, on the same operands."""

    def __init__(self, body: int, outputs: list[int], shapes: list[int]) -> None:
        self.body = body
        self.outputs = outputs
        self.shapes = shapes
        """What `outputs` would hold for the shape of each result: a program may gain those."""


class Listings:
    """Lists each function once. Functions and values have no names in a listing."""

    def __init__(self, ledger: Ledger, functions: Mapping[str, Function]) -> None:
        self._ledger = ledger
        self._functions = functions
        self._nameless: dict[Attrs, Attrs] = {}
        self._symbols: dict[Attrs, list[str]] = {}

    def program(self, entry: Function) -> Program:
        if entry.is_declaration:
            raise Unmodelled("a TPU program has no body")
        ledger, returned = self._ledger, entry.body.terminator.operands
        measures = {op for each in returned if (op := each.op) and _only_measures(op)}
        reached, rows = {entry.name: 0}, list[object]()
        places: dict[Value, int] = {}
        pending = [entry]
        self._list(entry.body, rows, places, reached, pending, measures)
        index = 1
        while index < len(pending):
            function = pending[index]
            rows.append(function.attrs)
            if not function.is_declaration:
                self._list(function.body, rows, places, reached, pending, set())
                rows.append(tuple([places[each] for each in function.body.terminator.operands]))
            index += 1
        outputs, shapes = [], []
        for index, value in enumerate(returned):
            op = value.op
            if op is not None and op in measures:
                outputs.append(ledger.of("a result's shape", places[op.operands[0]]))
            else:
                attrs = entry.result_attrs[index]
                outputs.append(ledger.of("a program's result", (places[value], attrs)))
            shapes.append(ledger.of("a result's shape", places.get(value, -1)))
        return Program(ledger.of("a program", tuple(rows)), outputs, shapes)

    def _list(
        self,
        block: Block,
        rows: list[object],
        places: dict[Value, int],
        reached: dict[str, int],
        pending: list[Function],
        left_out: set[Operation],
    ) -> None:
        """Without a function's terminator."""
        for arg in block.args:
            places[arg] = len(places)
            rows.append((arg.type, arg.attrs))
        nodes: dict[Operation, int] = {}
        is_graph = executor.is_graph(block)
        for op in block.ops[:-1] if isinstance(block.parent, Function) else block.ops:
            kind, operands, attrs = op.kind, op.operands, op.attrs
            if op in left_out:
                continue
            nameless = self._nameless.get(attrs)
            if nameless is None:
                nameless = self._learn(attrs)
            rows.append(kind)
            rows.append(nameless)
            for operand in operands:
                rows.append(places.get(operand))
            for result in op.results:
                places[result] = len(places)
                rows.append(result.type)
            if nameless is not attrs:
                rows.append(tuple([self._reach(n, reached, pending) for n in self._symbols[attrs]]))
            if is_graph:
                nodes[op] = len(nodes)
                rows.append(frozenset([nodes.get(each) for each in op.controls]))
            for region in op.regions:
                self._list(region, rows, places, reached, pending, left_out)
                rows.append(len(op.regions))

    def _learn(self, attrs: Attrs) -> Attrs:
        names = self._symbols[attrs] = symbols_in(attrs)
        blank = rename_symbols(attrs, dict.fromkeys(names, "")) if names else attrs
        self._nameless[attrs] = blank
        return blank

    def _reach(self, name: str, reached: dict[str, int], pending: list[Function]) -> object:
        if name not in self._functions:
            return name
        if name not in reached:
            reached[name] = len(pending)
            pending.append(self._functions[name])
        return reached[name]


def _only_measures(op: Operation) -> bool:
    """Whether the op only gives the shape of another result of its function."""
    end = op.block.terminator
    return (
        op.kind == tf.SHAPE
        and op.result.type.dtype == "i64"
        and list(op.result.users) == [end]
        and end in op.operands[0].users
        and (op.operands[0].op is None or op.operands[0].op.kind != tf.SHAPE)
    )


class Programs:
    """The program in each text that a compile op carries."""

    def __init__(self, ledger: Ledger, read: Reader) -> None:
        self._ledger = ledger
        self._read = read
        self._known: dict[str, Program | None] = {}

    def learn(self, text: str, functions: Sequence[Function]) -> None:
        """Takes the text for a print of these functions, the entry last."""
        if text not in self._known:
            listings = Listings(self._ledger, {each.name: each for each in functions})
            self._known[text] = listings.program(functions[-1])

    def of(self, text: str) -> Program | None:
        if text not in self._known:
            functions = {each.name: each for each in self._read(text)}
            entry, listings = functions.get(ENTRY), Listings(self._ledger, functions)
            self._known[text] = listings.program(entry) if entry else None
        return self._known[text]
