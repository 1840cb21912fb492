"""Verifies a module as a whole, and each op by its record."""

from partitioner.diagnostics import GraphError, quote
from partitioner.dialects import device, executor, tf
from partitioner.dialects.op_table import op_info
from partitioner.ir import Attr, Attrs, Function, Module, Operation, SymbolTable
from partitioner.ir.module import FUNC, MODULE, RETURN
from partitioner.ir.verifier import Verifier, invalid, verify_structure
from partitioner.ops.record import Effect, effect_of, record_of

RESOURCES = "<resources>"
"""The module attribute that holds the file's `dialect_resources`."""

_FUNCTION_FIELDS = ("sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs")
_NAME_A_DIALECT = "Start the attribute's name with a dialect, such as `tf.`."
_CLOSED_DIALECTS = ("tf_device.", executor.PREFIX)
_TRANSFERS = ("tf_device.send", "tf_device.receive", "tf_device.remote_run")


def verify(module: Module) -> None:
    """Raises `GraphError` for the first rule that the module breaks."""
    _verify_module(module)
    tables: dict[Operation, SymbolTable] = {}

    def callee(op: Operation, attribute: str) -> Function:
        owner = op.enclosing(MODULE)
        assert isinstance(owner, Module)
        if owner not in tables:
            tables[owner] = SymbolTable(owner)
        name = op.attrs.symbol(attribute)
        if name not in tables[owner]:
            problem = f"calls {quote(name)}, which is not defined"
            problem = problem if name else f"names no function in `{attribute}`"
            raise invalid(op, problem, "Add the function, or correct the name.", "missing-callee")
        return tables[owner][name]

    def verify_reference(op: Operation) -> None:
        callee(op, "value" if op.kind == "func.constant" else "func")

    # These need the symbol table, which an op's record does not have.
    of_symbols: dict[str, Verifier] = {
        FUNC: _verify_function,
        MODULE: _verify_module,
        "func.call": lambda op: _verify_call(op, callee(op, "callee")),
        "func.constant": verify_reference,
        device.CLUSTER_FUNC: verify_reference,
    }

    def verifier_for(kind: str) -> Verifier | None:
        found = of_symbols.get(kind) or record_of(kind).verify
        is_closed = kind.startswith(_CLOSED_DIALECTS) and kind not in _TRANSFERS
        return found or (_verify_unknown if is_closed else None)

    verify_structure(module, verifier_for)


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


def _is_resource_table(value: Attr) -> bool:
    return isinstance(value, Attrs) and all(
        isinstance(blobs, Attrs) and all(isinstance(each, str) for each in blobs.values())
        for blobs in value.values()
    )


def _may_end_function(op: Operation) -> bool:
    """MLIR takes any op that it has no class for as a possible terminator.

    One that asks for a cluster or a device is no terminator, since passes would move it.
    """
    if tf.is_tagged(op.attrs) or tf.DEVICE_TYPE_TAG in op.attrs or tf.device_of(op):
        return False
    info = op_info(op.kind)
    return effect_of(op.kind) is Effect.UNREGISTERED if info is None else info.dialect is None


def _verify_module(module: Operation) -> None:
    _check_in_module(module)
    for name, value in module.attrs.items():
        if name == RESOURCES:
            if module.parent is not None or not _is_resource_table(value):
                fix = "In the outermost module, map each dialect to a dictionary of strings."
                raise invalid(module, "has resources that cannot be read", fix)
        elif "." not in name and name != "sym_visibility":
            raise invalid(module, f"has the attribute {quote(name)}", _NAME_A_DIALECT)
    seen: set[str] = set()
    for op in module.body.ops:
        if isinstance(op, Function) or (isinstance(op, Module) and op.name):
            if op.name in seen:
                message = f"Two functions or modules are named {quote(op.name)}."
                raise GraphError("duplicate-name", message, "Rename one of them.", op)
            seen.add(op.name)


def _verify_function(function: Operation) -> None:
    _check_in_module(function)
    assert isinstance(function, Function)
    for name in _FUNCTION_FIELDS:
        if name in function.attrs:
            fix = "Remove it: it follows from the function's name, visibility and signature."
            raise invalid(function, f"has `{name}` as an attribute", fix)
    for attrs in dict.fromkeys([*[arg.attrs for arg in function.args], *function.result_attrs]):
        for name in attrs:
            if "." not in name:
                problem = f"has an argument or a result with the attribute {quote(name)}"
                raise invalid(function, problem, _NAME_A_DIALECT)
    last = function.body.last
    if last is None:
        if function.is_public:
            raise invalid(function, "has no body", "Give it one, or make it private.")
    elif function.result_types or not _may_end_function(last):
        executor.check_returned(function, function.body, RETURN, function.result_types)


def _verify_unknown(op: Operation) -> None:
    raise invalid(op, f"is no op of {op.kind.partition('.')[0]}", "Check the spelling.")


def _verify_call(op: Operation, callee: Function) -> None:
    if [each.type for each in op.operands] != [arg.type for arg in callee.args] or [
        each.type for each in op.results
    ] != callee.result_types:
        problem = f"does not have the types of {callee.label}"
        raise invalid(op, problem, "Match the function's signature.", "type-mismatch")
