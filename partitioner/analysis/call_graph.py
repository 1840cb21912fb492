"""Which functions name which, and what follows from that: order, reachability and recursion."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Final

from partitioner.analysis.dataflow import reachable
from partitioner.diagnostics import GraphError, quote
from partitioner.dialects import device
from partitioner.dialects.entry_points import is_marked_entry, is_visible
from partitioner.ir import Attr, Attrs, Function, Module, Operation, SymbolTable
from partitioner.ir.attributes import Opaque, Symbol
from partitioner.ir.module import function_of
from partitioner.lazy import nx
from partitioner.ops import calls, traits

_LONGEST_CHAIN: Final = 12
"""How many functions of a call chain a message shows."""
_SHALLOW: Final = 8
"""Calls that nest no deeper are ordered without networkx, whose import outlasts most runs."""
_ROOT: Final = 0
"""The node that calls the roots. The others are the names of functions."""
_REFERENCE: Final = re.compile(r'@(?:"([^"]*)"|([\w$.-]+))')

OpFilter = Callable[[Operation], bool]


def is_device_call(op: Operation) -> bool:
    """Whether the functions that the op names are compiled as part of a cluster."""
    return op.kind == device.CLUSTER_FUNC or op.enclosing(device.CLUSTER) is not None


def callers_in(module: Module) -> dict[str, list[Operation]]:
    """`CallGraph.callers` in no set order, for those who need nothing else of the graph."""
    callers: dict[str, list[Operation]] = {}
    for block in module.body.blocks():
        for op in block.ops:
            for name in module.symbols_in(op.attrs):
                callers.setdefault(name, []).append(op)
    return callers


class CallGraph:
    """Counts every reference to a function as a call, whatever attribute holds it."""

    def __init__(self, module: Module) -> None:
        self.functions = SymbolTable(module)
        self.calls_in: dict[Operation, list[tuple[Operation, str]]] = {}
        """For each top-level op, the ops in it that name a function, and that name."""
        self.callers: dict[str, list[Operation]] = {}
        """For each name, the ops that hold it, once for each time."""
        self._attrs_in: dict[Operation, set[Attrs]] = {}
        self._scanned: dict[Attrs, tuple[list[str], list[str]]] = {}
        for member in module.body.ops:
            distinct = self._attrs_in[member] = set()
            sites = self.calls_in[member] = []
            for op in member.walk():
                distinct.add(op.attrs)
                for name in module.symbols_in(op.attrs):
                    sites.append((op, name))
                    self.callers.setdefault(name, []).append(op)

    def _scan(self, attrs: Attrs) -> tuple[list[str], list[str]]:
        """The symbols in a dictionary, and the text of other dialects' attributes in it."""
        if attrs not in self._scanned:
            symbols: list[str] = []
            texts: list[str] = []
            _collect(attrs.values(), symbols, texts)
            self._scanned[attrs] = symbols, texts
        return self._scanned[attrs]

    def callees(self, caller: Operation, where: OpFilter | None = None) -> list[Function]:
        """The functions that a top-level op names, each once. Missing ones are left out."""
        names = [name for op, name in self.calls_in[caller] if where is None or where(op)]
        return [self.functions[name] for name in dict.fromkeys(names) if name in self.functions]

    def named_by(self, where: OpFilter) -> list[Function]:
        """The functions that such ops name, anywhere in the module."""
        return list({each: None for op in self.calls_in for each in self.callees(op, where)})

    def reachable_from(
        self, roots: Iterable[Operation], where: OpFilter | None = None
    ) -> set[Operation]:
        """These top-level ops and all that they call, or call through ops that `where` accepts."""
        return set(reachable(roots, lambda caller: self.callees(caller, where)))

    def reaching(self, functions: Iterable[Function]) -> set[Function]:
        """These functions and their callers, at any depth."""
        return set(reachable(functions, self._calling_functions))

    def _calling_functions(self, callee: Function) -> list[Function]:
        found = [function_of(op) for op in self.callers.get(callee.name, [])]
        return [each for each in found if each is not None]

    def device_functions(self) -> set[Operation]:
        """All that clusters run. The host may run some of them too."""
        return self.reachable_from(self.named_by(is_device_call))

    def host_functions(self) -> set[Operation]:
        """Entry points, whatever no cluster runs, and all that these call outside clusters."""
        on_device = self.device_functions()
        roots = [each for each in self.calls_in if each not in on_device or is_marked_entry(each)]
        return self.reachable_from(roots, lambda op: not is_device_call(op))

    def dead_functions(self, candidates: Iterable[Function]) -> list[Function]:
        """Those of the candidates that are not visible, and that only dead ones mention."""
        hidden = {each: None for each in candidates if not is_visible(each)}
        roots = [each for each in [self.functions.module, *self.calls_in] if each not in hidden]
        live = reachable(roots, self._mentioned_in)
        return [each for each in hidden if each not in live]

    def _mentioned_in(self, member: Operation) -> list[Operation]:
        """Beyond calls, this counts a signature's attributes and text that looks like a name."""
        distinct = [member.attrs, *self._attrs_in.get(member, set())]
        if isinstance(member, Function):
            distinct += [arg.attrs for arg in member.args] + member.result_attrs
        names: list[str] = []
        for attrs in distinct:
            symbols, texts = self._scan(attrs)
            names += symbols
            names += [each[0] or each[1] for text in texts for each in _REFERENCE.findall(text)]
        return [self.functions[name] for name in names if name in self.functions]

    def callees_first(self, roots: list[Function] | None = None) -> list[Function]:
        """The roots and all that they reach, each after its callees unless they recurse."""
        starts = list(self.functions) if roots is None else [each.name for each in roots]
        order = _post_order(
            starts, lambda name: [each.name for each in self.callees(self.functions[name])]
        )
        return [self.functions[name] for name in order]

    def checked_callees(
        self, roots: Iterable[Operation], any_reference: bool = False, needs_bodies: bool = False
    ) -> list[Function]:
        """All functions that these callers run, at any depth, each after its callees.

        Recursion or a missing callee raises a `GraphError` that shows the chain of calls.
        With `any_reference`, the functions that other ops name are followed too.
        With `needs_bodies`, a callee that is only declared counts as missing.
        """
        sites: dict[object, dict[str, Operation]] = {_ROOT: self._sites(roots, any_reference)}

        def successors(name: str) -> list[str]:
            named = self.calls_in[self.functions[name]] if name in self.functions else []
            sites[name] = self._sites([op for op, _ in named], any_reference)
            return list(sites[name])

        order = _post_order(list(sites[_ROOT]), successors)
        found = {name: self.functions[name] for name in order if name in self.functions}
        usable = {name for name in found if not (needs_bodies and found[name].is_declaration)}
        done: set[str] = set()
        for name in order:
            if name not in usable or not done.issuperset(sites[name]):
                raise self._first_broken_chain(sites, usable)
            done.add(name)
        return list(found.values())

    def _sites(self, ops: Iterable[Operation], any_reference: bool) -> dict[str, Operation]:
        """For each callee, the first of the ops that runs it."""
        sites: dict[str, Operation] = {}
        for op in dict.fromkeys(ops):
            names = calls.callees_of(op) if op.kind in traits.CALLER else []
            if any_reference:
                names += [name for name in self._scan(op.attrs)[0] if name in self.functions]
            for name in names:
                sites.setdefault(name, op)
        return sites

    def _first_broken_chain(
        self, sites: dict[object, dict[str, Operation]], usable: set[str]
    ) -> GraphError:
        graph = nx.DiGraph([(caller, name) for caller in sites for name in sites[caller]])
        chain: dict[str, Operation] = {}
        for caller, callee, step in list(nx.dfs_labeled_edges(graph, _ROOT))[1:]:
            name = str(callee)
            if step == "reverse":
                del chain[name]
            elif name in chain or name not in usable:
                ops = [*chain.values(), sites[caller][name]]
                return _broken_chain(ops, list(chain), name, self.functions.get(name))
            elif step == "forward":
                chain[name] = sites[caller][name]
        raise AssertionError("no call is broken")

    def callee(self, op: Operation, name: str) -> Function:
        """The function that the op names, or a `GraphError` if there is none."""
        if name not in self.functions:
            raise _broken_chain([op], [], name, None)
        return self.functions[name]


