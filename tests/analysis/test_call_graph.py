"""What the call graph says of order, reachability and recursion."""

import random
import subprocess
import sys

import networkx as nx
import pytest

from partitioner.analysis.call_graph import CallGraph
from partitioner.diagnostics import GraphError
from partitioner.ops import traits
from tests.support import load


def call(name):
    return f'"tf.PartitionedCall"() {{f = @{name}}} : () -> ()\n'


def cluster(body):
    return f'"tf_device.cluster"() ({{ {body} tf_device.return }}) : () -> ()\n'


def text(main, **others):
    rest = [f"func.func private @{name}() {{ {body} return }}" for name, body in others.items()]
    return "\n".join([f"func.func @main() {{ {main} return }}", *rest])


def names(functions):
    return sorted(each.name for each in functions)


def test_a_function_may_run_on_the_host_and_on_the_device():
    main = call("both") + call("host") + cluster(call("both") + call("device"))
    graph = CallGraph(load(text(main, both=call("leaf"), host="", device="", leaf="")))
    assert names(graph.device_functions()) == ["both", "device", "leaf"]
    assert names(graph.host_functions()) == ["both", "host", "leaf", "main"]
    assert names(graph.reaching([graph.functions["leaf"]])) == ["both", "leaf", "main"]


def test_only_what_nothing_live_mentions_is_dead():
    main = '"tf.NoOp"() {a = #other.ref<@quoted>, b = [{c = @nested}]} : () -> ()\n'
    graph = CallGraph(load(text(main, quoted="", nested="", ping=call("pong"), pong=call("ping"))))
    assert names(graph.dead_functions(graph.functions.values())) == ["ping", "pong"]
    assert graph.dead_functions([graph.functions["ping"]]) == []


@pytest.mark.parametrize("seed", range(40))
def test_order_and_recursion_agree_with_networkx_at_any_depth(seed):
    rng = random.Random(seed)
    size = rng.randint(2, 24)
    edges = [(n, n + 1) for n in range(size - 1) if rng.random() < 0.9]
    edges += [tuple(sorted(rng.sample(range(size), 2))) for _ in range(size // 2)]
    edges += [(rng.randrange(size), rng.randrange(size))] * (seed % 2)
    rng.shuffle(edges)
    bodies = {f"f{n}": "".join(call(f"f{b}") for a, b in edges if a == n) for n in range(size)}
    graph = CallGraph(load(text(call("f0"), **bodies)))
    model = nx.DiGraph([("main", "f0"), *[(f"f{a}", f"f{b}") for a, b in edges]])
    order = list(nx.dfs_postorder_nodes(model, "main"))
    main = graph.functions["main"]
    assert [each.name for each in graph.callees_first([main])] == order
    roots = main.body.find(*traits.CALLER)
    if nx.is_directed_acyclic_graph(model.subgraph(order)):
        assert [each.name for each in graph.checked_callees(roots)] == order[:-1]
    else:
        with pytest.raises(GraphError, match="calls itself"):
            graph.checked_callees(roots)


def test_shallow_calls_do_not_load_networkx():
    source = text(cluster(call("a")), a=call("b"), b=call("c"), c="")
    script = (
        "import sys; from partitioner.driver import partition, Options;"
        "partition(sys.argv[1].encode(), Options(pipeline='inline-in-clusters'));"
        "print('networkx.classes' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, source]).strip() == b"False"
