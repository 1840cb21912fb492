"""For families of ops whose shapes matter and whose values do not."""

import functools
import inspect

import numpy as np
import tensorflow as tf
from tensorflow.compiler.tf2xla.ops import gen_xla_ops


def wrapper_of(name):
    return getattr(tf.raw_ops if name in vars(tf.raw_ops) else gen_xla_ops, name)


class Cases(dict):
    """A `CASES` table of functions `(draw, op) -> (operands in order, attributes)`."""

    def of(self, names):
        def register(generator):
            for name in names.split():
                self[name] = functools.partial(_keywords, generator, name)
            return generator

        return register


def _keywords(generator, name, draw):
    operands, attrs = generator(draw, name)
    return dict(zip(inspect.signature(wrapper_of(name)).parameters, operands, strict=False)) | attrs


def ones(*shape, dtype=np.float32):
    return np.ones(shape, dtype)


def sizes(draw, count, least=1, most=4):
    return [draw.randint(least, most) for _ in range(count)]
