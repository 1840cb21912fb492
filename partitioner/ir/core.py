"""Values, operations and blocks.

Two things differ from MLIR, to keep big graphs small and passes short:

- A region is one block, so `Operation.regions` holds blocks.
- A node of a `tf_executor.graph` is the op itself, with no island around it, and its control
  inputs are the ops in `Operation.controls`. No op has a control result. An explicit
  `tf_executor.island` exists only where ops are grouped.
"""

import bisect
from collections.abc import Collection, Iterable, Sequence
from typing import Final

from partitioner.diagnostics import NO_LOCATION, quote
from partitioner.ir.attributes import NO_ATTRS, Attrs
from partitioner.ir.types import Type

MAX_NESTING: Final = 64
"""How deep regions, types and attributes may nest. Code may recurse over these, never over ops."""

_STRIDE: Final = 1 << 20
_FEW_USERS: Final = 8


class Value:
    """A result of `op`. `users` is an ordered set, kept by `Operation`; do not change it.

    A few users are a tuple, which takes a fifth of a dictionary's memory. More are the keys of a
    dictionary, so that removing one stays cheap.
    """

    __slots__ = ("index", "op", "type", "users")

    def __init__(self, type: Type, op: "Operation | None", index: int) -> None:
        self.type = type
        self.op = op
        self.index = index
        self.users: tuple[Operation, ...] | dict[Operation, None] = ()

    def add_user(self, op: "Operation") -> None:
        users = self.users
        if not isinstance(users, tuple):
            users[op] = None
        elif not users:
            self.users = (op,)
        elif op not in users:
            more = (*users, op)
            self.users = dict.fromkeys(more) if len(users) == _FEW_USERS else more

    def remove_user(self, op: "Operation") -> None:
        users = self.users
        if not isinstance(users, tuple):
            users.pop(op, None)
        elif len(users) == 1 and users[0] is op:
            self.users = ()
        elif op in users:
            self.users = tuple([each for each in users if each is not op])

    @property
    def block(self) -> "Block":
        """The block that defines the value."""
        assert self.op is not None
        return self.op.block

    @property
    def label(self) -> str:
        """The value as a message names it."""
        assert self.op is not None
        return f"output {self.index} of {self.op.label}" if self.index else self.op.label

    def replace_with(self, new: "Value") -> None:
        """Gives `new` every use. For many values at once, `replace_values` is linear."""
        for user in list(self.users):
            user.set_operands([new if each is self else each for each in user.operands])


class Argument(Value):
    """An argument of a block. Its `op` is None."""

    __slots__ = ("attrs", "loc", "name", "owner")

    def __init__(self, type: Type, owner: "Block", index: int, name: str, attrs: Attrs) -> None:
        Value.__init__(self, type, None, index)
        self.owner = owner
        self.name = name
        self.attrs = attrs
        self.loc = ""

    @property
    def block(self) -> "Block":
        return self.owner

    @property
    def label(self) -> str:
        return quote(self.name) if self.name else f"argument {self.index}"


