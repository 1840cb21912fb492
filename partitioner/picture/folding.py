"""Groups a large drawing's items, so that no box opens to more than a person can take in.

Name scopes come first. What they leave, and graphs without them, are cut into runs of
neighbours in the graph's order.
"""

import itertools

from partitioner.picture.model import LEAVES, NONE, Item, Role

MOST_UNFOLDED = 60
"""A drawing of this many items is left as it is."""
MOST_CHILDREN = 30

_MOST_SCOPES = 16
_MOST_LANDMARKS = 6
_RUNS = 8
_SMALLEST_FOLD = 3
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
            if len(members) > MOST_CHILDREN:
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
        """A few regions stay in sight, between folds of what comes before and after each."""
        items = self._items
        arguments = [each for each in members if items[each].role == "argument"]
        if len(arguments) >= _SMALLEST_FOLD:
            self._group(parent, "run", "", arguments, 0)
            members = [each for each in members if items[each].role != "argument"]
        landmarks = {e for e in members if items[e].role not in LEAVES and self._is_landmark(e)}
        if not 0 < len(landmarks) <= _MOST_LANDMARKS:
            self._divide(parent, members, 0)
            return
        for is_landmark, run in itertools.groupby(members, landmarks.__contains__):
            stretch = list(run)
            if not is_landmark and len(stretch) >= _SMALLEST_FOLD:
                self._group(parent, "run", "", stretch, 0)

    def _is_landmark(self, box: int) -> bool:
        item = self._items[box]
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
        for name, inside in scopes.items():
            self._group(parent, "scope", name, inside, depth + 1)
        rest = [each for each in members if self._items[each].parent == parent]
        if len(scopes) + len(rest) > MOST_CHILDREN:
            runs = min(_RUNS, -(-len(rest) // MOST_CHILDREN))
            for index in range(runs):
                run = rest[len(rest) * index // runs : len(rest) * (index + 1) // runs]
                self._group(parent, "run", "", run, depth)

    def _scopes(self, members: list[int], depth: int) -> dict[str, list[int]]:
        """The largest scopes. One that holds a mere sliver would only add to the clutter."""
        scopes: dict[str, list[int]] = {}
        for each in members if depth < _DEEPEST_SCOPE else ():
            parts = self._items[each].name.split("/", depth + 1)
            if len(parts) > depth + 1:
                scopes.setdefault(parts[depth], []).append(each)
        least = max(_SMALLEST_FOLD, len(members) // 150)
        large = [name for name, inside in scopes.items() if len(inside) >= least]
        if len(large) > _MOST_SCOPES:  # Of fifty equal layers, none is singled out.
            least = 2 * sorted(len(scopes[name]) for name in large)[-_MOST_SCOPES - 1]
        return {name: scopes[name] for name in large if len(scopes[name]) >= least}
