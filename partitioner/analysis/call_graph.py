"""Which functions name which."""

from partitioner.ir import Attrs, Function, Module, Operation, SymbolTable
from partitioner.ir.attributes import symbols_in


class CallGraph:
    """Counts every reference to a function as a call, whatever attribute holds it."""

    def __init__(self, module: Module) -> None:
        self.functions = SymbolTable(module)
        self.calls_in: dict[Operation, list[tuple[Operation, str]]] = {}
        """For each top-level op, the ops in it that name a function, and that name."""
        self.callers: dict[str, list[Operation]] = {}
        """For each name, the ops that hold it, once for each time."""
        named: dict[Attrs, list[str]] = {}
        for member in module.body.ops:
            ops = member.walk()
            for attrs in {op.attrs for op in ops} - named.keys():
                named[attrs] = list(symbols_in(attrs))
            calls = [(op, name) for op in ops if named[op.attrs] for name in named[op.attrs]]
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
