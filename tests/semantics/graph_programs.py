"""Random programs with control edges at markers, placed handles and reference variables."""

from typing import ClassVar

from tests.semantics.programs import PAIR, WORLD, Handle, Program

INPUT, OUTPUT = "tf.TPUReplicatedInput", "tf.TPUReplicatedOutput"
JOIN = "tf.TPUPartitionedInputV2"
REFERENCE = "tensor<2x!tf_type.f32ref>"
TASKS = {
    "": 0,
    "/device:CPU:0": 0,
    "/job:worker/replica:0/task:0/device:CPU:0": 0,
    "/job:worker/replica:0/task:1/device:CPU:0": 1,
}
"""The task on which each device turns out to be. The passes cannot know it of the first two."""


class ShuffledProgram(Program):
    """A graph lists its nodes in any order."""

    def __init__(self, seed, form):
        super().__init__(seed, form)
        if form == "graph":
            self.random.shuffle(self.host.nodes)


class MarkedProgram(ShuffledProgram):
    """The control edges that order its effects run into and out of marker ops."""

    def _node_named(self, name):
        return next(each for each in self.host.nodes if each["name"] == name)

    def _behind(self, scope, inputs, earlier):
        refs = [each.ref for each in inputs]
        controls = [f"^{self._output_of(each)}" for each in earlier]
        if scope.tag and controls and self.chance(0.6):
            if inputs and (operands := self._operands_for(inputs[0])):
                if inputs[0].type == PAIR and self.chance(0.5):
                    operands = [self._join(each, controls) for each in operands]
                    controls = []
                refs[0] = self._marker(INPUT, operands, [inputs[0].type], controls)
                controls = []
            else:
                operands = [self.args[0]["name"]] * self.replicas
                controls = ["^" + self._marker(INPUT, operands, [PAIR], controls)]
        if scope.tag and self.chance(0.2):
            metadata = [n["name"] for n in self.host.nodes if n["op"] == "tf.TPUReplicateMetadata"]
            controls += [f"^{each}" for each in metadata[-1:]]
        return refs + controls

    def _operands_for(self, value):
        """What a new replicated input takes to stand for the value, unless a cluster made it."""
        ref = value.ref
        while self.tags.get(name := ref.partition(":")[0]):
            node = self._node_named(name)
            if node["op"] != "tf.Identity":
                return None
            ref = node["inputs"][0]
        if name.startswith("TPUReplicatedInput"):
            given = [each for each in self._node_named(name)["inputs"] if each[0] != "^"]
            is_plain = not any(each.startswith("TPUPartitioned") for each in given)
            return given if is_plain and len(given) == self.replicas else None
        return [ref] * self.replicas

    def _output_of(self, name):
        """The node itself, or a replicated output of its result."""
        node = self._node_named(name)
        if not (self.tags[name] and node["types"] and self.chance(0.5)):
            return name
        return self._marker(OUTPUT, [name], node["types"] * self.replicas, [])

    def _join(self, shard, controls):
        return self._append(self.host, JOIN, [shard, *controls], [PAIR], {"partition_dims": []})

    def _marker(self, kind, operands, types, controls):
        return self._append(self.host, kind, operands + controls, types)

    def _append(self, scope, kind, refs, *more, **named):
        """A marker is no host op, so `has_cycle` must not follow control edges through it.

        The op that waits already has its sources: `node` gives it those.
        """
        name = super()._append(scope, kind, refs, *more, **named)
        self.sources[name] = [
            source
            for ref, source in zip(refs, self.sources[name], strict=True)
            if ref[0] != "^" or not (kind in (INPUT, JOIN) or source.startswith("TPUReplicate"))
        ]
        return name


class PlacedProgram(ShuffledProgram):
    """Its variables have one name, and only their devices tell them apart."""

    def _shared_variable(self, index):
        for device in self.random.choices(list(TASKS), k=2):
            # In a block, a handle that may be either variable keeps its order with both.
            is_open = self.form == "body" and "task" not in device
            tasks = [0, 1] if is_open else [TASKS[device]]
            handle = Handle("", PAIR, frozenset(f"v on {task}" for task in tasks))
            attrs = {"shared_name": "v", "container": ""} | ({"device": device} if device else {})
            (made,) = self.node(self.host, "tf.VarHandleOp", (), [handle.type], attrs)
            self.host.handles.append(handle._replace(ref=made.ref))


class ReferenceProgram(ShuffledProgram):
    """The host writes reference variables, and any op that is given one reads it."""

    def __init__(self, seed, form):
        self.references = []
        super().__init__(seed, form)

    def _shared_variable(self, index):
        super()._shared_variable(index)
        name = f"reference{index % 2}"
        attrs = {"shared_name": name, "container": "", "shape": {"shape": [2]}}
        (made,) = self.node(self.host, "tf.VariableV2", (), [REFERENCE], attrs)
        # In a block, the passes take all references for one, and their writes for unknown effects.
        self.references.append((made, frozenset({name if self.form == "graph" else "references"})))

    def read_reference(self, scope):
        if self.afford(scope):
            reference, variables = self.random.choice(self.references)
            kind = self.random.choice(["tf.Identity", "tf.Neg"])
            self.compute(scope, kind, [reference], PAIR, reads=variables)

    def write_reference(self, scope):
        """On the host, even in the middle of a cluster's ops."""
        reference, variables = self.random.choice(self.references)
        kind = self.random.choice(["tf.Assign", "tf.AssignAdd"])
        operands = [reference, self.pick(self.host, PAIR)]
        writes = variables if self.form == "graph" else variables | WORLD
        (made,) = self.node(self.host, kind, operands, [REFERENCE], writes=writes)
        if self.chance(0.3):
            self.references.append((made, variables))

    more_steps: ClassVar = {read_reference: 5, write_reference: 3}
