"""Lets a program report the shapes that the host needs to take the padding off its tiles."""

from partitioner.dialects import device, sharding, tf
from partitioner.ir import Builder, Operation, Value
from partitioner.passes.runtime.ops import branch_results
from partitioner.passes.runtime.tiles import SHAPE_TYPE, Layout
from partitioner.rewrite.functions import FunctionEditor

_REPLICATED = ""


def return_shapes(cluster: Operation, cores: int, editor: FunctionEditor) -> dict[Value, Value]:
    """Adds a result with the shape of each result that is cut along a dimension of unknown size.

    Only the compiler learns that size, and tiles of one shape do not tell it. Gives the new
    result for each old one.
    """
    shardings = cluster.attrs.array(sharding.OUTPUT_SHARDINGS)
    unknown = [
        result
        for result, encoded in zip(cluster.results, shardings, strict=True)
        if Layout(cluster, result, encoded, cores).cuts_unknown_size and _is_joined(result)
    ]
    if not unknown:
        return {}
    function = editor.own_callee(cluster, copies_public=True)
    end = function.body.terminator
    builder = Builder.before(end, cluster)
    for result in unknown:
        end.add_operand(builder.value(tf.SHAPE, [end.operands[result.index]], SHAPE_TYPE))
    types = [*function.result_types, *[SHAPE_TYPE] * len(unknown)]
    function.set_result_types(types, function.result_attrs)
    for index in range(len(shardings), len(types)):
        marked = function.result_attrs[index].updated({"mhlo.sharding": _REPLICATED})
        function.result_attrs[index] = marked
    shardings = (*shardings, *[_REPLICATED] * len(unknown))
    cluster.attrs = cluster.attrs.updated({sharding.OUTPUT_SHARDINGS: shardings})
    return {result: cluster.add_result(SHAPE_TYPE) for result in unknown}


def _is_joined(result: Value) -> bool:
    """A partitioned output takes the tiles as they are."""
    users = list(result.users)
    parallel = result.block.parent
    if users and parallel is not None and parallel.kind == device.PARALLEL_EXECUTE:
        outer = branch_results(parallel)[parallel.regions.index(result.block)]
        pairs = zip(result.block.terminator.operands, outer, strict=True)
        users = [user for value, each in pairs if value is result for user in each.users]
    return any(user.kind != tf.PARTITIONED_OUTPUT for user in users)
