"""What only the graphs between the passes can tell. Just the requests that ask pay for it."""

from typing import NamedTuple

from partitioner.diagnostics import NO_LOCATION
from partitioner.dialects import device, executor, tf
from partitioner.explain.sites import COMPILING_PASS, Site, cluster_name, sites_of
from partitioner.ir import Attrs, Module, Operation
from partitioner.ir.module import function_of

Key = int | str
"""Stands for one of the user's nodes, in every op that is made from it."""

_WRAPPERS = device.REGION_OPS | {device.CLUSTER_FUNC, device.LAUNCH_FUNC, executor.ISLAND}


def key_of(op: Operation) -> Key:
    return op.origin if op.source_location == NO_LOCATION else op.source_location


class Node(NamedTuple):
    """One of the user's nodes, as it came."""

    name: str
    kind: str
    attrs: Attrs
    function: str
    site: Site
    gives_handle: bool

    def has_part(self, kind: str) -> bool:
        """Whether such an op with the node's key does its work, and is not just put around it."""
        if self.kind == tf.METADATA:  # All that is made for its cluster has its key.
            return kind == tf.METADATA
        return kind not in _WRAPPERS or self.kind in _WRAPPERS


class Part(NamedTuple):
    """An op of the result that stands for a node."""

    kind: str
    site: Site
    is_used: bool


class Trail:
    """An observer: put it into `Context.observers` before the passes run."""

    def __init__(self) -> None:
        self.nodes: dict[Key, Node] = {}
        self.arguments: list[tuple[str, str]] = []
        """The name of each argument of a function, and the function's."""
        self.removed_by: dict[Key, str] = {}
        self.parts: dict[Key, list[Part]] = {}
        """At the end, or just before the clusters were compiled."""
        self.replicated: dict[str, dict[str, int]] = {}
        """For each name of a replicate's argument, the number of replicas in each function."""
        self.clusters: dict[Key, str] = {}
        """The name of each cluster, by the key of the ops that are made for it."""
        self._is_settled = False

    def see(self, module: Module, last_pass: str, next_pass: str) -> None:
        if self._is_settled:
            return
        if not last_pass:
            self._take_stock(module)
        else:
            ops = module.body.walk()
            present = {key_of(op) for op in ops if op.kind not in _WRAPPERS}
            for key in self.nodes.keys() - present - self.removed_by.keys():
                self.removed_by[key] = last_pass
        if next_pass in ("", COMPILING_PASS):
            self._settle(module)

    def _settle(self, module: Module) -> None:
        self._is_settled = True
        for op, site in sites_of(module).items():
            node = self.nodes.get(key := key_of(op))
            if node is not None and node.has_part(op.kind):
                self.parts.setdefault(key, []).append(Part(op.kind, site, op.is_used))
            if op.kind in (device.CLUSTER, device.CLUSTER_FUNC):
                self.clusters[key] = cluster_name(op)
            if op.kind == device.REPLICATE and (function := function_of(op)):
                for arg in op.body.args:
                    self.replicated.setdefault(arg.name, {})[function.name] = device.Replicate(op).n

    def _take_stock(self, module: Module) -> None:
        sites = sites_of(module)
        for function in sorted(module.functions, key=lambda each: not each.is_public):
            self.arguments += [(arg.name, function.name) for arg in function.args if arg.name]
            for op in function.body.walk():
                if op in sites:
                    is_handle = any(each.type.is_resource for each in op.results)
                    node = Node(op.origin, op.kind, op.attrs, function.name, sites[op], is_handle)
                    self.nodes.setdefault(key_of(op), node)
