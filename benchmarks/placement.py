"""Compares the pipeline `auto` with torch.fx's CapabilityBasedPartitioner, and shows how it scales.

    python -m benchmarks.placement fx       needs torch==2.13.0
    python -m benchmarks.placement scale [--shape S]

Both partitioners get the same seeded DAGs and ignore costs. A partition is a set of supported ops.
Time is CPU time; against fx it is that of the proposal alone, with the graph already in memory.
"""

import argparse
import gc
import json
import random
import time
from collections.abc import Callable
from typing import NamedTuple

from partitioner.analysis.effects import EffectAnalysis
from partitioner.driver import partition
from partitioner.formats.detect import read_module
from partitioner.options import Options
from partitioner.passes.devices.grouping import needs_of
from partitioner.placement.pins import Pins
from partitioner.placement.proposal import Proposer
from partitioner.placement.targets import read_description

TYPE = "tensor<512x512xf32>"
SHAPES: dict[str, Callable[[random.Random, int], list[int]]] = {
    "chain": lambda _, at: [at - 1],
    "residual": lambda _, at: [at - 1, at - 6] if at % 6 == 0 else [at - 1],
    "towers": lambda _, at: [at - 8],
    "layers": lambda rng, at: [at // 16 * 16 - rng.randint(1, 16) for _ in range(2)],
    "random": lambda rng, at: [rng.randint(-1, at - 1) for _ in range(2)],
}
"""The inputs of the op at a position. A negative one is the graph's argument."""


class Node(NamedTuple):
    inputs: list[int]
    is_supported: bool


def dag(shape: str, size: int, unsupported: float, seed: int = 0) -> list[Node]:
    rng = random.Random(seed)
    return [Node(SHAPES[shape](rng, at), rng.random() >= unsupported) for at in range(size)]


def targets(ignore_costs: bool) -> str:
    chip = {"name": "tpu", "ops": ["Tanh", "MatMul"]}
    return json.dumps({"targets": [chip], "ignore_costs": ignore_costs})


def as_json(nodes: list[Node]) -> bytes:
    used = {each for node in nodes for each in node.inputs}
    kinds = {True: ("tf.Tanh", "tf.MatMul"), False: ("tf.Lgamma", "tf.Zeta")}
    graph = [
        {
            "name": f"n{at}",
            "op": kinds[is_supported][len(inputs) - 1],
            "inputs": ["x" if each < 0 else f"n{each}" for each in inputs],
            "types": [TYPE],
        }
        for at, (inputs, is_supported) in enumerate(nodes)
    ]
    fetch = [f"n{at}" for at in range(len(nodes)) if at not in used]
    main = {"name": "main", "args": [{"name": "x", "type": TYPE}], "graph": graph, "fetch": fetch}
    return json.dumps({"version": 1, "functions": [main]}).encode()


def ours(nodes: list[Node]) -> tuple[int, float]:
    module = read_module(as_json(nodes))
    block = module.functions[0].body.ops[0].body
    start = time.process_time()
    description, analysis = read_description(targets(True)), EffectAnalysis(module)
    host, chip = (each.device for each in description.targets)
    proposer = Proposer(description, Pins(module, analysis.aliases, host))
    groups, devices, _ = proposer.propose(block, needs_of(block, analysis)[0])
    return sum(devices[group[0]] == chip for group in groups), time.process_time() - start


def theirs(nodes: list[Node]) -> tuple[int, float]:
    import torch
    from torch.fx.passes.infra.partitioner import CapabilityBasedPartitioner
    from torch.fx.passes.operator_support import create_op_support

    kinds = {True: (torch.tanh, torch.matmul), False: (torch.lgamma, torch.special.zeta)}
    graph = torch.fx.Graph()
    x, made = graph.placeholder("x"), []
    for inputs, is_supported in nodes:
        operands = tuple(x if each < 0 else made[each] for each in inputs)
        made.append(graph.call_function(kinds[is_supported][len(inputs) - 1], operands))
    graph.output([each for each in made if not each.users])
    module = torch.fx.GraphModule(torch.nn.Module(), graph)
    support = create_op_support(lambda _, node: node.target in kinds[True])
    start = time.process_time()
    partitioner = CapabilityBasedPartitioner(module, support, allows_single_node_partition=True)
    return len(partitioner.propose_partitions()), time.process_time() - start


def compare() -> None:
    print("| shape | ops | unsupported | partitions | fx's | seconds | fx's |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    ours(dag("chain", 10, 0.5))  # Loads the tables.
    for shape in SHAPES:
        for size, share in ((300, 0.1), (2000, 0.01)):
            nodes = dag(shape, size, share)
            (number, seconds), (fx_number, fx_seconds) = ours(nodes), theirs(nodes)
            counts = f"{size:,} | {share:.0%} | {number} | {fx_number}"
            print(f"| {shape} | {counts} | {seconds:.3f} | {fx_seconds:.2f} |", flush=True)
    small = [dag(shape, 60, 0.2, seed) for shape in SHAPES for seed in range(100)]
    gaps = [ours(nodes)[0] - theirs(nodes)[0] for nodes in small]
    fewer, more = sum(gap < 0 for gap in gaps), sum(gap > 0 for gap in gaps)
    print(f"\nOf {len(small)} DAGs of 60 ops: fewer partitions on {fewer}, more on {more}.")


def scale(shape: str) -> None:
    print("| ops | whole request, costs ignored | whole request, costs weighed |\n|--:|--:|--:|")
    for size in (12_500, 50_000, 200_000):
        data, cells = as_json(dag(shape, size, 0.01)), []
        for ignore_costs in (True, False):
            gc.collect()
            start = time.process_time()
            partition(data, Options(pipeline="auto", targets=targets(ignore_costs)))
            cells.append(f"{time.process_time() - start:.2f}")
        print(f"| {size:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["fx", "scale"])
    parser.add_argument("--shape", choices=list(SHAPES), default="layers")
    arguments = parser.parse_args()
    if arguments.what == "fx":
        compare()
    else:
        scale(arguments.shape)
