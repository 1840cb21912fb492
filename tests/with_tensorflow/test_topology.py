"""TensorFlow's Topology and DeviceAssignment read what we write, and write the same bytes."""

import base64
import json
from pathlib import Path

import pytest

pytest.importorskip("tensorflow")

import numpy as np
import tensorflow as tf

from partitioner.topology.assignment import default_assignment
from partitioner.topology.mesh import split_coordinates
from partitioner.topology.slices import SLICES

STORED = json.loads((Path(__file__).parents[1] / "topology/serialized.json").read_text())


def serialized(topology):
    """TensorFlow's own encoding of the same mesh."""
    shape = (topology.tasks, topology.devices_per_task, 4)
    coordinates = np.reshape(topology.flat_coordinates, shape)
    return tf.tpu.experimental.Topology(None, topology.shape, coordinates).serialized()


@pytest.mark.parametrize("name", SLICES)
def test_the_bytes_are_the_same(name):
    topology = SLICES[name].topology()
    assert topology.encode() == serialized(topology)


@pytest.mark.parametrize("name", STORED)
def test_the_stored_bytes_are_tensorflows(name):
    assert base64.b64decode(STORED[name]) == serialized(SLICES[name].topology())


@pytest.mark.parametrize("name", STORED)
@pytest.mark.parametrize("cores", [1, 2, 4])
def test_both_map_a_replicas_core_to_the_same_device(name, cores):
    ours = SLICES[name].topology()
    replicas = len(ours.cores) // cores
    flat = default_assignment(ours, replicas, cores)
    topology = tf.tpu.experimental.Topology(ours.encode())
    theirs = tf.tpu.experimental.DeviceAssignment(topology, np.reshape(flat, (replicas, cores, 4)))
    assert not len(topology.missing_devices)
    for index, place in enumerate(split_coordinates(flat)):
        _, task, device = ours.cores[place]
        assert theirs.tpu_device(*divmod(index, cores)) == f"/task:{task}/device:TPU:{device}"
