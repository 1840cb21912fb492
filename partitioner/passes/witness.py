"""Compares an original with its lowered graph, by way of the outlined module between them.

The passes only propose that module. The check holds it against both graphs, so none is trusted.
"""

from collections.abc import Callable

from partitioner.check.compare import Comparison
from partitioner.check.lowered.launches import COMPILE, EXECUTE, EXECUTE_AND_UPDATE
from partitioner.check.lowered.lowering import Lowering
from partitioner.check.pairs import Verdict, verdict_of
from partitioner.diagnostics import GraphError, UsageError, quote
from partitioner.dialects import executor, tf
from partitioner.dialects.device_names import DEVICES
from partitioner.dialects.entry_points import ENTRY, entry_names
from partitioner.formats.graphdef import marks
from partitioner.ir import Module
from partitioner.options import Options
from partitioner.passes.base import Context
from partitioner.passes.manager import PassManager
from partitioner.passes.registry import parse_pipeline
from partitioner.passes.stages import read_program
from partitioner.topology.placement import CLUSTER_KINDS, TOPOLOGY, tpu_hosts

_OUTLINE = "assign-devices,bridge"


def is_lowering(before: Module, after: Module) -> bool:
    """Whether the first has TPU clusters, and the second compile ops for them."""
    has_more = len(after.body.find(COMPILE)) > len(before.body.find(COMPILE))
    return has_more and bool(before.body.find(*CLUSTER_KINDS))


def is_flat(module: Module) -> bool:
    """Whether each function is one graph."""
    bodies = [each.body.ops for each in module.functions if not each.is_declaration]
    return all(len(ops) == 2 and ops[0].kind == executor.GRAPH for ops in bodies)


def check_lowered(before: Module, after: Module, read: Callable[[Options], Module]) -> Verdict:
    """Changes `before`. `read` reads the second graph again."""
    if not is_flat(after):
        return verdict_of(Comparison(reason="the second is only partly lowered"), [])
    try:
        after = _with_interface_of(before, after, read)
    except UsageError:
        return verdict_of(Comparison(reason="the second lacks an input or output of the first"), [])
    context = Context(Options(devices=_devices(before, after)))
    try:
        coverage = PassManager(context, {}).run(before, parse_pipeline(_OUTLINE), defers=True)
    except GraphError as error:
        reason = f"the first cannot be lowered, because of {quote(error.diagnostics[0].code)}"
        return verdict_of(Comparison(reason=reason), [])
    if not coverage.is_verified:
        return verdict_of(Comparison(reason=coverage.reason), [])
    lowering = Lowering(before, read_program, compiles=True, is_pair=True)
    comparison = lowering.compare_with(after)
    return verdict_of(comparison, list(dict.fromkeys([*coverage.assumed, *lowering.assumed])))


def _with_interface_of(before: Module, after: Module, read: Callable[[Options], Module]) -> Module:
    """A GraphDef does not record its feeds and fetches, so they are the nodes of the same names."""
    mains = [each for each in after.functions if marks.PREFIX + marks.EDGES in each.attrs]
    entries = [each for each in before.functions if each.is_public]
    entries = [each for each in entries if ENTRY in each.attrs] or entries
    if len(entries) != 1 or not any(each.is_public for each in mains):
        return after
    nodes = {op.name for op in after.body.walk()}
    awaited = [f"^{each}" for each in entry_names(entries[0], "control_outputs") if each in nodes]
    unnamed = [f"output_{index}" for index in range(len(entries[0].result_types))]
    fetches = ",".join([*(entry_names(entries[0], "outputs") or unnamed), *awaited])
    after = read(Options(feeds=",".join(entry_names(entries[0], "inputs")), fetches=fetches))
    next(each for each in after.functions if each.is_public).name = entries[0].name
    return after


def _devices(before: Module, after: Module) -> str:
    """The option `devices` that the second was lowered with. A GraphDef does not list them."""
    if tpu_hosts(after):
        before.attrs = before.attrs.updated({DEVICES: after.attrs[DEVICES]})
    if tpu_hosts(before) or any(op.attrs.data(TOPOLOGY) for op in before.body.find(*CLUSTER_KINDS)):
        return ""
    return ",".join({tf.device_of(op): None for op in after.body.find(EXECUTE, EXECUTE_AND_UPDATE)})
