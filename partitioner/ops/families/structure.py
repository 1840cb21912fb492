"""Functions, graphs, and the ops that say where and how often their regions run."""

from partitioner.dialects import device, executor
from partitioner.ir.verifier import Verifier
from partitioner.ops import traits, verifiers
from partitioner.ops.families.constants import constant
from partitioner.ops.record import Effect, define
from partitioner.ops.traits import Trait

_VERIFIERS: dict[str, Verifier] = {**executor.VERIFIERS, **device.VERIFIERS}


def _structure(kinds: list[str], *more: Trait) -> None:
    for kind in kinds:
        define(kind, *more, effect=Effect.PURE, verify=_VERIFIERS[kind])


_structure(
    [executor.GRAPH, executor.ISLAND, device.LAUNCH], traits.RETURNS_REGION, traits.TRANSPARENT
)
_structure([device.CLUSTER], traits.RETURNS_REGION, traits.TRANSPARENT, traits.GUIDES_PASSES)
_structure([device.REPLICATE], traits.TRANSPARENT, traits.GUIDES_PASSES)
_structure([device.PARALLEL_EXECUTE], traits.TRANSPARENT)
_structure([executor.FETCH, executor.YIELD, device.RETURN], traits.TERMINATOR)
_structure(
    [executor.SWITCH, executor.SWITCH_N, executor.MERGE, executor.ENTER, executor.EXIT],
    traits.FORWARDS_HANDLES,
)
_structure([executor.LOOP_COND, executor.CONTROL_TRIGGER, executor.SOURCE, executor.SINK])

define("func.return", traits.TERMINATOR, effect=Effect.PURE, verify=verifiers.verify_return)
define("func.constant", effect=Effect.PURE)
define(
    "arith.constant",
    traits.CONSTANT,
    traits.LITERAL,
    effect=Effect.PURE,
    verify=verifiers.verify_arith_constant,
    shape=constant,
)
