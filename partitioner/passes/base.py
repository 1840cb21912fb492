"""What a pass is, and what it has to work with."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import ClassVar, Protocol

from partitioner.analysis.cache import A, Analysis
from partitioner.check.expansions import Expansion
from partitioner.diagnostics import Finding
from partitioner.inference.evaluator import Outcomes
from partitioner.ir import Function, Module, Operation
from partitioner.options import Options
from partitioner.rewrite.decisions import Action, Decision
from partitioner.rewrite.rewriter import Rewriter


class Observer(Protocol):
    def see(self, module: Module, last_pass: str, next_pass: str) -> None:
        """Called before each pass and after the last, where a missing name is empty."""


@dataclass
class Context:
    """The state of one request that is not in its module."""

    options: Options = field(default_factory=Options)
    warnings: list[Finding] = field(default_factory=list)
    rewriter: Rewriter = field(default_factory=Rewriter)
    outcomes: Outcomes = field(default_factory=dict)
    """What shape rules have said, for the next inference."""
    observers: list[Observer] = field(default_factory=list)
    expansions: list[Expansion] = field(default_factory=list)
    """What the running pass has made of compound ops, for the check."""
    programs: dict[str, list[Function]] = field(default_factory=dict)
    """For the text of each TPU program, the functions that it was printed from, the entry last.

    Unlike the text, their ops know the user's nodes. That changes only the names in a message.
    """

    def warn(self, code: str, message: str, fix: str, *ops: Operation) -> None:
        self.warnings.append(Finding(code, message, fix, ops, "warning"))

    def decide(self, op: Operation, action: Action, reason: str) -> None:
        """`reason` is a clause that could follow "because", and names nodes by their `label`."""
        self.rewriter.decide(op, action, reason)

    @property
    def decisions(self) -> list[Decision]:
        return self.rewriter.decisions

    def analysis(self, analysis: Callable[[Module], A], module: Module) -> A:
        """As it was when a pass first asked for it, since the last one that did not preserve it."""
        return self.rewriter.analyses.get(analysis, module)

    def show(self, module: Module, next_pass: str) -> None:
        for observer in self.observers:
            observer.see(module, self.rewriter.current_pass, next_pass)


@dataclass(frozen=True)
class Pass(ABC):
    """A frozen dataclass: its fields are its options, and its docstring is its manual.

    An option is a `bool`, an `int`, a `str` or a `tuple[str, ...]`. Any subclass with a `name`
    in a module under `partitioner.passes` can be run by that name.
    """

    name: ClassVar[str]
    request_options: ClassVar[tuple[str, ...]] = ()
    """Which of the request's `devices`, `shapes`, `targets` and `topology` it reads."""
    anchors: ClassVar[Collection[str]] = ()
    """The kinds of op that it works on. It is skipped for a module that has none of them."""
    preserves: ClassVar[tuple[Analysis, ...]] = ()
    """The analyses that still hold when it has run."""

    def has_work(self, module: Module) -> bool:
        return not self.anchors or module.body.may_hold(self.anchors)

    def apply(self, module: Module, context: Context) -> bool:
        """Runs the pass and settles what it leaves pending. False if it would find nothing."""
        rewriter = context.rewriter
        rewriter.current_pass = self.name
        if not self.has_work(module):
            return False
        self.run(module, context)
        rewriter.commit()
        rewriter.analyses.invalidate(self.preserves)
        return True

    @abstractmethod
    def run(self, module: Module, context: Context) -> None:
        """Changes the verified module in place, or raises `GraphError`."""
