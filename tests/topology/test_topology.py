import base64
import itertools
import json
import math
from pathlib import Path

import pytest

from partitioner.diagnostics import UsageError
from partitioner.ir.attributes import string_attr
from partitioner.topology.assignment import default_assignment
from partitioner.topology.mesh import Topology, decode_topology, split_coordinates
from partitioner.topology.placement import Placement, tpu_hosts
from partitioner.topology.slices import SLICES, topology_of_option
from tests.support import answer, load, named, run

ROOT = Path(__file__).parents[2]
STORED = json.loads(Path(__file__).with_name("serialized.json").read_text())
"""What TensorFlow's Topology.serialized() gives; tests/with_tensorflow checks that."""
STEP = (ROOT / "examples/step.json").read_text()


@pytest.mark.parametrize("name", STORED)
def test_the_encoding_is_tensorflows(name):
    assert topology_of_option(name) == base64.b64decode(STORED[name])
    assert decode_topology(topology_of_option(name)) == SLICES[name].topology()


@pytest.mark.parametrize("name", SLICES)
def test_every_slice_is_a_whole_mesh_and_is_documented(name):
    topology = SLICES[name].topology()
    assert not topology.fault
    assert len(topology.cores) == math.prod(topology.shape)
    row = f"| `{name}` | {topology} | {topology.tasks} | {topology.devices_per_task} |"
    assert row in (ROOT / "docs/topology.md").read_text()


def distance(left, right):
    return sum(abs(a - b) for a, b in zip(left[:3], right[:3], strict=True))