def _collect(values: Iterable[Attr], symbols: list[str], texts: list[str]) -> None:
    for value in values:
        if isinstance(value, (str, int)):
            continue
        if isinstance(value, Symbol):
            symbols.append(value.name)
            _collect(value.attrs.values() if value.attrs else (), symbols, texts)
        elif isinstance(value, Opaque):
            texts.append(value.text)
        elif isinstance(value, (tuple, Attrs)):
            _collect(value.values() if isinstance(value, Attrs) else value, symbols, texts)


def _post_order(roots: list[str], successors: Callable[[str], list[str]]) -> list[str]:
    """The order in which a depth-first search finishes the names."""
    done: dict[str, None] = {}
    if _finish_shallow(roots, successors, done, _SHALLOW):
        return list(done)
    edges: list[tuple[object, str]] = [(_ROOT, name) for name in roots]
    edges += [(name, each) for name in reachable(roots, successors) for each in successors(name)]
    return [str(name) for name in nx.dfs_postorder_nodes(nx.DiGraph(edges), _ROOT)][:-1]


def _finish_shallow(
    names: list[str], successors: Callable[[str], list[str]], done: dict[str, None], depth: int
) -> bool:
    """Gives up below `depth`, and so on any recursion."""
    for name in names:
        if name not in done:
            if not depth or not _finish_shallow(successors(name), successors, done, depth - 1):
                return False
            done[name] = None
    return True


def _broken_chain(
    calls: Sequence[Operation], entered: Sequence[str], name: str, callee: Function | None
) -> GraphError:
    start = function_of(calls[0])
    names = [quote(each) for each in [*([start.name] if start else []), *entered, name]]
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
