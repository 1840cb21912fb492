import random

import pytest

from partitioner.ir import Block, Operation


def plain_walk(block):
    found = []
    for op in block.ops:
        found += [op, *[each for region in op.regions for each in plain_walk(region)]]
    return found


@pytest.mark.parametrize("seed", range(20))
def test_the_index_follows_every_change(seed):
    rng, root = random.Random(seed), Block()
    for _ in range(150):
        ops = plain_walk(root)
        block = rng.choice([root, *[region for op in ops for region in op.regions]])
        anchor, chosen = rng.choice([None, *block.ops]), rng.choice([None, *ops])
        step = rng.randrange(8) if chosen else 7
        if step == 0:
            chosen.add_region()
        elif step == 1 and not chosen.regions:
            chosen.erase()
        elif step == 2:
            block.set_ops(rng.sample(block.ops, len(block.ops)))
        elif step == 3:
            root.insert(chosen, root.first)
        else:
            block.insert(Operation(rng.choice("abcd"), []), anchor)
        assert root.walk() == plain_walk(root)
        assert root.find("a", "b") == [op for op in plain_walk(root) if op.kind in "ab"]
        assert root.possible_kinds() >= {op.kind for op in plain_walk(root)}
