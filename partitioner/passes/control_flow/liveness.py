"""Which functions a module still needs."""

import re
from collections.abc import Collection, Iterator

from partitioner.dialects.entry_points import is_marked_entry
from partitioner.ir import Attr, Attrs, Function, Module, Operation, SymbolTable
from partitioner.ir.attributes import Opaque, Symbol

_REFERENCE = re.compile(r'@(?:"([^"]*)"|([\w$.-]+))')


def is_visible(function: Function) -> bool:
    """Whether something outside the module may call the function."""
    return function.is_public or is_marked_entry(function)


def remove_unneeded(module: Module, candidates: Collection[Function]) -> list[Function]:
    """Removes the private ones among `candidates` that nothing else reaches, and returns them."""
    doomed = {each: None for each in candidates if not is_visible(each)}
    if not doomed:
        return []
    functions = SymbolTable(module)
    pending = [member for member in module.body.ops if member not in doomed]
    seen: set[Attrs] = set()
    fresh = {module.attrs}
    while doomed and (pending or fresh):
        if pending:
            fresh |= _attrs_in(pending.pop()) - seen
        for name in (name for attrs in fresh for name in _names_in(attrs)):
            if functions.get(name) in doomed:
                del doomed[functions[name]]
                pending.append(functions[name])
        seen |= fresh
        fresh = set()
    for function in doomed:
        function.detach()  # It uses no outer value, and `Context.programs` may still read it.
    return list(doomed)


def _attrs_in(member: Operation) -> set[Attrs]:
    found = {op.attrs for op in member.walk()}
    if isinstance(member, Function):
        found.update([arg.attrs for arg in member.args], member.result_attrs)
    return found


def _names_in(value: Attr) -> Iterator[str]:
    """Like `symbols_in`, and also what looks like a name in another dialect's attribute."""
    if isinstance(value, Symbol):
        yield value.name
        yield from _names_in(value.attrs or ())
    elif isinstance(value, Opaque):
        yield from (quoted or bare for quoted, bare in _REFERENCE.findall(value.text))
    elif isinstance(value, tuple | Attrs):
        for each in value.values() if isinstance(value, Attrs) else value:
            yield from _names_in(each)
