"""Calls, branches and loops. The effect analysis adds what their callees and regions do."""

from partitioner.dialects import device
from partitioner.ir.verifier import Verifier
from partitioner.ops import traits, verifiers
from partitioner.ops.record import Effect, define
from partitioner.ops.traits import Trait


def _caller(name: str, callees: str, *more: Trait, verify: Verifier | None = None) -> None:
    keys = tuple(callees.split())
    define(name, traits.CALLER, *more, effect=Effect.PURE, callees=keys, verify=verify)


def _regions(names: str, *more: Trait) -> None:
    all_traits = (traits.CONTROL_REGIONS, traits.TRANSPARENT, *more)
    define(names, *all_traits, effect=Effect.PURE, verify=verifiers.verify_control_regions)


_caller("func.call", "callee", traits.CALL)
_caller("LegacyCall", "f", traits.CALL, traits.STATELESS_CALLER)
_caller("PartitionedCall", "f", traits.CALL, traits.PARTITIONED_CALL, traits.STATELESS_CALLER)
_caller("StatefulPartitionedCall", "f", traits.CALL, traits.PARTITIONED_CALL)
_caller(device.CLUSTER_FUNC, "func", traits.CALL, traits.GUIDES_PASSES)
_caller(device.LAUNCH_FUNC, "func", traits.CALL, verify=verifiers.verify_launch_func)

_caller("If", "then_branch else_branch", traits.IF)
_caller("StatelessIf", "then_branch else_branch", traits.IF, traits.STATELESS_CALLER)
_caller("Case", "branches", traits.CASE)
_caller("StatelessCase", "branches", traits.CASE, traits.STATELESS_CALLER)
_caller("While", "cond body", traits.WHILE)
_caller("StatelessWhile", "cond body", traits.WHILE, traits.STATELESS_CALLER)

_regions("IfRegion CaseRegion", traits.RETURNS_REGION)
_regions("WhileRegion")
define("Yield", traits.TERMINATOR, effect=Effect.PURE, verify=verifiers.verify_yield)
