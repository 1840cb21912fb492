"""Watches one request, and makes its picture."""

import json
from collections.abc import Sequence

import msgspec

from partitioner.cost.wording import in_bytes, in_flops
from partitioner.diagnostics import NO_LOCATION, Finding
from partitioner.dialects import tf
from partitioner.explain import Explainer, Trail
from partitioner.explain.sites import COMPILING_PASS, cluster_name
from partitioner.explain.trail import Key, key_of
from partitioner.explain.wording import LEAVE_REPLICATE
from partitioner.ir import Module, Operation
from partitioner.ir.module import function_of
from partitioner.passes.base import Context
from partitioner.picture.additions import Additions
from partitioner.picture.dot import write_dot
from partitioner.picture.folding import fold
from partitioner.picture.model import NONE, Item, Mesh, Move, Problem, View
from partitioner.picture.page import standalone_page
from partitioner.picture.sketch import Sketch
from partitioner.report.clusters import Clusters, find_clusters
from partitioner.topology.placement import CLUSTER_KINDS, Placement

_MOST_MESHES = 16
"""Other passes hoist and sink too, but only out of a cluster or into a branch."""


class Painter:
    """An observer. `see_input` must get the module first, even before it is verified."""

    def __init__(self, pipeline: str, format: str) -> None:
        self._pipeline, self._format = pipeline, format
        self._trail = Trail()
        self.before: list[Item] | None = None
        self._stories: dict[Key, int] = {}
        self._ops: dict[Key, Operation] = {}
        self._functions: list[str] = []
        """For each story, the function that holds its node."""
        self._arguments: dict[str, int] = {}
        self._meshes: list[Mesh] | None = None

    def see_input(self, module: Module) -> None:
        if self._format == "dot":
            return
        sketch = Sketch(module)
        self.before = sketch.items
        for op, node in (sketch.boxes | sketch.ops).items():
            if (key := key_of(op)) != "":
                if key not in self._stories:
                    function = function_of(op)
                    # A stand-in, since a pass may give the op itself to another node.
                    self._ops[key] = Operation(
                        op.kind, [], name=op.origin, source_location=op.source_location
                    )
                    self._stories[key] = self._new_story(function.name if function else "")
                sketch.items[node].story = self._stories[key]
        for item in sketch.items:
            if item.role == "argument" and sketch.items[item.parent].role == "function":
                function_name = sketch.items[item.parent].name
                name = f"{item.name}@{function_name}"
                item.story = self._arguments[name] = self._new_story(function_name)

    def _new_story(self, function: str) -> int:
        self._functions.append(function)
        return len(self._functions) - 1

    def see(self, module: Module, last_pass: str, next_pass: str) -> None:
        if self._format == "dot":
            return
        self._trail.see(module, last_pass, next_pass)
        if self._meshes is None and next_pass in ("", COMPILING_PASS):
            self._meshes = [_mesh(op) for op in module.body.find(*CLUSTER_KINDS)[:_MOST_MESHES]]

    def paint(self, module: Module, context: Context) -> bytes:
        """The picture of an answer."""
        after = Sketch(module, _cost_notes(module))
        moves: dict[tuple[Key, str], Move] = {}
        for each in context.decisions:
            if each.by in LEAVE_REPLICATE and (each.action == "hoisted" or each.action == "sunk"):
                moves[
                    each.node if each.source_location == NO_LOCATION else each.source_location,
                    each.op,
                ] = each.action
        additions = Additions(self._trail, self._stories, len(self._functions))
        for op, node in after.ops.items():
            item = after.items[node]
            if not additions.describe(op, item):
                item.story = self._stories.get(key_of(op), NONE)
            if item.tint != "tpu":  # A constant's copy in the cluster did not move.
                item.move = moves.get((key_of(op), op.kind), "")
        if self.before is None:
            return write_dot(after.items).encode()
        self._link(self.before, after.items)
        explainer = Explainer(module, context, self._trail)
        stories = [""] * len(self._functions)
        for key, story in self._stories.items():
            found = explainer.of(self._ops[key])
            stories[story] = found.text if found else ""
        made_for = additions.made_for(after.items)
        return self._write(after.items, stories + additions.stories, made_for, context.warnings)

    def paint_refusal(self, findings: Sequence[Finding]) -> bytes:
        """The input alone, with the errors at their nodes."""
        return self._write(None, [""] * len(self._functions), {}, findings)

    def _link(self, before: list[Item], after: list[Item]) -> None:
        """Gives the input's nodes their moves, and the answer's arguments their stories."""
        moves = {item.story: item.move for item in after if item.move and item.story != NONE}
        for item in before:
            item.move = moves.get(item.story, "")
        replicated = {item.name: item.story for item in before if item.op == tf.REPLICATED_INPUT}
        for item in after:
            if item.role == "argument" and after[item.parent].role == "replicate":
                item.story = replicated.get(item.name, NONE)
            elif item.role == "argument":
                item.story = self._arguments.get(f"{item.name}@{after[item.parent].name}", NONE)

    def _write(
        self,
        after: list[Item] | None,
        stories: list[str],
        made_for: dict[int, list[int]],
        findings: Sequence[Finding],
    ) -> bytes:
        assert self.before is not None
        named: dict[str, dict[int, None]] = {}
        for item in self.before if findings else ():
            if item.story != NONE:
                named.setdefault(item.name, {})[item.story] = None
        problems = [Problem(each.diagnostic, self._blamed(each, named)) for each in findings]
        fold(self.before)
        fold(after or [])
        meshes = self._meshes or []
        view = View(self._pipeline, self.before, after, stories, made_for, meshes, problems)
        # In ASCII, which also carries names that are not valid Unicode.
        text = json.dumps(msgspec.to_builtins(view), separators=(",", ":"))
        return (standalone_page(text) if self._format == "html" else text).encode()

    def _blamed(self, finding: Finding, named: dict[str, dict[int, None]]) -> list[int]:
        """Of nodes that share a name, those in the function that the finding points into."""
        first = self._stories.get(finding.source_location)
        found = [] if first is None else [first]
        for name in finding.diagnostic.nodes:
            stories = list(named.get(name, ()))
            home = None if first is None else self._functions[first]
            found += [each for each in stories if self._functions[each] == home] or stories
        return list(dict.fromkeys(found))


def _cost_notes(module: Module) -> dict[Operation, str]:
    clusters = Clusters(module, 0, with_fingerprints=False)
    costs = {each: clusters.describe(each).cost for each in find_clusters(module)}
    return {
        cluster: f"{in_flops(cost.flops)}, peak {in_bytes(cost.memory.peak)}"
        + " (in part)" * cost.is_partial
        for cluster, cost in costs.items()
        if cost is not None
    }


def _mesh(op: Operation) -> Mesh:
    placement = Placement(op)
    mesh = Mesh(op.attrs.string(tf.LEGACY_CLUSTER_TAG) or cluster_name(op), placement.replicas)
    if placement.topology and (cores := placement.cores()):
        mesh.cores = list(placement.topology.cores.values())
        mesh.assigned = [[core.coordinates for core in each] for each in cores]
    return mesh
