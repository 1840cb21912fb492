"""Strongly connected components, for graphs of ops, which are too large for networkx."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

N = TypeVar("N", bound=Hashable)


def strong_components(edges: Iterable[tuple[N, N]]) -> list[list[N]]:
    """Those with more than one vertex, by Kosaraju's algorithm."""
    forward: dict[N, list[N]] = {}
    backward: dict[N, list[N]] = {}
    for source, target in edges:
        forward.setdefault(source, []).append(target)
        backward.setdefault(target, []).append(source)
    finished: list[N] = []
    seen: set[N] = set()
    for root in forward:
        stack = [] if root in seen else [(root, iter(forward[root]))]
        seen.add(root)
        while stack:
            vertex = next((each for each in stack[-1][1] if each not in seen), None)
            if vertex is None:
                finished.append(stack.pop()[0])
            else:
                seen.add(vertex)
                stack.append((vertex, iter(forward.get(vertex, ()))))
    components = []
    for root in reversed(finished):
        component = [root] if root in seen else []
        seen.discard(root)
        for member in component:  # The list grows as it is read.
            for each in backward.get(member, ()):
                if each in seen:
                    seen.remove(each)
                    component.append(each)
        if len(component) > 1:
            components.append(component)
    return components
