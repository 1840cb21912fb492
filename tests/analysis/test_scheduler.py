"""The list scheduler."""

import random

import pytest

from partitioner.analysis.scheduler import Dag, list_schedule


def test_the_ready_node_with_the_lowest_priority_goes_next():
    assert list_schedule(Dag([[], [], [0]]), [1, 2, 0]) == [[0], [2], [1]]


def test_a_lane_runs_all_that_it_can_in_one_turn():
    dag = Dag([[], [0], [1], [0]])
    assert list_schedule(dag, range(4), "abaa") == [[0, 3], [1], [2]]


def test_nodes_on_or_behind_a_cycle_are_left_out():
    assert list_schedule(Dag([[], [0, 2], [1], [2]]), range(4)) == [[0]]


@pytest.mark.parametrize("seed", range(20))
def test_every_node_runs_once_and_after_all_that_it_needs(seed):
    draw = random.Random(seed)
    needs = [draw.choices(range(node), k=draw.randrange(3)) if node else [] for node in range(30)]
    lanes = draw.choices([None, "a", "b"], k=30)
    groups = list_schedule(Dag(needs), draw.choices(range(5), k=30), lanes)
    order = [node for group in groups for node in group]
    assert sorted(order) == list(range(30))
    assert all(order.index(each) < order.index(node) for node in order for each in needs[node])
    assert all(len({lanes[node] for node in group}) == 1 for group in groups)
    assert all(len(group) == 1 for group in groups if lanes[group[0]] is None)
