"""What inference returns."""

from partitioner.ir import Operation, Type, Value
from partitioner.ops.shaping import Elements


class Inference:
    """What `infer_shapes` found, besides the types that it wrote into the module."""

    def __init__(self) -> None:
        self.elements: dict[Value, Elements] = {}
        """The values of small integer and boolean tensors, on every run and every replica."""
        self.mismatches: dict[Operation, str] = {}
        """The ops that fail if they run, each with the end of a sentence that says why."""
        self.declared: dict[Value, Type] = {}
        """The types that the refined values had before."""
        self.contradicted: dict[Value, Type] = {}
        """The handles that were given a shape which their uses rule out, with what those say."""
        self.padded: dict[Value, None] = {}
        """The tensors that may be padded, so that a static size in their type is only a bound."""
