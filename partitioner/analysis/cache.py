"""The analyses of one module, each computed when it is first asked for."""

from collections.abc import Callable, Container
from typing import Any, TypeVar

from partitioner.ir import Module

A = TypeVar("A")
Analysis = Callable[[Module], object]
"""A class that is made from a module, such as `CallGraph` or `EffectAnalysis`."""


class Analyses:
    """An analysis lasts until a pass has run that does not list it in `preserves`."""

    def __init__(self) -> None:
        self._cached: dict[tuple[Analysis, Module], Any] = {}

    def get(self, analysis: Callable[[Module], A], module: Module) -> A:
        if (analysis, module) not in self._cached:
            self._cached[analysis, module] = analysis(module)
        found: A = self._cached[analysis, module]
        return found

    def put(self, analysis: Callable[[Module], A], module: Module, found: A) -> None:
        """For a pass that computes an analysis itself."""
        self._cached[analysis, module] = found

    def discard(self, analysis: Analysis) -> None:
        """For a change that outdates one analysis in the middle of a pass."""
        self._cached = {key: each for key, each in self._cached.items() if key[0] is not analysis}

    def invalidate(self, preserved: Container[Analysis] = ()) -> None:
        self._cached = {key: each for key, each in self._cached.items() if key[0] in preserved}