class Operation:
    """One op. Read `kind`, `operands` and `regions` freely, but change them through the methods."""

    __slots__ = (
        "attrs",
        "block",
        "controls",
        "kind",
        "loc",
        "name",
        "next",
        "operands",
        "order",
        "origin",
        "prev",
        "regions",
        "results",
        "source_location",
    )

    def __init__(
        self,
        kind: str,
        operands: list[Value],
        types: Sequence[Type] = (),
        attrs: Attrs = NO_ATTRS,
        name: str = "",
        source_location: int = NO_LOCATION,
    ) -> None:
        self.kind = kind
        self.operands = operands
        for operand in operands:
            operand.add_user(self)
        if len(types) == 1:
            self.results = [Value(types[0], self, 0)]
        else:
            self.results = [Value(type, self, index) for index, type in enumerate(types)]
        self.attrs = attrs
        self.regions: tuple[Block, ...] = ()
        self.controls: Sequence[Operation] = ()
        """In a graph, the nodes that must run first. They keep no list of their followers."""
        self.name = name
        """What to call the op in the output. Writers make names unique; it may be empty."""
        self.origin = name
        """The user's node that the op is, or was made from."""
        self.source_location = source_location
        """Where that node stands in the input; `Module.locate` reads it."""
        self.loc = ""
        """An MLIR location that says more than the name."""
        self.block: Block = DETACHED
        self.prev: Operation | None = None
        self.next: Operation | None = None
        self.order = 0

    def __repr__(self) -> str:
        return f"<{self.kind} {self.name}>"

    @property
    def label(self) -> str:
        """The op as a message names it."""
        return quote(self.origin) if self.origin else f"an unnamed {quote(self.kind)}"

    @property
    def result(self) -> Value:
        return self.results[0]

    @property
    def body(self) -> "Block":
        return self.regions[0]

    @property
    def parent(self) -> "Operation | None":
        return self.block.parent

    @property
    def is_used(self) -> bool:
        return any(result.users for result in self.results)

    def derive_from(self, source: "Operation") -> None:
        """Records that the op stands for the same user's node as `source`."""
        self.origin, self.source_location, self.loc = (
            source.origin,
            source.source_location,
            source.loc,
        )

    def set_kind(self, kind: str) -> None:
        self.kind = kind
        if self.block is not DETACHED:
            self.block.kinds.add(kind)

    def set_operands(self, operands: list[Value]) -> None:
        for operand in self.operands:
            operand.remove_user(self)
        self.operands = operands
        for operand in operands:
            operand.add_user(self)

    def set_operand(self, index: int, value: Value) -> None:
        old, self.operands[index] = self.operands[index], value
        if old not in self.operands:
            old.remove_user(self)
        value.add_user(self)

    def add_operand(self, value: Value) -> None:
        self.operands.append(value)
        value.add_user(self)

    def add_result(self, type: Type) -> Value:
        self.results.append(Value(type, self, len(self.results)))
        return self.results[-1]

    def set_results(self, results: list[Value]) -> None:
        """Reorders or drops results, or adopts another op's together with their uses."""
        self.results = results
        for index, result in enumerate(results):
            result.op, result.index = self, index

    def add_region(self, block: "Block | None" = None) -> "Block":
        block = block or Block()
        block.parent = self
        self.regions = (*self.regions, block)
        if self.block is not DETACHED:
            self.block.ops_with_regions[self] = None
        return block

    def walk(self) -> list["Operation"]:
        """The op and all that it holds, each before its contents. The list is a snapshot."""
        found = [self]
        for region in self.regions:
            found += region.walk()
        return found

    def enclosing(self, *kinds: str) -> "Operation | None":
        """The nearest op of one of these kinds that holds this op."""
        parent = self.block.parent
        while parent is not None and parent.kind not in kinds:
            parent = parent.block.parent
        return parent

    def is_before(self, other: "Operation") -> bool:
        """Order within one block, in constant amortized time."""
        self.block.number()
        return self.order < other.order

    def move_before(self, anchor: "Operation") -> None:
        anchor.block.insert(self, anchor)

    def move_after(self, anchor: "Operation") -> None:
        if anchor.next is not self:
            anchor.block.insert(self, anchor.next)

    def detach(self) -> None:
        """Takes the op out of its block; it keeps its operands and uses."""
        block, before, after = self.block, self.prev, self.next
        if block is DETACHED:
            return
        if before is None:
            block.first = after
        else:
            before.next = after
        if after is None:
            block.last = before
        else:
            after.prev = before
        if self in block.ops_with_regions:
            del block.ops_with_regions[self]
        block.snapshot = None
        self.prev = self.next = None
        self.block = DETACHED

    def erase(self) -> None:
        """Removes the op and all that it holds. Its results must be unused by the pass's end."""
        self.detach()
        self.set_operands([])
        for region in self.regions:
            for op in region.walk():
                op.set_operands([])


