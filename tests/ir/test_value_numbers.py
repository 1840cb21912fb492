import random

from partitioner.ir import Value
from partitioner.ir.types import F32
from partitioner.ir.value_numbers import ValueNumbers


def test_maps_that_share_values_behave_as_dictionaries():
    rng = random.Random(0)
    values = [Value(F32, None, 0) for _ in range(5)]
    maps = [(ValueNumbers(), {}) for _ in range(3)]
    for number in range(1, 300):
        (numbers, plain), value = rng.choice(maps), rng.choice(values)
        numbers.set(value, number)
        plain[value] = number
        assert all(a.get(each) == b.get(each, 0) for a, b in maps for each in values)
