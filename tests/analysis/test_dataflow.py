import random

import networkx
import pytest

from partitioner.analysis.dataflow import reachable, solve


@pytest.mark.parametrize("seed", range(10))
def test_the_fixed_point_joins_the_facts_of_all_seeds_that_reach_a_point(seed):
    graph = networkx.gnm_random_graph(20, 30, seed=seed, directed=True)
    seeds = random.Random(seed).sample(range(20), 3)
    expected = {}
    for start in seeds:
        for point in {start, *networkx.descendants(graph, start)}:
            expected.setdefault(point, set()).add(start)
    facts = solve(
        [(each, {each}) for each in seeds],
        lambda at, fact: [(each, fact) for each in graph[at]],
        set.union,
    )
    assert facts == expected
    assert set(reachable(seeds, graph.successors)) == set(expected)
