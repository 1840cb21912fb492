"""Makes ops at an insertion point, on behalf of one of the user's nodes."""

from collections.abc import Mapping, Sequence

from partitioner.ir.attributes import NO_ATTRS, Attr, Attrs, attrs_of
from partitioner.ir.core import Block, Operation, Value
from partitioner.ir.literals import Elements, dense
from partitioner.ir.types import Type


class Builder:
    """New ops go before `anchor`, in the order made, and remember `source` as their origin."""

    __slots__ = ("anchor", "block", "source")

    def __init__(self, block: Block, anchor: Operation | None, source: Operation | None) -> None:
        self.block = block
        self.anchor = anchor
        self.source = source

    @classmethod
    def before(cls, op: Operation, source: Operation | None = None) -> "Builder":
        return cls(op.block, op, source or op)

    @classmethod
    def after(cls, op: Operation, source: Operation | None = None) -> "Builder":
        return cls(op.block, op.next, source or op)

    @classmethod
    def at_end(cls, block: Block, source: Operation | None = None) -> "Builder":
        return cls(block, None, source)

    def create(
        self,
        kind: str,
        operands: Sequence[Value] = (),
        types: Sequence[Type] = (),
        attrs: Mapping[str, Attr] = NO_ATTRS,
        name: str | None = None,
    ) -> Operation:
        """An op that is named `<origin>/<op>` unless `name` is given."""
        shared = attrs if isinstance(attrs, Attrs) else attrs_of(attrs)
        op = Operation(kind, list(operands), types, shared)
        if self.source is not None:
            op.derive_from(self.source)
        if name is not None:
            op.name = name
        elif op.origin:
            op.name = f"{op.origin}/{kind.rpartition('.')[2]}"
        self.block.insert(op, self.anchor)
        return op

    def value(
        self, kind: str, operands: Sequence[Value], type: Type, attrs: Mapping[str, Attr] = NO_ATTRS
    ) -> Value:
        """The result of a new op that has one."""
        return self.create(kind, operands, (type,), attrs).results[0]

    def constant(self, elements: Elements, type: Type) -> Value:
        return self.value("tf.Const", (), type, {"value": dense(elements, type)})

    def terminator(self, kind: str, operands: Sequence[Value] = ()) -> Operation:
        """Ends a block. A terminator stands for no node of the user's."""
        op = Operation(kind, list(operands))
        self.block.insert(op, self.anchor)
        return op
