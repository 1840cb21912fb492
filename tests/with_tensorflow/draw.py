"""Seeded random operands."""

import math
import random

import numpy as np


def i32(values):
    return np.array(values, np.int32)


class Draw(random.Random):
    def chance(self, probability):
        return self.random() < probability

    def shape(self, least=0, most=3, smallest=1):
        """A shape whose rank is between `least` and `most`."""
        return [self.randint(smallest, 4) for _ in range(self.randint(least, most))]

    def axis(self, rank):
        return self.randrange(-rank, rank)

    def integers(self, shape, low=-5, high=5):
        return i32([self.randint(low, high) for _ in range(math.prod(shape))]).reshape(shape)

    def booleans(self, shape):
        return self.integers(shape, 0, 1).astype(bool)

    def floats(self, shape):
        values = [
            self.choice([0.0, -0.0, 1.0, self.uniform(-9, 9)]) for _ in range(math.prod(shape))
        ]
        return np.array(values, np.float32).reshape(shape)

    def numbers(self, shape):
        return self.integers(shape) if self.chance(0.7) else self.floats(shape)

    def narrowed(self, shape):
        """A shape that broadcasts to this one."""
        return [1 if self.chance(0.3) else n for n in shape[self.randint(0, len(shape)) :]]
