"""What the watcher asks of one comparison across adjacent passes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from partitioner.check.compare import Comparison, Difference
from partitioner.check.expansions import Expansion
from partitioner.check.semantics import SemanticsTable
from partitioner.ir import Module


class Span(ABC):
    """It is made before its first pass runs, and must then record what the module means."""

    def __init__(
        self, module: Module, passes: Sequence[str], table: SemanticsTable, previous: "Span | None"
    ) -> None:
        """`passes` are the first one and all that follow it in the pipeline.

        `previous` is the span that has just ended on this very module, if there is one.
        """
        self.table = table
        self.passes: list[str] = []
        """Those that have run."""
        self.assumed: list[str] = []
        """What the comparison relied on, once it is made."""

    @staticmethod
    @abstractmethod
    def starts_at(passes: Sequence[str], module: Module) -> bool:
        """Whether such a span can begin with the first of these passes."""

    @abstractmethod
    def admits(self, name: str, module: Module) -> bool:
        """Whether it reaches over this pass too, which is about to run. If not, it ends here."""

    def enter(self, name: str, module: Module) -> None:
        """Called before each of its passes."""
        self.passes.append(name)

    def leave(self, name: str, module: Module, expansions: Sequence[Expansion]) -> list[Difference]:
        """Called after each of its passes, for what can be seen only then."""
        return []

    @abstractmethod
    def compare_with(self, module: Module) -> Comparison: ...
