"""The runtime's ops, and the launches that place them."""

from collections.abc import Mapping, Sequence

from partitioner.dialects import device, tf
from partitioner.ir import NO_ATTRS, Attr, Builder, Operation, Type, Value

COMPILE = "tf._TPUCompileMlir"
ASSERT_COMPILED = "tf.TPUCompileSucceededAssert"
PROGRAM_KEY = "tf._XlaCompileMlirPlaceholderProgramKey"
EXECUTE = "tf.TPUExecute"
EXECUTE_AND_UPDATE = "tf.TPUExecuteAndUpdateVariables"

PRODUCER_NAME = "_producer_name"
COMPOSITE = "COMPOSITE"
"""In the name of a device that stands for one device of each replica."""


def launch(
    builder: Builder,
    where: str,
    kind: str,
    operands: Sequence[Value],
    types: Sequence[Type] = (),
    attrs: Mapping[str, Attr] = NO_ATTRS,
) -> Operation:
    """A new launch on the device `where`, which holds one new op and returns its results."""
    holder = builder.create(device.LAUNCH, (), types, {tf.DEVICE: where})
    inside = Builder.at_end(holder.add_region(), builder.source)
    inside.terminator(device.RETURN, inside.create(kind, operands, types, attrs).results)
    return holder


def launch_of(op: Operation) -> Operation | None:
    """The launch that holds nothing but `op`, and returns its results."""
    holder, end = op.parent, op.next
    if holder is None or holder.kind != device.LAUNCH or op.prev is not None or end is None:
        return None
    return holder if end.next is None and end.operands == op.results else None


def branch_results(parallel: Operation) -> list[list[Value]]:
    """The results of a parallel_execute, region by region."""
    results = iter(parallel.results)
    return [[next(results) for _ in each.terminator.operands] for each in parallel.regions]


def drop_branch_results(parallel: Operation, dropped: set[Value]) -> None:
    """Removes unused results of a parallel_execute, and stops returning them."""
    for region, results in zip(parallel.regions, branch_results(parallel), strict=True):
        pairs = zip(region.terminator.operands, results, strict=True)
        region.terminator.set_operands([value for value, result in pairs if result not in dropped])
    parallel.set_results([result for result in parallel.results if result not in dropped])