@pytest.mark.parametrize("name", ["v3-8", "v3-32", "v2-256", "v4-2x2x2", "v4-4x4x4", "v5e-4x8"])
@pytest.mark.parametrize("cores", [2, 3, 4, 6, 8])
def test_cores_are_adjacent_and_replicas_are_neighbours(name, cores):
    topology = SLICES[name].topology()
    places = split_coordinates(default_assignment(topology, len(topology.cores) // cores, cores))
    assert len(set(places) & topology.cores.keys()) == len(topology.cores) // cores * cores
    replicas = [places[start : start + cores] for start in range(0, len(places), cores)]
    for replica in replicas:
        assert all(distance(*pair) <= 1 for pair in itertools.pairwise(replica))
    for pair in itertools.pairwise(replicas):
        assert min(distance(*each) for each in itertools.product(*pair)) <= 1


@pytest.mark.parametrize(("name", "cores"), [("v3-32", 8), ("v4-4x4x4", 4), ("v5e-4x4", 2)])
def test_a_replica_that_fits_one_host_stays_on_it(name, cores):
    topology = SLICES[name].topology()
    places = split_coordinates(default_assignment(topology, len(topology.cores) // cores, cores))
    tasks = [topology.cores[each].task for each in places]
    assert all(len(set(tasks[at : at + cores])) == 1 for at in range(0, len(tasks), cores))


@pytest.mark.parametrize("name", ["v3-8", "v3-32", "v4-2x2x1", "v4-2x2x4", "v5e-4x8"])
@pytest.mark.parametrize("spare", [0, 1])
def test_replicas_of_one_core_keep_the_order_of_tasks_and_devices(name, spare):
    topology = SLICES[name].topology()
    replicas = len(topology.cores) - spare
    places = split_coordinates(default_assignment(topology, replicas, 1))
    found = [topology.cores[each][1:] for each in places]
    assert found == [divmod(each, topology.devices_per_task) for each in range(replicas)]


def test_a_huge_mesh_with_few_cores_costs_nothing():
    topology = Topology((1 << 30, 1 << 30, 1, 1), 1, 2, (7, 0, 0, 0, 3, 0, 0, 0))
    assert default_assignment(topology, 1, 2) == (3, 0, 0, 0, 7, 0, 0, 0)


@pytest.mark.parametrize(
    ("topology", "fault"),
    [
        (Topology((1, 1, 2), 1, 1, (0, 0, 0)), "rank 3, not 4"),
        (Topology((1, 0, 1, 1), 1, 1, (0, 0, 0, 0)), "a size below 1"),
        (Topology((1, 1, 1, 1), 0, 1, ()), "0 hosts"),
        (Topology((1, 1, 1, 2), 1, 2, (0, 0, 0, 0)), "4 coordinates, not 1 host × 2 cores × 4 = 8"),
        (Topology((1, 1, 1, 1), 1, 1, (0, -1, 0, 0)), "at (0, -1, 0, 0), outside"),
        (Topology((1, 1, 1, 2), 1, 2, (0,) * 8), "two cores at (0, 0, 0, 0)"),
    ],
)
def test_faults(topology, fault):
    with pytest.raises(UsageError) as caught:
        topology_of_option(base64.b64encode(topology.encode()).decode())
    assert fault in caught.value.diagnostics[0].message


def test_every_spelling_of_the_option_gives_one_topology():
    data = Topology((64, 64, 1, 1), 1, 3, (62, 63, 0, 0, 63, 62, 0, 0, 0, 62, 0, 0)).encode()
    text = base64.b64encode(data).decode()
    assert "+" in text
    wrapped, urlsafe = f"{text[:8]}\r\n{text[8:]}\n", base64.urlsafe_b64encode(data).decode()
    for spelling in (text, text.rstrip("="), text.replace("+", " "), wrapped, urlsafe):
        assert topology_of_option(spelling) == data
    assert topology_of_option(" V3-8\n") == topology_of_option("v3-8")


@pytest.mark.parametrize("text", ["v3-7", "v9-8", "é", "aGVsbG8=", " "])
def test_a_bad_option_is_a_usage_error(text):
    with pytest.raises(UsageError, match="neither a slice nor a TopologyProto"):
        run("func.func @main() { return }", "assign-topology", topology=text)


def test_a_stated_topology_is_kept():
    module, _ = run(
        STEP.replace('"topology": ""', '"topology": "mine"'), "assign-topology", topology="v3-8"
    )
    assert named(module, "meta").attrs["topology"] == "mine"
    assert Placement(named(module, "meta")).cores() == []


def test_a_core_in_a_gap_of_the_mesh():
    op = named(load(STEP), "meta")
    data = Topology((3, 1, 1, 1), 1, 2, (0, 0, 0, 0, 2, 0, 0, 0)).encode()
    assignment = (0, 0, 0, 0, 1, 0, 0, 0)
    op.attrs = op.attrs.updated({"topology": string_attr(data), "device_assignment": assignment})
    (finding,) = Placement(op).findings()
    assert "core 0 of replica 1 at (1, 0, 0, 0), a gap in" in finding.diagnostic.message


def test_devices_are_sorted_by_number():
    names = [f'"/task:{task}/device:TPU:{index}"' for task in (10, 2) for index in (1, 0)]
    hosts = tpu_hosts(load(f"module attributes {{tf.devices = [{', '.join(names)}]}} {{}}"))
    assert [[(each.task, each.number) for each in host] for host in hosts] == [
        [(2, 0), (2, 1)],
        [(10, 0), (10, 1)],
    ]


def test_the_report_places_each_replica_of_a_cluster_or_its_function():
    source = STEP.replace('"topology": ""', '"num_cores_per_replica": 8')
    reports = [
        answer(source, f"assign-topology,formation{more}", topology="v3-32")["report"]["clusters"]
        for more in ("", ",tf-device-cluster-outlining")
    ]
    assert reports[0] == reports[1]
    first, second = reports[0][0]["placement"]
    assert (first["host"], first["chips"]) == (0, [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    assert (second["host"], second["cores"][:2]) == (1, [[2, 0, 0, 0], [2, 0, 0, 1]])
    assert answer(STEP, "formation")["report"]["clusters"][0]["placement"] == []


def test_the_documented_placement():
    shown = (ROOT / "docs/topology.md").read_text().split("```json\n")[1].split("```")[0]
    (cluster,) = answer(STEP, "assign-topology,formation", topology="v4-2x2x2")["report"][
        "clusters"
    ]
    assert cluster["placement"] == json.loads(shown)
