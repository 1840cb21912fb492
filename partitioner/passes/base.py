"""What a pass is, and what it has to work with."""

from abc import ABCMeta, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

from partitioner.diagnostics import Finding
from partitioner.ir import Block, Function, Module, Operation
from partitioner.options import Options

Action = Literal["hoisted", "sunk", "kept", "moved", "removed", "rewritten"]


class Decision(NamedTuple):
    """What a pass did with one of the user's nodes, or did not do, and why."""

    node: str
    op: str
    action: Action
    reason: str
    by: str
    mark: int
    """Tells apart nodes of one name in different functions."""


class Observer(Protocol):
    def see(self, module: Module, last_pass: str, next_pass: str) -> None:
        """Called before each pass and after the last, where a missing name is empty."""


@dataclass
class Context:
    """The state of one request that is not in its module."""

    options: Options = field(default_factory=Options)
    warnings: list[Finding] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    current_pass: str = ""
    observers: list[Observer] = field(default_factory=list)
    graph_edges: dict[Block, dict[Operation, Sequence[Operation]]] = field(default_factory=dict)
    """For each block that was a tf_executor.graph, its ops' control inputs.

    Until clusters are formed, only these and the data edges order the block.
    """
    programs: dict[str, list[Function]] = field(default_factory=dict)
    """For the text of each TPU program, the functions that it was printed from, the entry last.

    Unlike the text, their ops know the user's nodes.
    """

    def warn(self, code: str, message: str, fix: str, *ops: Operation) -> None:
        self.warnings.append(Finding(code, message, fix, ops, "warning"))

    def decide(self, op: Operation, action: Action, reason: str) -> None:
        """`reason` is a clause that could follow "because", and names nodes by their `label`."""
        decision = Decision(op.origin, op.kind, action, reason, self.current_pass, op.mark)
        self.decisions.append(decision)

    def show(self, module: Module, next_pass: str) -> None:
        for observer in self.observers:
            observer.see(module, self.current_pass, next_pass)


class _PassType(ABCMeta):
    """A metaclass of its own makes mypyc leave each pass an ordinary dataclass."""

    def __init__(cls, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # mypyc annotates every class attribute, which would make the name an option.
        vars(cls).get("__annotations__", {}).pop("name", None)


@dataclass(frozen=True)
class Pass(metaclass=_PassType):
    """A frozen dataclass: its fields are its options, and its docstring is its manual.

    An option is a `bool`, an `int`, a `str` or a `tuple[str, ...]`. Any subclass with a `name`
    in a module under `partitioner.passes` can be run by that name.
    """

    name: ClassVar[str]
    request_options: ClassVar[tuple[str, ...]] = ()
    """Which of the request's `devices`, `targets` and `topology` it reads."""

    @abstractmethod
    def run(self, module: Module, context: Context) -> None:
        """Changes the verified module in place, or raises `GraphError`."""