class Block:
    """Arguments and a doubly linked list of ops.

    `ops` and `walk()` give snapshots, so a pass may insert, move and erase while it iterates.
    It will then still meet the ops that it erased: their `block` is `DETACHED`.
    """

    __slots__ = (
        "args",
        "first",
        "kinds",
        "last",
        "numbered",
        "ops_with_regions",
        "parent",
        "snapshot",
    )

    def __init__(self) -> None:
        self.args: list[Argument] = []
        self.parent: Operation | None = None
        self.first: Operation | None = None
        self.last: Operation | None = None
        self.numbered = True
        self.snapshot: list[Operation] | None = None
        self.ops_with_regions: dict[Operation, None] = {}
        """The ops that have regions, in any order."""
        self.kinds: set[str] = set()
        """The kinds of the ops, and perhaps of some that have left."""

    @property
    def ops(self) -> list[Operation]:
        """Shared with other callers, so do not change it."""
        if self.snapshot is None:
            ops = []
            op = self.first
            while op is not None:
                ops.append(op)
                op = op.next
            self.snapshot = ops
        return self.snapshot

    @property
    def terminator(self) -> Operation:
        assert self.last is not None
        return self.last

    def walk(self) -> list[Operation]:
        """Every op at any depth, each before its contents."""
        if not self.ops_with_regions:
            return list(self.ops)
        contents: dict[Operation, list[Operation]] = {}
        for op in self.ops_with_regions:
            contents[op] = inside = []
            for region in op.regions:
                inside.extend(region.walk())
        return self._merge(self.ops, contents)

    def blocks(self) -> list["Block"]:
        """This block and all inside it, in no set order. Their `ops` cost less than `walk`."""
        found = [self]
        for op in self.ops_with_regions:
            for region in op.regions:
                found.extend(region.blocks())
        return found

    def find(self, *kinds: str) -> list[Operation]:
        """The ops of these kinds, at any depth, in the order of `walk`.

        Only blocks that have such an op are searched, so asking for absent kinds is nearly free.
        """
        return self._find(frozenset(kinds))

    def _find(self, kinds: frozenset[str]) -> list[Operation]:
        own: list[Operation] = []
        if not self.kinds.isdisjoint(kinds):
            own = [op for op in self.ops if op.kind in kinds]
            if not own:
                self.kinds -= kinds
        contents: dict[Operation, list[Operation]] = {}
        for op in self.ops_with_regions:
            found: list[Operation] = []
            for region in op.regions:
                found.extend(region._find(kinds))
            if found:
                contents[op] = found
        return self._merge(own, contents) if contents else own

    def _merge(
        self, own: list[Operation], contents: dict[Operation, list[Operation]]
    ) -> list[Operation]:
        """Some ops of this block, in order, with each holder's contents at the holder's place."""
        self.number()
        merged: list[Operation] = []
        start = 0
        for holder in sorted(contents, key=order_of):
            end = bisect.bisect_right(own, holder.order, start, key=order_of)
            merged.extend(own[start:end])
            merged.extend(contents[holder])
            start = end
        merged.extend(own[start:])
        return merged

    def possible_kinds(self) -> set[str]:
        """Every kind of op at any depth, and perhaps some that have left, without a walk."""
        inner = [region.possible_kinds() for op in self.ops_with_regions for region in op.regions]
        return self.kinds.union(*inner)

    def may_hold(self, kinds: Collection[str]) -> bool:
        """Whether `possible_kinds` has one of these."""
        return not self.kinds.isdisjoint(kinds) or any(
            region.may_hold(kinds) for op in self.ops_with_regions for region in op.regions
        )

    def add_argument(self, type: Type, name: str = "", attrs: Attrs = NO_ATTRS) -> Argument:
        self.args.append(Argument(type, self, len(self.args), name, attrs))
        return self.args[-1]

    def set_arguments(self, args: list[Argument]) -> None:
        """Reorders or drops arguments, or adopts another block's together with their uses."""
        self.args = args
        for index, arg in enumerate(args):
            arg.owner, arg.index = self, index

    def insert(self, op: Operation, anchor: Operation | None = None) -> None:
        """Puts `op` before `anchor`, or at the end, taking it from wherever it was."""
        if op is anchor:
            return
        if op.block is not DETACHED:
            op.detach()
        before = self.last if anchor is None else anchor.prev
        op.block, op.prev, op.next = self, before, anchor
        self.snapshot = None
        self.kinds.add(op.kind)
        if op.regions:
            self.ops_with_regions[op] = None
        if before is None:
            self.first = op
            op.order = 0 if anchor is None else anchor.order - _STRIDE
        else:
            before.next = op
            gap = 2 * _STRIDE if anchor is None else min(anchor.order - before.order, 64)
            op.order = before.order + gap // 2
            if gap < 2:
                self.numbered = False
        if anchor is None:
            self.last = op
        else:
            anchor.prev = op

    def extend(self, ops: Iterable[Operation], anchor: Operation | None = None) -> None:
        for op in ops:
            self.insert(op, anchor)

    def set_ops(self, ops: list[Operation]) -> None:
        """Makes `ops` the whole content, much faster than moving them one by one.

        Nothing is unlinked: each block that loses ops this way, or is not dropped, must get
        `set_ops` too, and so must some block for each op that this one held.
        """
        before = None
        order = 0
        kinds: set[str] = set()
        self.kinds, self.ops_with_regions = kinds, {}
        for op in ops:
            kinds.add(op.kind)
            if op.regions:
                self.ops_with_regions[op] = None
            op.block = self
            op.prev = before
            op.order = order = order + _STRIDE
            if before is not None:
                before.next = op
            before = op
        if before is not None:
            before.next = None
        self.first, self.last = ops[0] if ops else None, before
        self.numbered, self.snapshot = True, ops

    def number(self) -> None:
        """Makes `Operation.order` grow along the block, if insertions have used up a gap."""
        if not self.numbered:
            self.set_ops(list(self.ops))

    def ancestor_of(self, op: Operation) -> Operation | None:
        """The op of this block that is `op` or holds it."""
        found: Operation | None = op
        while found is not None and found.block is not self:
            found = found.block.parent
        return found

    def defines(self, value: Value) -> bool:
        """Whether the value is made in this block, at any depth."""
        block = value.block
        while block is not self:
            if block.parent is None:
                return False
            block = block.parent.block
        return True


DETACHED: Final = Block()
"""The block of an op that is in none."""


def order_of(op: Operation) -> int:
    """A key that sorts the ops of one block, once `Block.number` has run."""
    return op.order
