"""Finds the nodes of a whole TF1 graph that a session runs on their own, and never with a step.

Only the graph's own edges tell them apart, so they are found before any pass has run.
"""

from partitioner.analysis.call_graph import CallGraph
from partitioner.dialects import executor, tf
from partitioner.formats.graphdef.body import needed_for
from partitioner.ir import Function, Module, Operation, Value
from partitioner.ops import traits


def find_initializers(module: Module, main: Function) -> list[Operation]:
    """The initializers, savers and restorers that no computation of `main` waits for.

    A traced function has none: it is given its variables, and its edges order their uses.
    """
    graph = main.body.ops[0].body
    # TF1 leaves an unused one at each resource variable, whatever its initializer looks like.
    probes = graph.find("tf.VarIsInitializedOp")
    found = [op for op in probes if op.results and _is_only_fetched(op.result)]
    if stores := [op for op in graph.find(*traits.OVERWRITES) if _is_shared_state(op.operands[:1])]:
        fixed = _fixed_nodes(graph.ops)
        found += [op for op in stores if _is_initializer(op, fixed)]
    if module.body.may_hold(traits.SETS_UP) and any(map(_has_state, graph.ops)):
        calls = CallGraph(module)
        holders = [each for each in module.functions if each.body.may_hold(traits.SETS_UP)]
        names = {each.name for each in calls.reaching(holders)}
        found += graph.find(*traits.SETS_UP)
        # A checkpoint that a branch or a loop writes is part of the step.
        found += [op for op, to in calls.calls_in[main] if to in names and op.kind in traits.CALL]
    if not found:
        return []
    candidates = dict.fromkeys(found)
    awaited = needed_for([op for op in graph.ops if op not in candidates and _computes(op)])
    return [op for op in candidates if op not in awaited]


def _is_only_fetched(value: Value) -> bool:
    return all(user.kind == executor.FETCH for user in value.users)


def _makes_state(op: Operation | None) -> bool:
    if op is None or op.operands:
        return False
    return any(each.type.is_resource or each.type.is_ref for each in op.results)


def _has_state(op: Operation) -> bool:
    return _makes_state(op) or op.kind == tf.METADATA


def _is_shared_state(values: list[Value]) -> bool:
    return any(_makes_state(each.op) and len(each.users) > 1 for each in values)


def _fixed_nodes(ops: list[Operation]) -> set[Operation | None]:
    """Those that follow no input and no state: constants, random values and what is restored."""
    fixed: set[Operation | None] = set()
    for op in ops:
        if op.kind in traits.SETS_UP or (
            not _makes_state(op)
            and op.kind not in traits.GIVES_DATA
            and _follows_only(op, op.operands, fixed)
        ):
            fixed.add(op)
    return fixed


def _follows_only(op: Operation, operands: list[Value], nodes: set[Operation | None]) -> bool:
    return all(each.op in nodes for each in operands) and nodes.issuperset(op.controls)


def _is_initializer(op: Operation, fixed: set[Operation | None]) -> bool:
    """An assignment may be the step's own. TF1 names the initial one after its variable."""
    variable = op.operands[0].op
    assert variable is not None
    return op.name == f"{variable.name}/Assign" or _follows_only(op, op.operands[1:], fixed)


def _computes(op: Operation) -> bool:
    """Whether it does more than group other nodes or pass on their values."""
    if op.kind in traits.IDENTITY:
        return any(_makes_state(each.op) for each in op.operands)
    return op.kind not in (tf.NO_OP, executor.FETCH)
