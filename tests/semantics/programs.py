"""Seeded random replicated programs, as JSON graphs. To add a kind of op, add it to `STEPS`."""

import graphlib
import random
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

PAIR, SIZED, SCALAR = "tensor<2xf32>", "tensor<?xf32>", "tensor<f32>"
SHAPE, INTEGER = "tensor<1xi32>", "tensor<i32>"
HOST, CORE = "/job:worker/replica:0/task:0/device:CPU:0", "TPU_REPLICATED_CORE_0"
WORLD = frozenset({"<world>"})
RACE_BUDGET = {1: 12, 2: 6, 3: 3}
"""By replicas: how many replicated ops with shared effects keep the interleavings countable."""


class Tensor(NamedTuple):
    ref: str
    type: str


class Handle(NamedTuple):
    ref: str
    holds: str
    variables: frozenset
    """All that it may name, on any replica."""
    is_shared: bool = True

    @property
    def type(self):
        return f"tensor<!tf_type.resource<{self.holds}>>"


@dataclass
class Scope:
    """Where new ops go, and what they can use."""

    nodes: list
    parent: "Scope | None" = None
    tag: str = ""
    is_replicated: bool = False
    is_cluster: bool = False
    depth: int = 0
    tensors: list = field(default_factory=list)
    handles: list = field(default_factory=list)
    inputs: list = field(default_factory=list)
    """Replicated inputs of unknown size, which all replicas agree on."""

    def visible(self, what):
        return (self.parent.visible(what) if self.parent else []) + getattr(self, what)

    def inner(self, nodes, **changes):
        inherited = {"is_replicated": self.is_replicated, "is_cluster": self.is_cluster}
        return Scope(nodes, self, depth=self.depth + 1, **inherited | changes)


