"""tf-saved-model-lower-globals-to-mlprogram"""

from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.analysis.dataflow import reachable
from partitioner.dialects import device, tf
from partitioner.dialects.saved_model import BOUND_INPUT, global_tensors
from partitioner.ir import Argument, Block, Builder, Function, Module, Operation, Type, Value
from partitioner.ir.attributes import PROPERTIES, Symbol, attrs_of
from partitioner.ir.module import Names
from partitioner.ir.types import types_agree
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.rewriter import Rewriter

_EXPORTED = "tf_saved_model.exported_names"
_LOWERED = "its variable is now a global of the module"


@dataclass(frozen=True)
class LowerGlobals(Pass):
    """Turns each `tf_saved_model.global_tensor` into an `ml_program.global`.

    Reads and assignments become `ml_program.global_load` and `ml_program.global_store`, and the
    bound arguments go. A global stays as it is if any other op uses its handle, such as a call.
    """

    name = "tf-saved-model-lower-globals-to-mlprogram"
    anchors = ("tf_saved_model.global_tensor",)

    def run(self, module: Module, context: Context) -> None:
        functions = [op for op in module.body.ops if isinstance(op, Function)]
        callers = context.analysis(CallGraph, module).callers
        bound: dict[str, list[Argument]] = {}
        for arg in (arg for each in functions for arg in each.args if BOUND_INPUT in arg.attrs):
            bound.setdefault(arg.attrs.symbol(BOUND_INPUT), []).append(arg)
        is_called = {each.body for each in functions if callers.get(each.name)}
        names = Names(
            [op.attrs.with_properties().string("sym_name", op.name) for op in module.body.ops]
        )
        gone: set[Argument] = set()
        for name, op in global_tensors(module).items():
            args, type = bound.get(name, []), op.attrs.with_properties().get("type")
            users = _users(args)
            if not isinstance(type, Type):
                context.decide(op, "kept", "it has no `type`")
            elif name in callers or any(arg.owner in is_called for arg in args):
                context.decide(
                    op, "kept", "an op of the module names it, or a function that takes it"
                )
            elif odd := next((each for each in users if not _is_plain(each, op, type)), None):
                context.decide(op, "kept", f"{odd.label} is no plain read or assignment of it")
            else:
                symbol = _declare(op, name, names, context.rewriter)
                for user in users[::-1]:
                    _lower(user, symbol, type, context.rewriter)
                gone.update(args)
        for function in functions:
            function.body.set_arguments([arg for arg in function.args if arg not in gone])


def _users(args: list[Argument]) -> list[Operation]:
    """Through identities, each of which comes before its own users."""

    def forwarded(handle: Value) -> list[Value]:
        return [user.result for user in handle.users if user.kind == tf.IDENTITY]

    handles: list[Value] = list(args)
    return list({user: None for each in reachable(handles, forwarded) for user in each.users})


def _is_plain(user: Operation, variable: Operation, type: Type) -> bool:
    if tf.is_tagged(user.attrs) or user.enclosing(device.CLUSTER):
        return False
    if user.kind == tf.ASSIGN:
        is_mutable = "is_mutable" in variable.attrs.with_properties()
        return is_mutable and types_agree(user.operands[1].type, type)
    return user.kind == tf.IDENTITY or (
        user.kind == tf.READ and types_agree(user.result.type, type)
    )


def _declare(op: Operation, name: str, names: Names, rewriter: Rewriter) -> Symbol:
    given = op.attrs.with_properties()
    exported = [each for each in given.array(_EXPORTED) if isinstance(each, str)]
    wish = exported[0] if exported else f"global_ml_{name}"
    name = name if wish == name else names.claim(wish)
    kept = {key: given[key] for key in ("is_mutable", "type", "value") if key in given}
    properties = attrs_of({**kept, "sym_name": name, "sym_visibility": "private"})
    Builder.before(op).create("ml_program.global", attrs={PROPERTIES: properties})
    rewriter.erase(op, _LOWERED, "rewritten")
    return Symbol(name)


def _lower(op: Operation, symbol: Symbol, type: Type, rewriter: Rewriter) -> None:
    """Loads and stores have exactly the global's type, so any other needs a Cast."""
    if op.kind == tf.IDENTITY:
        rewriter.replace(op, op.operands, _LOWERED)
        return
    block = Block()
    builder, attrs = Builder.at_end(block, op), {PROPERTIES: attrs_of({"global": symbol})}

    def as_type(value: Value, wanted: Type) -> Value:
        return value if value.type is wanted else tf.cast(builder, value, wanted)

    if op.kind == tf.ASSIGN:
        builder.create("ml_program.global_store", [as_type(op.operands[1], type)], (), attrs)
    else:
        as_type(builder.value("ml_program.global_load", (), type, attrs), op.result.type)
    last = block.terminator
    last.name = op.name
    last.set_results(op.results)
    op.results = []
    rewriter.substitute(op, list(block.ops), [last], _LOWERED)
