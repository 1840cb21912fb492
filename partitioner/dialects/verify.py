"""Verifies a module by the rules of all dialects."""

from partitioner.diagnostics import GraphError, quote
from partitioner.dialects import device, executor, tf
from partitioner.dialects.behaviour import Behaviour, behaviour_of
from partitioner.ir import Function, Module, Operation, SymbolTable
from partitioner.ir.module import FUNC, MODULE, RETURN
from partitioner.ir.verifier import Rule, invalid, verify_structure


def verify(module: Module) -> None:
    """Raises `GraphError` for the first rule that the module breaks."""
    _verify_symbols(module)
    tables: dict[Operation, SymbolTable] = {}

    def verify_call(op: Operation) -> None:
        owner = op.enclosing(MODULE)
        assert isinstance(owner, Module)
        if owner not in tables:
            tables[owner] = SymbolTable(owner)
        _verify_call(op, tables[owner].get(op.attrs.symbol("callee")))

    rules: dict[str, Rule] = {
        FUNC: _verify_function,
        MODULE: _verify_symbols,
        RETURN: lambda op: executor.check_last_in(op, FUNC),
        "func.call": verify_call,
        tf.YIELD: lambda op: executor.check_last_in(op, *sorted(tf.REGION_OPS)),
    }

    def rule_for(kind: str) -> Rule | None:
        if kind.startswith(executor.PREFIX):
            return executor.rule_for(kind)
        return rules.get(kind) or device.rule_for(kind) or tf.rule_for(kind)

    verify_structure(module, rule_for)


def terminator_for(kind: str) -> str | None:
    """The op that ends each region of an op of this kind."""
    if kind in device.REGION_OPS:
        return device.RETURN
    if kind in tf.REGION_OPS:
        return tf.YIELD
    return {FUNC: RETURN, executor.GRAPH: executor.FETCH, executor.ISLAND: executor.YIELD}.get(kind)


def _check_in_module(op: Operation) -> None:
    if not isinstance(op, Function | Module) or not isinstance(op.parent, Module | None):
        raise invalid(op, "is not at the top level of a module", "Define it there.")


def _verify_symbols(module: Operation) -> None:
    _check_in_module(module)
    seen: set[str] = set()
    for op in module.body.ops:
        if isinstance(op, Function):
            if op.name in seen:
                message = f"Two functions are named {quote(op.name)}."
                raise GraphError("duplicate-name", message, "Rename one of them.", op)
            seen.add(op.name)


def _verify_function(function: Operation) -> None:
    _check_in_module(function)
    assert isinstance(function, Function)
    last = function.body.last
    if last is None:
        if function.is_public:
            raise invalid(function, "has no body", "Give it one, or make it private.")
    # MLIR lets an op that it does not know end a function.
    elif function.result_types or behaviour_of(last.kind) is not Behaviour.UNKNOWN:
        executor.check_returned(function, function.body, RETURN, function.result_types)


def _verify_call(op: Operation, callee: Function | None) -> None:
    if callee is None:
        problem = f"calls {quote(op.attrs.symbol('callee'))}, which is not defined"
        raise invalid(op, problem, "Add the function, or correct the name.", "missing-callee")
    if [each.type for each in op.operands] != [arg.type for arg in callee.args] or [
        each.type for each in op.results
    ] != callee.result_types:
        problem = f"does not have the types of {callee.label}"
        raise invalid(op, problem, "Match the function's signature.", "type-mismatch")
