"""What the traces of one comparison share: their value numbers, and what the first one allows."""

from typing import Final

from partitioner.check.semantics import Label, SemanticsTable
from partitioner.check.terms import Terms
from partitioner.diagnostics import quote
from partitioner.dialects.device_names import DeviceName
from partitioner.dialects.op_table import op_info
from partitioner.ir import Attr, Operation
from partitioner.ir.attributes import Dense
from partitioner.ir.literals import integers_of

Key = tuple[object, object, tuple[int, ...]]
"""What is computed, how or where, and the numbers of the inputs."""

EFFECTS: Final = "the effects"
"""The head of a number whose inputs are a set."""
_SHORT: Final = 128


class Ledger:
    def __init__(self, is_pair: bool) -> None:
        """With `is_pair` the modules come from two texts, and the options are not known."""
        self.is_pair = is_pair
        self.lacks_topology = False
        """Whether an option chose XLA's numbers for the cores of a pair."""
        self.rules = SemanticsTable(Terms(), False, is_pair)
        self.table: dict[Key, int] = {}
        self.sites: dict[int, Operation] = {}
        """The op behind each effect, for messages."""
        self.places: set[tuple[int, tuple[int, ...], str]] = set()
        """Each handle, replica and device by which the first module reads or assigns."""
        self.homes: set[tuple[int, str]] = set()
        """Each handle that is one replica's own, with each core of that replica."""
        self.readers: dict[int, set[str]] = {}
        """For each copy of dynamic size, the cores that execute with its results."""
        self.named: dict[int, list[int]] = {}
        """The variables that each handle with a name may stand for."""
        self.forms: dict[object, dict[tuple[bool, ...], list[tuple[DeviceName, int]]]] = {}
        """The handles of each name, by the parts of their device that are open."""
        self.is_stale = False
        """Whether a shape or a handle was used before it was known to be like another."""
        self._like: dict[int, int] = {}
        self._measured: set[int] = set()

    def of(self, head: object, detail: object = 0, inputs: tuple[int, ...] = ()) -> int:
        table = self.table
        return table.setdefault((head, detail, inputs), len(table) + 1)

    def label(self, op: Operation) -> Label:
        """A GraphDef spells out empty lists, and lacks what only TensorFlow's dialect knows."""
        info = op_info(op.kind) if self.is_pair else None
        if info is not None:
            idle = [key for key, value in op.attrs.items() if key not in info.attrs or value == ()]
            op = Operation(op.kind, [], (), op.attrs.without(*idle))
        return self.rules.of(op).label

    def integers(self, dtype: str, shape: tuple[int, ...], values: list[int]) -> int:
        return self.of("a constant", (dtype, shape, tuple(values)))

    def constant(self, op: Operation) -> int:
        value: Attr = op.attrs.get("value", ())
        if isinstance(value, Dense) and (values := integers_of(value, _SHORT)) is not None:
            return self.integers(value.type.dtype, tuple(value.type.shape or ()), values)
        return self.of("a constant", self.rules.of(op).constant)

    def shape(self, value: int, dtype: str) -> int:
        """The replicas of one input have one shape, so theirs have one number."""
        value = self._representative(value)
        self._measured.add(value)
        return self.of("a shape", dtype, (value,))

    def make_alike(self, value: int, other: int) -> None:
        value, other = self._representative(value), self._representative(other)
        if value != other:
            self._like[value] = other
            self.is_stale = self.is_stale or value in self._measured

    def _representative(self, value: int) -> int:
        root = value
        while root in self._like:
            root = self._like[root]
        while value != root:
            following = self._like[value]
            self._like[value] = root
            value = following
        return root

    def explain(self, old: int, new: int) -> tuple[str, Operation | None]:
        """Where two computations part, and the nearest op with an effect."""
        keys, site = list(self.table), None
        while True:
            was, now = keys[old - 1], keys[new - 1]
            site = self.sites.get(new) or self.sites.get(old) or site
            subject = site.label if site else "a result"
            if was[0] == now[0] == EFFECTS:
                lost, gained = sorted({*was[2]} - {*now[2]}), sorted({*now[2]} - {*was[2]})
                if not lost or not gained:
                    site = self.sites.get((lost or gained)[0])
                    clause = "no longer happens" if lost else "happens more often than before"
                    return f"{site.label if site else 'an effect'} {clause}", site
                old = lost[0]
                new = next((n for n in gained if keys[n - 1][0] == keys[old - 1][0]), gained[0])
            elif was[0] != now[0]:
                return f"{subject} has {_describe(now)} in place of {_describe(was)}", site
            elif was[1] != now[1] or len(was[2]) != len(now[2]):
                return f"{subject} has {_describe(now)} in another form or place", site
            else:
                old, new = next(p for p in zip(was[2], now[2], strict=True) if p[0] != p[1])


def _describe(key: Key) -> str:
    head = key[0]
    return f"a {quote(head.kind)}" if isinstance(head, Label) else str(head)
