"""Changes and queries that span many ops, each linear in what it touches."""

from collections.abc import Callable, Iterable, Mapping

from partitioner.ir.attributes import Attrs
from partitioner.ir.core import Block, Operation, Value
from partitioner.ir.module import Function


def replace_values(
    replacements: Mapping[Value, Value], where: Callable[[Operation], bool] | None = None
) -> None:
    """Replaces each value in all its users, or in those that `where` accepts, all at once."""
    for user in {user: None for old in replacements for user in old.users}:
        if where is None or where(user):
            user.set_operands([replacements.get(each, each) for each in user.operands])


def replace_inside(block: Block, replacements: Mapping[Value, Value]) -> None:
    """Replaces values in the ops of `block`, at any depth, without visiting their other users."""
    if replacements:
        replaced = replacements.keys()
        for op in block.walk():
            if not replaced.isdisjoint(op.operands):
                op.set_operands([replacements.get(each, each) for each in op.operands])


def map_attrs(ops: Iterable[Operation], change: Callable[[Attrs], Attrs]) -> None:
    """Applies `change` to the ops' attributes, calling it once for each distinct dictionary."""
    changed: dict[Attrs, Attrs] = {}
    listed: list[Operation] = ops if isinstance(ops, list) else list(ops)
    for op in listed:
        new = changed.get(op.attrs)
        if new is None:
            new = changed[op.attrs] = change(op.attrs)
        op.attrs = new


def escaping_values(ops: list[Operation], inside: set[Operation]) -> list[Value]:
    """The results of some ops of one block that are used by others. `inside` is `ops` as a set."""
    found = []
    for op in ops:
        block = op.block
        for value in op.results:
            for user in value.users:
                if (user if user.block is block else block.ancestor_of(user)) not in inside:
                    found.append(value)
                    break
    return found


def post_order(block: Block) -> list[Operation]:
    """Every op at any depth, each after its contents."""
    if not block.ops_with_regions:
        return list(block.ops)
    found: list[Operation] = []
    for op in block.ops:
        if op.regions:
            for region in op.regions:
                found.extend(post_order(region))
        found.append(op)
    return found


def captured_values(*regions: Block) -> list[Value]:
    """The values that the regions use and do not define, in order of first use.

    An op's contents count before its own operands. That is the order in which TensorFlow
    lists the inputs of what it outlines.
    """
    inner = {block for region in regions for block in region.blocks()}
    found: dict[Value, None] = {}
    for region in regions:
        for op in post_order(region) if region.ops_with_regions else region.ops:
            for value in op.operands:
                source = value.op
                block = value.block if source is None else source.block
                if block is not op.block and block not in inner:
                    found[value] = None
    return list(found)


def inputs_of(op: Operation) -> list[Value]:
    """An op's operands, and what its regions capture."""
    return op.operands + captured_values(*op.regions) if op.regions else op.operands


def clone(op: Operation, values: dict[Value, Value]) -> Operation:
    """A detached deep copy, without the op's own control inputs.

    Operands are looked up in `values`, which gains the copy's results.
    """
    operands = [values.get(each, each) for each in op.operands]
    copy = Operation(op.kind, operands, [each.type for each in op.results], op.attrs, op.name)
    copy.derive_from(op)
    values.update(zip(op.results, copy.results, strict=True))
    for region in op.regions:
        clone_block(region, copy.add_region(), values)
    return copy


def clone_block(source: Block, target: Block, values: dict[Value, Value]) -> None:
    """Appends copies of the ops to `target`. Arguments that `values` lacks are copied too."""
    for arg in source.args:
        if arg not in values:
            values[arg] = copy = target.add_argument(arg.type, arg.name, arg.attrs)
            copy.loc = arg.loc
    copies: dict[Operation, Operation] = {}
    for op in source.ops:
        copies[op] = clone(op, values)
        if op.controls:
            copies[op].controls = [copies[each] for each in op.controls]
    target.extend(copies.values())


def clone_function(function: Function, name: str) -> Function:
    """A detached private copy; add it with `SymbolTable.add`."""
    copy = Function(name, function.attrs, "private")
    copy.derive_from(function)
    copy.set_result_types(function.result_types, function.result_attrs)
    clone_block(function.body, copy.body, {})
    return copy


def census(body: Block) -> tuple[dict[str, int], dict[Attrs, None]]:
    """How often each kind occurs at any depth, terminators aside, and the distinct attributes."""
    kinds: dict[str, int] = {}
    attrs: dict[Attrs, None] = {}
    for block in body.blocks():
        for op in block.ops:
            attrs[op.attrs] = None
            if op is not block.last:
                kinds[op.kind] = kinds.get(op.kind, 0) + 1
    return kinds, attrs
