"""Which values can travel between a cluster and its host."""

from partitioner.ir import Operation, Type


def can_transfer(type: Type) -> bool:
    return type.dtype not in ("string", "resource")


def is_dynamic(type: Type) -> bool:
    """Whether XLA must be told more of the shape than the type says."""
    if type.dtype in ("resource", "variant") and (
        not type.subtypes or any(map(is_dynamic, type.subtypes))
    ):
        return True
    return type.is_tensor and not type.is_static


def has_dynamic_result(op: Operation) -> bool:
    return any(is_dynamic(result.type) for result in op.results)
