"""Which functions name which."""

import functools
from collections.abc import Iterable, Iterator, Sequence

from partitioner.diagnostics import GraphError, quote
from partitioner.ir import Function, Module, Operation, SymbolTable
from partitioner.ir.attributes import symbols_in
from partitioner.ir.module import function_of
from partitioner.ops import calls, traits

_LONGEST_CHAIN = 12
"""How many functions of a call chain a message shows."""


class CallGraph:
    """Counts every reference to a function as a call, whatever attribute holds it."""

    def __init__(self, module: Module) -> None:
        self.functions = SymbolTable(module)
        self.calls_in: dict[Operation, list[tuple[Operation, str]]] = {}
        """For each top-level op, the ops in it that name a function, and that name."""
        self.callers: dict[str, list[Operation]] = {}
        """For each name, the ops that hold it, once for each time."""
        named_by = functools.cache(symbols_in)
        for member in module.body.ops:
            calls = [(op, name) for op in member.walk() for name in named_by(op.attrs)]
            self.calls_in[member] = calls
            for op, name in calls:
                self.callers.setdefault(name, []).append(op)

    def callees(self, caller: Operation) -> list[Function]:
        """The functions that a top-level op names, each once. Missing ones are left out."""
        names = dict.fromkeys(name for _, name in self.calls_in[caller])
        return [self.functions[name] for name in names if name in self.functions]

    def callees_first(self, roots: list[Function] | None = None) -> list[Function]:
        """The roots and all that they reach, each after its callees unless they recurse."""
        done: dict[Function, None] = {}
        seen: set[Function] = set()
        roots = list(self.functions.values()) if roots is None else roots
        stack = [(each, False) for each in roots[::-1]]
        while stack:
            function, is_finished = stack.pop()
            if is_finished:
                done[function] = None
            elif function not in seen:
                seen.add(function)
                stack.append((function, True))
                stack += [(callee, False) for callee in self.callees(function)[::-1]]
        return list(done)

    def checked_callees(
        self, roots: Iterable[Operation], any_reference: bool = False, needs_bodies: bool = False
    ) -> list[Function]:
        """All functions that these callers run, at any depth, each after its callees.

        Recursion or a missing callee raises a `GraphError` that shows the chain of calls.
        With `any_reference`, the functions that other ops name are followed too.
        With `needs_bodies`, a callee that is only declared counts as missing.
        """

        def edges(ops: Iterable[Operation]) -> Iterator[tuple[Operation, str]]:
            for op in ops:
                if op.kind in traits.CALLER:
                    yield from ((op, name) for name in calls.callees_of(op))
                if any_reference:
                    yield from ((op, n) for n in symbols_in(op.attrs) if n in self.functions)

        done: dict[Function, None] = {}
        chain: dict[Function, Operation] = {}
        """The functions being visited, each with the op that called it."""
        stack = [edges(roots)]
        while stack:
            op, name = next(stack[-1], (None, ""))
            if op is None:
                stack.pop()
                if chain:
                    done[chain.popitem()[0]] = None
                continue
            callee = self.functions.get(name)
            if callee is None or callee in chain or (needs_bodies and callee.is_declaration):
                raise _broken_chain([*chain.values(), op], [*chain], name, callee)
            if callee not in done:
                chain[callee] = op
                stack.append(edges(dict.fromkeys(op for op, _ in self.calls_in[callee])))
        return list(done)

    def callee(self, op: Operation, name: str) -> Function:
        """The function that the op names, or a `GraphError` if there is none."""
        if name not in self.functions:
            raise _broken_chain([op], [], name, None)
        return self.functions[name]


def _broken_chain(
    calls: Sequence[Operation], entered: Sequence[Function], name: str, callee: Function | None
) -> GraphError:
    start = function_of(calls[0])
    names = [quote(each.name) for each in (start, *entered) if each is not None] + [quote(name)]
    if len(names) > _LONGEST_CHAIN:
        names[_LONGEST_CHAIN // 2 : -_LONGEST_CHAIN // 2] = ["…"]
    if callee is None:
        code, problem, fix = "missing-callee", "is not defined", "Add it, or correct the name."
    elif callee.is_declaration:
        code, problem = "missing-callee", "has no body to compile"
        fix = "Give it a body, or call it outside the cluster."
    else:
        code, problem, fix = "recursive-call", "calls itself", "Write the recursion as a loop."
    message = f"{calls[-1].label} calls {quote(name)}, which {problem}: {' → '.join(names)}."
    return GraphError(code, message[0].upper() + message[1:], fix, *calls[::-1])
