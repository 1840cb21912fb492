"""One record for each kind of op. `families` defines them, and the op table adds to them."""

import enum
import functools
from dataclasses import dataclass, replace

from partitioner.dialects.op_table import OpInfo, known_kinds, op_info
from partitioner.ir.verifier import Verifier
from partitioner.ops import costs
from partitioner.ops.channels import ChannelRule
from partitioner.ops.costs import CostRule
from partitioner.ops.kernels import constant_inputs
from partitioner.ops.shaping import FoldRule, ShapeRule
from partitioner.ops.traits import DATA_MOVEMENT, Trait
from partitioner.ops.verifiers import table_verifier


class Effect(enum.Enum):
    """What an op does besides computing its results, apart from its regions and callees."""

    PURE = enum.auto()
    """The results depend on the operands alone."""
    PER_REPLICA = enum.auto()
    """No state, but a result of its own on each replica: collectives, replica ids, feeds."""
    NONDETERMINISTIC = enum.auto()
    """Gives new random values on each run, from a generator of its own."""
    ALLOCATE = enum.auto()
    """Makes a resource, or looks one up by its name."""
    READ = enum.auto()
    WRITE = enum.auto()
    """These two act only on the resources whose handles the op is given."""
    SIDE_EFFECT = enum.auto()
    """Acts on state that has no handle (files, feeds, the network), and on its handles."""
    UNREGISTERED = enum.auto()
    """Nothing is known of the op."""


class Ordering(enum.Enum):
    """Which control edges TensorFlow's executor needs around an op."""

    FREE = enum.auto()
    BY_RESOURCES = enum.auto()
    """Against the ops that use its handles or its channels."""
    BARRIER = enum.auto()
    """Against every op with an effect."""


@dataclass(frozen=True, slots=True)
class OpRecord:
    kind: str
    traits: tuple[Trait, ...] = ()
    effect: Effect = Effect.UNREGISTERED
    ordering: Ordering = Ordering.BARRIER
    channels: ChannelRule | None = None
    callees: tuple[str, ...] = ()
    """The attributes that name the functions which a `CALLER` runs, in order."""
    verify: Verifier | None = None
    shape: ShapeRule | None = None
    fold: FoldRule | None = None
    cost: CostRule | None = None
    overwrites: tuple[int, ...] = ()
    """The operands in which a `RECURRENT` op keeps its state."""
    tolerates: tuple[str, ...] = ()
    """Those of `constants` for which the compiler also takes a value that only a run tells."""
    constants: tuple[str, ...] = ()
    """The inputs that XLA's kernel is registered to read at compile time."""

    @property
    def flops(self) -> CostRule:
        """`cost`, or the rule for an op that has none."""
        return self.cost or (costs.copies if self.kind in DATA_MOVEMENT else costs.per_element)


_defined: dict[str, OpRecord] = {}


def define(
    names: str,
    *traits: Trait,
    effect: Effect = Effect.UNREGISTERED,
    channels: ChannelRule | None = None,
    callees: tuple[str, ...] = (),
    verify: Verifier | None = None,
    shape: ShapeRule | None = None,
    fold: FoldRule | None = None,
    cost: CostRule | None = None,
    overwrites: tuple[int, ...] = (),
    tolerates: str = "",
) -> None:
    """Says all that is known of some ops. Each op is defined once.

    `names` are separated by spaces, and those without a dialect are in `tf`. Without `effect`, an
    op has the one that the op table implies.
    """
    for name in names.split():
        kind = name if "." in name else f"tf.{name}"
        assert kind not in _defined, f"{kind} is defined twice"
        _defined[kind] = OpRecord(
            kind,
            traits,
            effect,
            Ordering.BARRIER,
            channels,
            callees,
            verify,
            shape,
            fold,
            cost,
            overwrites,
            tuple(tolerates.split()),
        )
        for trait in traits:
            trait.add(kind)


def starting_with(*prefixes: str, but: str = "") -> str:
    """For `define`: the table's ops that differ only in a suffix, such as an optimizer."""
    wanted, left_out = tuple(f"tf.{each}" for each in prefixes), but.split()
    return " ".join(k for k in known_kinds() if k.startswith(wanted) and k[3:] not in left_out)


def in_dialects(names: str, *dialects: str) -> str:
    """For `define`: the ops of these names in each of the dialects."""
    return " ".join(f"{dialect}.{name}" for dialect in dialects for name in names.split())


def defined_kinds() -> list[str]:
    return list(_defined)


@functools.lru_cache(maxsize=4096)
def record_of(kind: str) -> OpRecord:
    """Any kind has one. That of an unknown op says only that nothing is known."""
    record, info = _defined.get(kind) or OpRecord(kind), op_info(kind)
    effect = record.effect
    if info is None:
        return replace(record, ordering=_ordering_of_other_dialect(effect))
    if effect is Effect.UNREGISTERED:
        effect = _implied_effect(info)
    verify = table_verifier(info, record.verify)
    return replace(
        record,
        effect=effect,
        ordering=_ordering(info, effect),
        verify=verify,
        constants=constant_inputs(kind),
    )


@functools.lru_cache(maxsize=4096)
def effect_of(kind: str) -> Effect:
    return record_of(kind).effect


def _implied_effect(info: OpInfo) -> Effect:
    if info.dialect is not None and info.dialect.allocates:
        return Effect.ALLOCATE
    # TF1's Assign and its kin change a reference, and the registry calls them stateless.
    if info.stateful or any(arg.is_ref for arg in info.inputs):
        return Effect.SIDE_EFFECT
    return Effect.PURE if info.dialect is None or info.dialect.pure else Effect.SIDE_EFFECT


def _ordering(info: OpInfo, effect: Effect) -> Ordering:
    """TensorFlow tells effects apart only for the ops whose class in its dialect lists them."""
    if effect is Effect.PURE:
        return Ordering.FREE
    dialect = info.dialect
    if dialect is not None and dialect.has_effect_list and not dialect.pure:
        return Ordering.BY_RESOURCES
    is_pure = not info.stateful or (dialect is not None and dialect.pure)
    is_plain = effect in (Effect.PER_REPLICA, Effect.NONDETERMINISTIC)
    return Ordering.FREE if is_pure and is_plain else Ordering.BARRIER


def _ordering_of_other_dialect(effect: Effect) -> Ordering:
    if effect in (Effect.SIDE_EFFECT, Effect.UNREGISTERED):
        return Ordering.BARRIER
    return Ordering.FREE if effect is Effect.PURE else Ordering.BY_RESOURCES
