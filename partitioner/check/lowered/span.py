"""The span from outlined clusters, or from regions, to the flat graphs of the answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from partitioner.check.compare import Comparison
from partitioner.check.lowered.lowering import Lowering
from partitioner.check.lowered.programs import Reader
from partitioner.check.semantics import SemanticsTable
from partitioner.check.span import Span
from partitioner.ir import Function, Module


@dataclass(frozen=True)
class Stage:
    """Where a pipeline lowers as `runtime` or `flatten` does. Only all of it has a meaning."""

    indices: range
    compiles: bool
    sources: Mapping[str, Sequence[Function]]
    """It gains the text of each program, with the functions that were printed."""
    read: Reader


class LoweredSpan(Span):
    """The watcher opens and closes it, since it knows the stage."""

    def __init__(self, module: Module, table: SemanticsTable, stage: Stage) -> None:
        super().__init__(module, (), table, None)
        self._stage = stage
        self._lowering = Lowering(module, stage.read, stage.compiles)

    @staticmethod
    def starts_at(passes: Sequence[str], module: Module) -> bool:
        return False

    def admits(self, name: str, module: Module) -> bool:
        return False

    def learn_programs(self) -> None:
        self._lowering.learn_programs(self._stage.sources)

    def compare_with(self, module: Module) -> Comparison:
        comparison = self._lowering.compare_with(module)
        self.assumed = self._lowering.assumed
        return comparison
