"""What the passes ask of a TPUPartitionedInputV2."""

from partitioner.diagnostics import count
from partitioner.dialects.sharding import CORES, MOST_CORES
from partitioner.ir import Operation, Value
from partitioner.ir.verifier import invalid


def cores_of(op: Operation) -> int:
    """The cores of a replica, by a cluster's or a TPUReplicateMetadata's word."""
    cores = op.attrs.integer(CORES, 1)
    if not 1 <= cores <= MOST_CORES:
        fix = f"Set it to a whole number from 1 to {MOST_CORES:,}."
        raise invalid(op, f"has no valid `{CORES}`", fix, "core-count")
    return cores


def shards_of(join: Operation, cores: int | None) -> list[Value]:
    """The input for each core. `cores` is None if only the op itself can tell their number."""
    is_packed = join.attrs.flag("is_packed")
    if cores is None:
        if is_packed or not join.operands:
            problem = "does not show the number of cores, and no cluster gives it"
            raise invalid(join, problem, f"Give its cluster a `{CORES}`.", "core-count")
        return list(join.operands)
    if len(join.operands) != (1 if is_packed else cores):
        problem = f"has {count(len(join.operands), 'shard')} for {count(cores, 'core')}"
        fix = "Give it one input for each core of a replica, or one and `is_packed`."
        raise invalid(join, problem, fix, "core-count")
    return join.operands * (cores if is_packed else 1)
