"""Where each op of a module runs, in the user's terms."""

import functools
from typing import Literal, NamedTuple

from partitioner.diagnostics import quote
from partitioner.dialects import device, executor, tf
from partitioner.dialects.device_names import REPLICATED_HOST
from partitioner.ir import Block, Function, Module, Operation, SymbolTable
from partitioner.ir.attributes import symbols_in

Where = Literal[
    "host", "replicate", "cluster", "host-region", "launch", "function", "removed", "argument"
]

COMPILING_PASS = "tf-tpu-rewrite"
"""After it a cluster is a string in an attribute, so clusters are looked at before it."""


class Site(NamedTuple):
    where: Where
    name: str = ""
    """Of the cluster, the device or the function."""
    replicas: int = 1

    def __str__(self) -> str:
        each = f", on each of {self.replicas} replicas" if self.replicas > 1 else ""
        if self.where == "cluster":
            return f"in the cluster {quote(self.name)}{each}"
        if self.where == "replicate":
            return f"in the replicate, outside the cluster{each}"
        if self.where == "host-region":
            return f"in a host region{each}"
        if self.where == "function":
            return f"in the function {quote(self.name)}"
        return f"on the device {quote(self.name)}{each}" if self.name else "on the host"


def cluster_name(cluster: Operation) -> str:
    return cluster.attrs.string(tf.CLUSTER_TAG, cluster.name)


def sites_of(module: Module) -> dict[Operation, Site]:
    """Every op of every function but terminators and graphs. A callee runs where its caller does.

    If a cluster and the host both call a function, its ops are given as the cluster's.
    """
    return _Survey(module).sites


class _Survey:
    def __init__(self, module: Module) -> None:
        self.sites: dict[Operation, Site] = {}
        self._symbols_in = functools.cache(symbols_in)
        self._calls: list[tuple[str, Site]] = []
        functions = SymbolTable(module)
        for function in module.functions:
            site = Site("host") if function.is_public else Site("function", function.name)
            self._visit(function.body, site)
        placed: dict[Function, Site] = {}
        for name, site in self._calls:  # The list grows as it is read.
            callee = functions.get(name)
            if callee is None or callee.is_public:
                continue
            if callee not in placed or (site.where == "cluster" != placed[callee].where):
                placed[callee] = site
                self._visit(callee.body, site)

    def _visit(self, block: Block, site: Site) -> None:
        for op in block.ops[:-1]:
            if op.kind != executor.GRAPH:
                self.sites[op] = site
            symbols = self._symbols_in(op.attrs)
            if op.regions or symbols:
                inner = _inside(op, site)
                if inner.where not in ("host", "function"):
                    self._calls += [(name, inner) for name in symbols]
                for region in op.regions:
                    self._visit(region, inner)


def _inside(op: Operation, outer: Site) -> Site:
    if op.kind in (device.CLUSTER, device.CLUSTER_FUNC):
        return Site("cluster", cluster_name(op), outer.replicas)
    if op.kind == device.REPLICATE:
        return Site("replicate", "", device.Replicate(op).n)
    if op.kind in (device.LAUNCH, device.LAUNCH_FUNC) and outer.where != "cluster":
        name, parent = tf.device_of(op), op.parent
        is_beside = parent is not None and parent.kind == device.PARALLEL_EXECUTE
        is_host = REPLICATED_HOST in name or (is_beside and "CPU" in name)
        return Site("host-region" if is_host else "launch", name, outer.replicas)
    return outer
