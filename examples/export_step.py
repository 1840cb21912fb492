"""Traces a training step for two TPU replicas and exports it. It needs no TPU.

python examples/export_step.py step.pb
tpu-partitioner run step.pb --format mlir
"""

import sys
from pathlib import Path

import tensorflow as tf

import partitioner

weights = tf.Variable(tf.zeros([16, 1]), name="weights")


def step(x, y):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(x @ weights - y))
    gradient = tf.compat.v1.tpu.cross_replica_sum(tape.gradient(loss, weights))
    weights.assign_sub(0.1 * gradient)
    return loss


@tf.function
def train(batches):
    return tf.compat.v1.tpu.replicate(step, batches)


batch = [tf.TensorSpec([8, 16]), tf.TensorSpec([8, 1])]
Path(sys.argv[1]).write_bytes(partitioner.export(train.get_concrete_function([batch, batch])))
