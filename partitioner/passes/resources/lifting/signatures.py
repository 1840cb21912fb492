"""Plans how a call, branch or loop and its functions pass values in place of handles."""

from collections.abc import Sequence
from typing import NamedTuple

from partitioner.ir import Function, Operation, Type
from partitioner.ops import calls, traits
from partitioner.passes.resources.lifting.selection import Carried, Lifted
from partitioner.passes.resources.lifting.usage import Survey, Usage


class Parameter(NamedTuple):
    indices: tuple[int, ...]
    """The old arguments that it replaces: several if they are handles of one variable."""
    value_type: Type | None = None
    """Set if it takes a variable's value."""


class Output(NamedTuple):
    source: int
    is_variable: bool = False
    """Whether it is the last value of the variable of argument `source`, and no old result."""


class Signature(NamedTuple):
    parameters: tuple[Parameter, ...]
    outputs: tuple[Output, ...]


def plan(
    op: Operation, functions: Sequence[Function], survey: Survey, lifted: Lifted
) -> tuple[Signature, dict[int, Usage]]:
    """The new signature, and how each variable is used, by the index of its first argument."""
    is_loop = op.kind in traits.WHILE
    gives_handles = any(each.type.is_resource for each in op.results)
    summaries = [(each.args, survey.functions[each].handles) for each in functions]
    idle = _idle_loop_variables(op, *functions) if is_loop else ()
    groups: dict[Carried | int, list[int]] = {}
    usages: dict[int, Usage] = {}
    for index, value in enumerate(calls.call_arguments(op)):
        found = [handles[args[index]] for args, handles in summaries if args[index] in handles]
        if found if value.type.is_resource else index not in idle:
            group = groups.setdefault(lifted.get(value, index), [])
            group.append(index)
            for usage in found if value in lifted else ():
                usages.setdefault(group[0], Usage(usage.first)).absorb(usage)
    parameters = tuple(
        Parameter(tuple(indices), key.type if isinstance(key, Carried) else None)
        for key, indices in groups.items()
    )
    if is_loop:
        outputs = [Output(each.indices[0], each.value_type is not None) for each in parameters]
    else:
        keeps_unused = op.kind in traits.CALL or not gives_handles
        results = [each for each in op.results if not each.type.is_resource]
        outputs = [Output(each.index) for each in results if each.users or keeps_unused]
        outputs += [Output(index, True) for index, usage in usages.items() if usage.write]
    return Signature(parameters, tuple(outputs)), usages


def _idle_loop_variables(op: Operation, condition: Function, body: Function) -> set[int]:
    """Those that only go round, and that nothing looks at."""
    end = body.body.terminator
    moved = {value for index, value in enumerate(end.operands) if value is not body.args[index]}
    return {
        arg.index
        for arg in body.args
        if end.operands[arg.index] is arg
        and len(arg.users) == 1
        and arg not in moved
        and not (condition.args[arg.index].users or op.results[arg.index].users)
    }
