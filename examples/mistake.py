"""A step that TensorFlow traces and a TPU cannot compile. It is exported as mistake.pb.

python examples/mistake.py examples/mistake.pb
"""

import sys
from pathlib import Path

import tensorflow as tf

import partitioner


def step(scores):
    copies = tf.argmax(scores, output_type=tf.int32)
    return tf.reduce_sum(tf.tile(scores, [copies]))


@tf.function
def train(batches):
    return tf.compat.v1.tpu.replicate(step, batches)


batch = [tf.TensorSpec([8])]
Path(sys.argv[1]).write_bytes(partitioner.export(train.get_concrete_function([batch, batch])))