class Program:
    """`form` is `graph` or `body`, both with tags, or `regions`."""

    more_steps: ClassVar = {}
    race_budget = RACE_BUDGET

    def __init__(self, seed, form):
        self.random = random.Random(f"{form} {seed}")
        self.form = form
        self.replicas = self.random.choice([1, 2, 2, 2, 3])
        self.budget = self.race_budget[self.replicas]
        self.args, self.effects = [], []
        self.sources, self.tags = {}, {}
        self.keeps_all_edges = self.chance(0.7)
        self.host = Scope([])
        self.host.tensors += [self.argument(PAIR), self.argument(SIZED)]
        self.constant(self.host)
        for index in range(self.random.randint(1, 3)):
            self._shared_variable(index)
        self.steps(self.host, 0, 2)
        for index in range(self.random.choice([1, 1, 2])):
            self._replicate() if form == "regions" else self._tagged_cluster(f"cluster{index}")
            self.steps(self.host, 0, 2)
        returned = [each.ref for each in self.host.tensors[3:] if self.chance(0.9)]
        function = {"name": "step", "args": self.args}
        if form == "graph":
            controls = [f"^{name}" for name, _, _ in self.effects if self.chance(0.95)]
            outputs = [f"^{n['name']}" for n in self.host.nodes if n["op"].endswith("edOutput")]
            function |= {"graph": self.host.nodes, "fetch": returned + controls + outputs}
        else:
            function |= {"body": self.host.nodes, "return": returned}
        self.json = {"version": 1, "functions": [function]}

    def has_cycle(self):
        """Whether a path of data or effects leaves a tagged cluster and comes back to it."""
        sorter = graphlib.TopologicalSorter()
        for name, sources in self.sources.items():
            group = self.tags[name] or name
            sorter.add(group, *{self.tags.get(each) or each for each in sources} - {group})
        try:
            sorter.prepare()
        except graphlib.CycleError:
            return True
        return False

    def chance(self, probability):
        return self.random.random() < probability

    def argument(self, type, attrs=None):
        self.args.append({"name": f"arg{len(self.args)}", "type": type, "attrs": attrs or {}})
        return Tensor(self.args[-1]["name"], type)

    def node(self, scope, kind, inputs=(), types=(), attrs=None, reads=None, writes=None, **more):
        """Adds an op, in a graph with edges from the ops that it conflicts with."""
        refs = [each.ref for each in inputs]
        changes = writes or frozenset()
        touches = changes | (reads or frozenset())
        earlier = [name for name, t, c in self.effects if c & touches or t & changes]
        if self.form == "graph":
            earlier = [each for each in earlier if self.keeps_all_edges or self.chance(0.7)]
            refs = self._behind(scope, inputs, earlier)
        name = self._append(scope, kind, refs, types, attrs, **more)
        self.sources[name] += earlier
        if touches:
            self.effects.append((name, touches, changes))
        return [Tensor(f"{name}:{index}", type) for index, type in enumerate(types)]

    def _behind(self, scope, inputs, earlier):
        """The inputs of a node that waits for the `earlier` ones."""
        controls = [f"^{each}" for each in earlier]
        if earlier and self.chance(0.2):
            controls = ["^" + self._append(scope, "tf.NoOp", controls)]
        return [each.ref for each in inputs] + controls

    def _append(self, scope, kind, refs, types=(), attrs=None, **more):
        name = f"{kind.partition('.')[2]}{len(self.sources)}"
        attrs = (attrs or {}) | ({"_tpu_replicate": scope.tag} if scope.tag else {})
        node = {"name": name, "op": kind, "inputs": refs, "types": types, "attrs": attrs}
        scope.nodes.append(node | more)
        self.sources[name] = [each.lstrip("^").partition(":")[0] for each in refs]
        self.tags[name] = scope.tag
        return name

    def compute(self, scope, kind, inputs, type, attrs=None, **effects):
        scope.tensors += self.node(scope, kind, inputs, [type], attrs, **effects)
        return scope.tensors[-1]

    def literal(self, scope, value, type):
        return self.node(scope, "tf.Const", (), [type], {"value": value})[0]

    def pick(self, scope, *types):
        """A tensor, more likely a recent one, so that chains form."""
        found = [each for each in scope.visible("tensors") if each.type in types]
        return self.random.choice(found[-3:] if self.chance(0.6) else found)

    def afford(self, scope, cost=1):
        if scope.is_replicated and self.budget < cost:
            return False
        self.budget -= cost if scope.is_replicated else 0
        return True

    def pick_handle(self, scope, cost=1, holds=(PAIR, SIZED)):
        found = [each for each in scope.visible("handles") if each.holds in holds]
        handle = self.random.choice(found) if found else None
        return handle if handle and self.afford(scope, cost * handle.is_shared) else None

    def steps(self, scope, least, most):
        for _ in range(self.random.randint(least, most)):
            weights = STEPS | self.more_steps
            (step,) = self.random.choices(list(weights), list(weights.values()))
            step(self, scope)

    # Variables and replicated inputs.

    def _shared_variable(self, index):
        handle = Handle("", self.random.choice([PAIR, PAIR, SIZED]), frozenset({f"v{index}"}))
        style, handles = self.random.choice(["plain", "named", "joined"]), []
        for _ in range(1 if style == "plain" else self.random.randint(1, 2)):
            if style == "named":
                # Variables 0 and 2 share a name, and differ in their container.
                attrs = {"shared_name": f"v{index % 2}", "container": "c" * (index // 2)}
                (made,) = self.node(self.host, "tf.VarHandleOp", (), [handle.type], attrs)
            else:
                attrs = {"tf._resource_arg_unique_id": index} if style == "joined" else {}
                made = self.argument(handle.type, attrs)
            handles.append(handle._replace(ref=made.ref))
        self.host.handles += handles

    def _inputs(self):
        """The operands of each replicated input, then of each packed one, and what it is inside."""
        n, host = self.replicas, self.host
        inputs = [
            ([self.argument(type) for _ in range(n)], Tensor("", type)) for type in (PAIR, SIZED)
        ]
        if self.chance(0.4):
            inputs.append(([self.pick(host, PAIR) for _ in range(n)], Tensor("", PAIR)))
        if self.chance(0.5):
            mirrored = Handle("", self.random.choice([PAIR, SIZED]), frozenset(), False)
            copies = [self.argument(mirrored.type) for _ in range(n)]
            mirrored = mirrored._replace(variables=frozenset(each.ref for each in copies))
            inputs += [(copies, mirrored)] * self.random.choice([1, 1, 2])
            if mirrored.holds == PAIR and self.chance(0.4):
                copy = self.random.choice(copies).ref
                host.handles.append(Handle(copy, PAIR, frozenset({copy})))
        if self.chance(0.4):
            # Any mix of shared variables, unless they could differ in size.
            first = self.random.choice(host.handles)
            alike = [each for each in host.handles if each.holds == first.holds == PAIR] or [first]
            mix = [self.random.choice(alike) for _ in range(n)]
            variables = frozenset().union(*[each.variables for each in mix])
            inputs.append((mix, first._replace(variables=variables)))
        if self.chance(0.4):
            handle = self.random.choice(host.handles)
            inputs.append(([handle], handle))
        if self.chance(0.2):
            handle = Handle("", PAIR, frozenset({f"packed{len(self.args)}"}), False)
            packed = self.argument(handle.type, {"tf._composite_device": "/device:COMPOSITE:0"})
            inputs.append(([packed], handle))
        return inputs

    def _receive(self, scope, inside):
        (scope.handles if isinstance(inside, Handle) else scope.tensors).append(inside)
        if inside.type == SIZED:
            scope.inputs.append(inside)

    def _results(self, scope):
        return [each for each in scope.tensors if self.chance(0.7)]

    # The tagged form.

    def _tagged_cluster(self, tag):
        host, n = self.host, self.replicas
        scope = host.inner(host.nodes, tag=tag, is_replicated=True, is_cluster=True)
        self.node(scope, "tf.TPUReplicateMetadata", attrs={"num_replicas": n, "topology": ""})
        for operands, inside in self._inputs():
            attrs = {"is_packed": len(operands) < n}
            attrs["is_mirrored_variable"] = isinstance(inside, Handle) and not inside.is_shared
            (marker,) = self.node(host, "tf.TPUReplicatedInput", operands, [inside.type], attrs)
            (marker,) = self.node(scope, "tf.Identity", [marker], [inside.type])
            self._receive(scope, inside._replace(ref=marker.ref))
        for _ in range(self.random.randint(4, 12)):
            self.steps(host if self.chance(0.15) else scope, 1, 1)
            if self.chance(0.05):
                self._output(scope, self.random.choice(scope.tensors))
        for each in self._results(scope):
            self._output(scope, each)

    def _output(self, scope, tensor):
        (tensor,) = self.node(scope, "tf.Identity", [tensor], [tensor.type])
        types = [tensor.type] * self.replicas
        self.host.tensors += self.node(self.host, "tf.TPUReplicatedOutput", [tensor], types)

    # The region form.

    def _replicate(self):
        n = self.replicas
        if n == 1:
            self._wrap(self.host, "tf_device.cluster", {}, 3, 10, is_cluster=True)
            return
        scope, operands, args = self.host.inner([], is_replicated=True), [], []
        inputs = self._inputs()
        if self.chance(0.2):
            ragged = [self.argument(f"tensor<{4 + replica}xf32>") for replica in range(n)]
            inputs.insert(0, (ragged, Tensor("", SIZED)))
        for some, inside in inputs:
            operands += some
            args.append({"name": f"in{len(self.sources)}_{len(args)}", "type": inside.type})
            self._receive(scope, inside._replace(ref=args[-1]["name"]))
        del scope.inputs[:-1]  # The ragged input, which must not resize mirrored variables.
        self.steps(scope, 1, 4)
        if self.chance(0.7):
            self._wrap(scope, "tf_device.cluster", {}, 2, 8, is_cluster=True)
        self.steps(scope, 1, 4)
        results = self._results(scope)
        region = {"args": args, "body": scope.nodes, "return": [each.ref for each in results]}
        types = [each.type for each in results for _ in range(n)]
        attrs = {"n": n}
        made = self.node(self.host, "tf_device.replicate", operands, types, attrs, regions=[region])
        self.host.tensors += made

    def _wrap(self, scope, kind, attrs, least, most, **changes):
        inner = scope.inner([], **changes)
        self.steps(inner, least, most)
        results = self._results(inner)
        region = {"body": inner.nodes, "return": [each.ref for each in results]}
        types = [each.type for each in results]
        scope.tensors += self.node(scope, kind, (), types, attrs, regions=[region])

    # The steps. One that does not fit its place adds nothing.

    def launch(self, scope):
        if self.form == "regions" and scope.depth < 3 and not scope.is_cluster:
            device = self.random.choice([HOST, CORE]) if scope.is_replicated else HOST
            self._wrap(scope, "tf_device.launch", {"device": device}, 1, 3)

    def cluster(self, scope):
        if self.form == "regions" and scope.depth < 2 and not scope.is_cluster:
            self._wrap(scope, "tf_device.cluster", {}, 1, 3, is_cluster=True)

    def constant(self, scope):
        scope.tensors.append(self.literal(scope, self.random.sample(range(2, 99), 2), PAIR))

    def arithmetic(self, scope):
        kind = self.random.choice(["tf.AddV2", "tf.Sub", "tf.Mul"])
        self.compute(scope, kind, [self.pick(scope, PAIR), self.pick(scope, PAIR)], PAIR)

    def total(self, scope):
        operands = [self.pick(scope, SIZED), self.literal(scope, 0, INTEGER)]
        total = self.compute(scope, "tf.Sum", operands, SCALAR)
        self.compute(scope, "tf.AddV2", [total, self.pick(scope, PAIR)], PAIR)

    def shape(self, scope, tensor=None):
        inputs = scope.visible("inputs")
        tensor = tensor or (inputs[-1] if inputs and self.chance(0.5) else self.pick(scope, SIZED))
        shape = self.compute(scope, "tf.Shape", [tensor], SHAPE)
        if self.chance(0.4):
            shape = self.compute(scope, "tf.AddV2", [shape, self.literal(scope, [1], SHAPE)], SHAPE)
        if self.chance(0.2):
            self.compute(scope, "tf.Fill", [shape, self.literal(scope, 7, SCALAR)], SIZED)

    def draw(self, scope):
        self.compute(scope, "tf.RandomUniform", [self.literal(scope, [2], SHAPE)], PAIR)

    def per_replica(self, scope):
        if scope.is_replicated and self.chance(0.3):
            self.compute(scope, "tf.XlaReplicaId", [], INTEGER)
        elif scope.is_replicated:
            type = f"tensor<1x{self.replicas}xi32>"
            groups = self.literal(scope, [list(range(self.replicas))], type)
            self.compute(scope, "tf.CrossReplicaSum", [self.pick(scope, PAIR), groups], PAIR)

    def alias(self, scope):
        handle = self.random.choice(scope.visible("handles"))
        (copy,) = self.node(scope, "tf.Identity", [handle], [handle.type])
        scope.handles.append(handle._replace(ref=copy.ref))

    def read(self, scope, handle=None):
        if handle := handle or self.pick_handle(scope):
            kind = "tf.ReadVariableOp"
            value = self.compute(scope, kind, [handle], handle.holds, reads=handle.variables)
            if self.chance(0.6 if handle.holds == SIZED else 0.1):
                self.shape(scope, value)

    def write(self, scope, handle=None):
        if handle := handle or self.pick_handle(scope):
            value = self.pick(scope, PAIR, handle.holds)
            if handle.holds == SIZED and not handle.is_shared:
                # The copies of a mirrored variable must keep one shape.
                value = self.random.choice([*scope.visible("inputs"), self.pick(scope, PAIR)])
            self.node(scope, "tf.AssignVariableOp", [handle, value], writes=handle.variables)

    def read_and_write(self, scope):
        """Both in either order, through the same handle or two that may be one variable."""
        if first := self.pick_handle(scope, 2):
            aliases = [
                each for each in scope.visible("handles") if each.variables & first.variables
            ]
            handles = first, self.random.choice(aliases)
            for step, handle in zip(
                self.random.sample([self.read, self.write], 2), handles, strict=True
            ):
                step(scope, handle)

    def update(self, scope):
        if handle := self.pick_handle(scope, 1 + scope.is_cluster, [PAIR]):
            kinds = ["AssignAddVariableOp", "AssignSubVariableOp", "ResourceApplyGradientDescent"]
            kind, operands = self.random.choice(kinds), [handle, self.pick(scope, PAIR)]
            if kind == kinds[-1]:
                operands.insert(1, self.literal(scope, 3, SCALAR))
            self.node(scope, f"tf.{kind}", operands, writes=handle.variables)

    def unknown(self, scope):
        x = self.pick(scope, PAIR)
        if self.chance(0.3):
            self.compute(scope, "tf.UnknownPure", [x], PAIR, {"is_stateless": True})
        elif self.chance(0.6) and self.afford(scope):
            self.compute(scope, "tf.UnknownEffect", [x], PAIR, writes=WORLD)
        elif self.afford(scope) and (handle := self.pick_handle(scope, 1, [PAIR])):
            writes = handle.variables | WORLD
            self.compute(scope, "tf.UnknownUpdate", [handle, x], PAIR, writes=writes)

    def outfeed(self, scope):
        if self.afford(scope):
            self.node(scope, "tf.OutfeedEnqueue", [self.pick(scope, PAIR)], writes=WORLD)


STEPS = {
    Program.read: 4,
    Program.write: 4,
    Program.read_and_write: 4,
    Program.update: 3,
    Program.arithmetic: 3,
    Program.shape: 2,
    Program.alias: 2,
    Program.launch: 2,
    Program.per_replica: 2,
    Program.draw: 1.5,
    Program.unknown: 1.5,
    Program.total: 1,
    Program.constant: 0.5,
    Program.cluster: 0.5,
    Program.outfeed: 0.5,
}
"""Each way to grow a program, with its weight."""
