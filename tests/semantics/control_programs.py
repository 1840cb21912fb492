"""Random replicated programs with branches, loops and calls in their clusters and around them."""

from typing import ClassVar

from tests.semantics.programs import INTEGER, PAIR, SIZED, Program, Scope, Tensor

BOOL = "tensor<i1>"


class ControlProgram(Program):
    """Control flow is written with functions. The passes under test make regions of it."""

    race_budget: ClassVar = {1: 10, 2: 5, 3: 3}

    def __init__(self, seed, form):
        self.functions, self.rounds, self.is_divergent = [], 1, False
        super().__init__(seed, form)
        self.json["functions"] += self.functions

    def afford(self, scope, cost=1):
        return super().afford(scope, cost * self.rounds)

    def pick_handle(self, scope, cost=1, holds=(PAIR, SIZED)):
        # Replicas that part ways could leave the copies of a variable with different shapes.
        return super().pick_handle(scope, cost, [PAIR] if self.is_divergent else holds)

    def node(self, scope, kind, inputs=(), types=(), *more, **named):
        if kind == "tf.CrossReplicaSum" and self.is_divergent:
            kind, inputs = "tf.Neg", inputs[:1]  # The other replicas may never come to meet it.
        return super().node(scope, kind, inputs, types, *more, **named)

    def _carried(self, scope):
        """A counter, two tensors and some handles."""
        handles = scope.visible("handles")
        handles = self.random.sample(handles, min(len(handles), 2))
        return [
            self.literal(scope, 0, INTEGER),
            *map(self.pick, [scope] * 2, (PAIR, SIZED)),
            *handles,
        ]

    def _function(self, scope, given, fill):
        """Adds a function of `given`. Returns its symbol, and the effects of its ops."""
        flags = {"is_replicated": scope.is_replicated, "is_cluster": scope.is_cluster}
        inner = Scope([], depth=scope.depth + 1, **flags)
        name = f"function{len(self.functions)}"
        self.functions.append(function := {"name": name, "visibility": "private"})
        args = [each._replace(ref=f"{name}_{index}") for index, each in enumerate(given)]
        inner.tensors, inner.handles = args[1:3], args[3:]
        outer = self.effects, self.form
        self.effects, self.form = [], self.form.replace("graph", "body")
        returned = fill(inner, args)
        effects, (self.effects, self.form) = self.effects, outer
        function["args"] = [{"name": each.ref, "type": each.type} for each in args]
        function |= {"body": inner.nodes, "return": [each.ref for each in returned]}
        return {"symbol": name}, effects

    def _body(self, inner, args):
        self.steps(inner, 1, 3)
        (counter,) = self.node(
            inner, "tf.AddV2", [args[0], self.literal(inner, 1, INTEGER)], [INTEGER]
        )
        return [counter, self.pick(inner, PAIR), *args[2:]]

    def _two_rounds(self, inner, args):
        return self.node(inner, "tf.Less", [args[0], self.literal(inner, 2, INTEGER)], [BOOL])

    def _use(self, scope, kind, selector, given, attrs, effects):
        touches, changes = (frozenset().union(*[each[n] for each in effects]) for n in (1, 2))
        types = [each.type for each in given]
        made = self.node(scope, kind, selector + given, types, attrs, touches, changes)
        scope.tensors.append(made[1])
        if self.chance(0.3):
            scope.handles.append(given[3]._replace(ref=made[3].ref))

    def call(self, scope):
        if scope.depth < 3:
            given = self._carried(scope)
            symbol, effects = self._function(scope, given, self._body)
            kind = self.random.choice(["tf.StatefulPartitionedCall", "tf.LegacyCall", "func.call"])
            attrs = {"callee" if kind == "func.call" else "f": symbol}
            self._use(scope, kind, [], given, attrs, effects)

    def branch(self, scope):
        if scope.depth >= 3:
            return
        given, was_divergent = self._carried(scope), self.is_divergent
        if scope.is_replicated and self.chance(0.5):
            selector, self.is_divergent = self.node(scope, "tf.XlaReplicaId", [], [INTEGER]), True
        else:
            selector = [self.literal(scope, self.random.randrange(3), INTEGER)]
        (yes, effects), (no, more) = (self._function(scope, given, self._body) for _ in range(2))
        self.is_divergent = was_divergent
        if self.chance(0.7):
            kind, attrs = "tf.If", {"then_branch": yes, "else_branch": no}
        else:
            kind, attrs = "tf.Case", {"branches": [yes, no]}
        self._use(scope, kind, selector, given, attrs | {"is_stateless": False}, effects + more)

    def loop(self, scope):
        if scope.depth < 3:
            given = self._carried(scope)
            self.rounds *= 2
            body, effects = self._function(scope, given, self._body)
            self.rounds //= 2
            condition, _ = self._function(scope, given, self._two_rounds)
            attrs = {"cond": condition, "body": body, "is_stateless": False}
            self._use(scope, "tf.While", [], given, attrs, effects)

    more_steps: ClassVar = {call: 2, branch: 3, loop: 3}


class LoopedProgram(ControlProgram):
    """The whole step runs twice in a loop of the host's, and each round's result feeds the next."""

    race_budget: ClassVar = {1: 6, 2: 3, 3: 2}

    def __init__(self, seed, form):
        super().__init__(seed, form)
        step = self.json["functions"][0]
        step["visibility"] = "private"
        types = {each.ref: each.type for each in self.host.tensors}
        results = [
            types[ref] for ref in step.get("return") or step.get("fetch", ()) if ref in types
        ]
        self.form, main = "body", Scope([])
        given = [self.literal(main, 0, INTEGER), *[Tensor(a["name"], a["type"]) for a in self.args]]

        def run_step(inner, args):
            made = self.node(inner, "func.call", args[1:], results, {"callee": {"symbol": "step"}})
            total = args[1]
            for each in (each for each in made if each.type == PAIR):
                (total,) = self.node(inner, "tf.Sub", [each, total], [PAIR])
            (counter,) = self.node(
                inner, "tf.AddV2", [args[0], self.literal(inner, 1, INTEGER)], [INTEGER]
            )
            return [counter, total, *args[2:]]

        attrs = {
            "body": self._function(main, given, run_step)[0],
            "cond": self._function(main, given, self._two_rounds)[0],
            "is_stateless": False,
        }
        made = self.node(main, "tf.While", given, [each.type for each in given], attrs)
        entry = {"name": "main", "args": self.args, "body": main.nodes, "return": [made[1].ref]}
        self.json["functions"] = [entry, step, *self.functions]
