"""Turns a module into nodes and nested boxes. It takes one that failed to verify, too."""

import functools
from collections.abc import Mapping

from partitioner.diagnostics import count
from partitioner.dialects import device, executor, tf
from partitioner.explain.made_ops import TRANSFERS
from partitioner.explain.sites import cluster_name
from partitioner.ir import Attrs, Block, Function, Module, Operation, SymbolTable, Type, Value
from partitioner.ir.attributes import symbols_in
from partitioner.ir.core import MAX_NESTING
from partitioner.ir.module import RETURN
from partitioner.picture.model import NONE, Item, Role, Tint
from partitioner.picture.transfers import connect_transfers

_OUTLINED = (device.CLUSTER_FUNC, device.LAUNCH_FUNC)
_REGION_ENDS = (device.RETURN, executor.YIELD, tf.YIELD)
_MOST_TYPES = 4


class Sketch:
    """Edges pass through the walls of clusters, launches and replicates, from op to op."""

    def __init__(self, module: Module, notes: Mapping[Operation, str] | None = None) -> None:
        """`notes` are for the headings of boxes."""
        self._notes = notes or {}
        self.items: list[Item] = []
        self.ops: dict[Operation, int] = {}
        """The node of each op. A box has one only if edges end at the op itself."""
        self.boxes: dict[Operation, int] = {}
        self._nodes: dict[Value, int] = {}
        self._forwarded: dict[Value, Value] = {}
        self._inputs: dict[int, list[Value]] = {}
        self._facts = functools.cache(_facts_of)
        self._types = functools.cache(_types_text)
        self._awaited = {each for op in module.body.walk() for each in op.controls}
        self._bodies = _outlined_bodies(module)
        inlined = set(self._bodies.values())
        for function in module.functions:
            if function not in inlined:
                note = "" if function.is_public else "private"
                box = self._add(Item(NONE, "function", function.name, note=note))
                self.boxes[function] = box
                self._block(function.body, box, "", [], is_inlined=False)
        self._connect()
        connect_transfers(self.items, self.ops)

    def _add(self, item: Item) -> int:
        self.items.append(item)
        return len(self.items) - 1

    def _block(
        self, block: Block, box: int, tint: Tint, fed: list[list[Value]], is_inlined: bool
    ) -> None:
        for arg in block.args:
            name, types = arg.name or f"argument {arg.index}", self._types((arg.type,))
            node = self._nodes[arg] = self._add(Item(box, "argument", name, "", types, tint))
            self._inputs[node] = fed[arg.index] if arg.index < len(fed) else []
        for op in block.ops:
            if op.kind == executor.GRAPH and len(op.regions) == 1 and op.body.last:
                self._block(op.body, box, tint, [], is_inlined)
                end = self.ops.get(op.body.last)
                self._nodes.update(dict.fromkeys(op.results, end) if end is not None else {})
            elif op.regions or op in self._bodies:
                self._box(op, box, tint)
            elif op.next or not _is_implied(op, is_inlined):
                self._node(op, box, tint, op.operands)

    def _node(self, op: Operation, box: int, tint: Tint, inputs: list[Value]) -> None:
        own_tint, calls = self._facts(op.attrs)
        types = self._types(tuple([each.type for each in op.results[: _MOST_TYPES + 1]]))
        tint = own_tint if own_tint == "host" else tint or own_tint
        if op.kind in TRANSFERS:
            tint = "transfer"
        item = Item(box, "op", op.origin or op.name, op.kind, types, tint, calls=calls)
        node = self.ops[op] = self._add(item)
        self._inputs[node] = inputs
        for result in op.results:
            self._nodes[result] = node

    def _box(self, op: Operation, parent: int, tint: Tint) -> None:
        role, name, note = _heading(op)
        note = self._notes.get(op, note)
        tint = "tpu" if role == "cluster" else "host" if role == "host" else tint
        box = self.boxes[op] = self._add(Item(parent, role, name, op.kind, note, tint))
        callee = self._bodies.get(op)
        regions = callee.regions if callee else op.regions
        returned: list[Value] = []
        for index, region in enumerate(regions):
            inner = box
            if regions[1:] and op.kind != device.PARALLEL_EXECUTE:
                inner = self._add(Item(box, "region", _region_name(op, index), tint=tint))
            self._block(region, inner, tint, _feeds(op, region), callee is not None)
            if region.last and _is_implied(region.last, callee is not None):
                returned += region.last.operands
        is_wall = op.kind in device.REGION_OPS or callee is not None
        if is_wall and not op.controls and op not in self._awaited:
            copies = max(len(op.results) // max(len(returned), 1), 1)
            sources = [value for value in returned for _ in range(copies)]
            self._forwarded.update(zip(op.results, sources, strict=False))
        else:
            has_args = any(region.args for region in regions)
            self._node(op, box, tint, returned if has_args else [*op.operands, *returned])

    def _connect(self) -> None:
        for node, values in self._inputs.items():
            sources = dict.fromkeys([self._source(value) for value in values])
            sources.pop(NONE, None)
            self.items[node].inputs = list(sources)
        for op, node in self.ops.items():
            if op.controls:
                self.items[node].controls = [self.ops[c] for c in op.controls if c in self.ops]

    def _source(self, value: Value) -> int:
        for _ in range(MAX_NESTING):  # An invalid cluster can return its own result.
            if value not in self._forwarded:
                break
            value = self._forwarded[value]
        return self._nodes.get(value, NONE)


def _outlined_bodies(module: Module) -> dict[Operation, Function]:
    """An outlined cluster or launch is drawn where it is first called."""
    functions = SymbolTable(module)
    callers: dict[Function, Operation] = {}
    for op in module.body.find(*_OUTLINED):
        if (callee := functions.get(op.attrs.symbol("func"))) and not op.regions:
            callers.setdefault(callee, op)
    return {
        op: callee
        for callee, op in callers.items()
        if not (callee.is_public or callee.is_declaration or callee.body.find(*_OUTLINED))
    }


def _is_implied(last: Operation, is_inlined: bool) -> bool:
    """Whether the edges say all that the block's terminator would."""
    if last.kind == RETURN:
        return is_inlined or (last.prev is not None and last.prev.kind == executor.GRAPH)
    return last.kind in _REGION_ENDS


def _feeds(op: Operation, region: Block) -> list[list[Value]]:
    """The outer values that become each argument."""
    if op.kind == device.REPLICATE and op.attrs.integer("n") > 1:
        view = device.Replicate(op)
        if 0 <= view.replicated_count <= len(region.args) <= len(op.operands):
            return [view.operands_for(arg) for arg in region.args]
    return [[each] for each in op.operands]


def _heading(op: Operation) -> tuple[Role, str, str]:
    if op.kind == device.REPLICATE:
        return "replicate", "", count(op.attrs.integer("n"), "replica")
    if op.kind in (device.CLUSTER, device.CLUSTER_FUNC):
        return "cluster", cluster_name(op), ""
    if op.kind in (device.LAUNCH, device.LAUNCH_FUNC):
        name = tf.device_of(op)
        is_beside = op.parent is not None and op.parent.kind == device.PARALLEL_EXECUTE
        is_host = "TPU_REPLICATED_HOST" in name or (is_beside and "TPU" not in name)
        return "host" if is_host else "launch", "", name
    return "region", "" if op.kind == device.PARALLEL_EXECUTE else op.origin, ""


def _region_name(op: Operation, index: int) -> str:
    names = {tf.IF_REGION: ("then", "else"), tf.WHILE_REGION: ("condition", "body")}
    known = names.get(op.kind, ())
    return known[index] if index < len(known) else f"region {index}"


def _facts_of(attrs: Attrs) -> tuple[Tint, list[str]]:
    calls = list(dict.fromkeys(symbols_in(attrs)))
    if tf.OUTSIDE_TAG in attrs:
        return "host", calls
    where = attrs.string(tf.DEVICE)
    is_on_tpu = tf.is_tagged(attrs) or "TPU:" in where or tf.REPLICATED_CORE in where
    return "tpu" if is_on_tpu else "", calls


def _types_text(types: tuple[Type, ...]) -> str:
    return ", ".join([*map(str, types[:_MOST_TYPES]), *["…"] * len(types[_MOST_TYPES:])])
