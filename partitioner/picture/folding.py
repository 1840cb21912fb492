"""Groups a large drawing's items, so that no box opens to more than a person can take in.

Name scopes come first. What they leave, and graphs without them, are cut into runs of
neighbours in the graph's order.
"""

import itertools

from partitioner.explain.made_ops import EXECUTES, PROGRAM_OPS
from partitioner.picture.model import LEAVES, NONE, Item, Role

MOST_UNFOLDED = 40
"""A drawing of this many items is left as it is."""
MOST_CHILDREN = 30

_MOST_SCOPES = 16
_MOST_LANDMARKS = 6
_MOST_BESIDE_REGIONS = 10
_RUNS = 6
_SMALLEST_FOLD = 3
_SHORTEST_SERIES = 4
_SMALLEST_IN_SERIES = 8
_DEEPEST_SCOPE = 12


def fold(items: list[Item]) -> None:
    """Appends scopes and runs, and moves items into them."""
    if len(items) > MOST_UNFOLDED:
        _Folder(items).fold()


class _Folder:
    def __init__(self, items: list[Item]) -> None:
        self._items = items

    def fold(self) -> None:
        for parent, members in self._children().items():
            if len(members) > _MOST_BESIDE_REGIONS:
                self._fold_block(parent, members)

    def _children(self) -> dict[int, list[int]]:
        """In the graph's order, but with each constant beside its first user."""
        items = self._items
        places = list(range(len(items)))
        for index in reversed(places):
            for source in items[index].inputs:
                found = items[source]
                if found.role == "op" and not found.inputs and found.parent == items[index].parent:
                    places[source] = index
        children: dict[int, list[int]] = {}
        for index in sorted(range(len(items)), key=places.__getitem__):
            children.setdefault(items[index].parent, []).append(index)
        return children

    def _fold_block(self, parent: int, members: list[int]) -> None:
        """A few regions and programs stay in sight, between folds of the ops around each."""
        items = self._items
        arguments = [each for each in members if items[each].role == "argument"]
        if len(arguments) >= _SMALLEST_FOLD:
            self._group(parent, "run", "", arguments, 0)
            members = [each for each in members if items[each].role != "argument"]
        executes = [each for each in members if items[each].op in EXECUTES]
        if len(executes) >= _SMALLEST_FOLD:  # The first holds the place of their fold.
            self._group(parent, "run", "", executes, 0)
            members = [e for e in members if items[e].parent == parent or e == executes[0]]
        landmarks = set(filter(self._is_landmark, members))
        if not 0 < len(landmarks) <= _MOST_LANDMARKS:
            self._divide(parent, [each for each in members if items[each].parent == parent], 0)
            return
        for is_landmark, run in itertools.groupby(members, landmarks.__contains__):
            stretch = list(run)
            if not is_landmark and len(stretch) >= _SMALLEST_FOLD:
                self._group(parent, "run", "", stretch, 0)

    def _is_landmark(self, index: int) -> bool:
        item = self._items[index]
        if item.role in LEAVES:
            return item.op in PROGRAM_OPS
        return item.parent != NONE or not item.note

    def _group(self, parent: int, role: Role, name: str, members: list[int], depth: int) -> None:
        box = len(self._items)
        self._items.append(Item(parent, role, name))
        for each in members:
            self._items[each].parent = box
        self._divide(box, members, depth)

    def _divide(self, parent: int, members: list[int], depth: int) -> None:
        """`depth` is how many parts of the members' names the enclosing scopes account for."""
        if len(members) <= MOST_CHILDREN:
            return
        scopes = self._scopes(members, depth)
        groups = []
        for names in _series(scopes):
            inside = [each for name in names for each in scopes[name]]
            if len(inside) < len(members):
                self._group(parent, "run", f"{names[0]} … {names[-1]}", inside, depth)
                groups.append(inside)
                for name in names:
                    del scopes[name]
        for name in _largest(scopes, len(members)):
            self._group(parent, "scope", name, scopes[name], depth + 1)
            groups.append(scopes[name])
        loose = {each for each in members if self._items[each].parent == parent}
        if len(groups) + len(loose) <= MOST_CHILDREN:
            return
        # A run ends at each scope's middle, or it would stand both before and after the scope.
        middles = {inside[len(inside) // 2] for inside in groups}
        for _, between in itertools.groupby(members, middles.__contains__):
            stretch = [each for each in between if each in loose]
            size = len(stretch)
            runs = 1 if groups else min(_RUNS, -(-size // MOST_CHILDREN))
            for index in range(runs if size >= _SMALLEST_FOLD else 0):
                run = stretch[size * index // runs : size * (index + 1) // runs]
                self._group(parent, "run", "", run, depth)

    def _scopes(self, members: list[int], depth: int) -> dict[str, list[int]]:
        scopes: dict[str, list[int]] = {}
        for each in members if depth < _DEEPEST_SCOPE else ():
            parts = self._items[each].name.split("/", depth + 1)
            if len(parts) > depth + 1:
                scopes.setdefault(parts[depth], []).append(each)
        return scopes


def _series(scopes: dict[str, list[int]]) -> list[list[str]]:
    """The names of scopes that differ only in a final number, as a model's layers do."""
    stems: dict[str, list[str]] = {}
    for name, inside in scopes.items():
        if len(inside) >= _SMALLEST_IN_SERIES:
            stems.setdefault(name.rstrip("0123456789_"), []).append(name)
    found = [names for names in stems.values() if len(names) >= _SHORTEST_SERIES]
    return found if len(found) <= _MOST_LANDMARKS else []


def _largest(scopes: dict[str, list[int]], total: int) -> list[str]:
    """A scope that holds a mere sliver of the total would only add to the clutter."""
    least = max(_SMALLEST_FOLD, total // 150)
    large = [name for name, inside in scopes.items() if len(inside) >= least]
    if len(large) > _MOST_SCOPES:  # Of fifty equal layers, none is singled out.
        least = 2 * sorted(len(scopes[name]) for name in large)[-_MOST_SCOPES - 1]
    return [name for name in large if len(scopes[name]) >= least]
