"""Seeded random clusters with nested control flow, shared functions and host ops, as MLIR."""

import itertools
import random

from partitioner.dialects import device, tf

INT, BOOL = "tensor<i32>", "tensor<i1>"
HANDLE = "tensor<!tf_type.resource<tensor<i32>>>"
NAMES = "abc"
CONFIG = 'config = "", config_proto = "", executor_type = ""'
STATEFUL = "is_stateless = false"
ONE_CORE = '{num_cores_per_replica = 1, topology = "", device_assignment = []}'
TWO_REPLICAS = "{n = 2 : i32, operandSegmentSizes = array<i32: 6, 0>}"
DEVICES = [
    f'"/job:worker/replica:0/task:0/device:{each}"'
    for each in ("CPU:0", "TPU_SYSTEM:0", "TPU:0", "TPU:1")
]
MODULE = f"module attributes {{tf.devices = [{', '.join(DEVICES)}]}} {{"


class Writer:
    """Writes a random module. Without `hazards`, all of its variable access can be lifted."""

    def __init__(self, seed, hazards=False, host_ops=False):
        self.random = random.Random(seed)
        self.hazards, self.host_ops = hazards, host_ops
        self.ids = itertools.count()
        self.functions = {}
        self.types = {}
        self.lines = []

    def fresh(self, type):
        name = f"%v{next(self.ids)}"
        self.types[name] = type
        return name

    def type_list(self, values):
        return ", ".join(self.types[each] for each in values)

    def declare(self, values):
        return ", ".join(f"{each}: {self.types[each]}" for each in values)

    def op(self, kind, operands, types=(), rest=""):
        results = [self.fresh(each) for each in types]
        self.lines.append(
            f'{", ".join(results)}{" = " * bool(results)}"{kind}"({", ".join(operands)}) {rest}'
            f" : ({self.type_list(operands)}) -> ({', '.join(types)})"
        )
        return results

    def handle(self, name):
        return self.op(tf.VAR_HANDLE, [], [HANDLE], f'{{shared_name = "{name}"}}')[0]

    def block(self, end, numbers, handles, depth, finish):
        outer, self.lines = self.lines, []
        numbers, handles = list(numbers), list(handles)
        for _ in range(self.random.randint(0, 5) if depth >= 0 else 0):
            self.statement(numbers, handles, depth)
        self.op(end, finish(numbers))
        text, self.lines = "\n".join(self.lines), outer
        return text

    def function(self, role, depth):
        """Takes a counter, a number and two handles. Functions are often shared."""
        name = f"{role}_{depth + 1}_{self.random.randrange(2)}"
        if name not in self.functions:
            args = [self.fresh(each) for each in (INT, INT, HANDLE, HANDLE)]
            returned = []

            def finish(numbers):
                returned.extend(self.loop_results(role, args, numbers))
                return returned

            body = self.block("func.return", args[:2], args[2:], depth, finish)
            self.functions[name] = (
                f"func.func private @{name}({self.declare(args)})"
                f" -> ({self.type_list(returned)}) {{\n{body}\n}}"
            )
        return f"@{name}"

    def loop_results(self, role, args, numbers):
        if role == "cond":
            seen = self.op(tf.READ, [self.random.choice(args[2:])], [INT])
            return self.pure("test.Continue", [args[0], *seen], BOOL)
        return [*self.pure("test.Next", args[:1]), numbers[-1], *args[2:]]

    def loop_region(self, role, numbers, handles, depth):
        args = [self.fresh(each) for each in (INT, INT, HANDLE, HANDLE)]

        def finish(inner):
            passes_on = role == "cond" and self.random.random() < 0.5
            return self.loop_results(role, args, inner) + (args if passes_on else [])

        body = self.block(tf.YIELD, numbers + args[:2], handles + args[2:], depth, finish)
        return f"{{\n^bb0({self.declare(args)}):\n{body}\n}}"

    def statement(self, numbers, handles, depth):
        pick = self.random.choice
        choices = ["read", "read", "write", "write", "identity", "mix"]
        choices += ["effect", "effect"] * self.host_ops
        choices += ["if", "while", "call", "if_region", "while_region"] * (depth > 0)
        choices += ["case", "case_region"] * (depth > 0 and self.random.random() < 0.5)
        choices += ["scatter", "named", "either"] * (self.hazards and self.random.random() < 0.3)
        choice, results = pick(choices), []
        given = [pick(numbers), pick(numbers), pick(handles), pick(handles)]
        types = [INT, INT, HANDLE, HANDLE]
        if choice == "read":
            results = self.op(tf.READ, given[2:3], [INT])
        elif choice == "write":
            self.op(tf.ASSIGN, [given[2], *self.pure("test.Mix", [given[0], numbers[-1]])])
        elif choice == "mix":
            results = self.pure("test.Mix", given[:2])
        elif choice == "effect":
            self.effect(numbers)
        elif choice == "identity":
            results = self.op(tf.IDENTITY_N, given, types)
        elif choice == "scatter":
            self.op("test.Bump", given[2:3])
        elif choice == "named":
            results = [self.handle(pick(NAMES))]
        elif choice == "either":
            results = self.op("test.Either", [given[0], *given[2:]], [HANDLE])
        elif choice == "call":
            callee = f"{{f = {self.function('body', depth - 1)}, {CONFIG}}}"
            results = self.op("tf.StatefulPartitionedCall", given, types, callee)
        elif choice == "if":
            yes, no = (self.function("body", depth - 1) for _ in range(2))
            branches = f"{{then_branch = {yes}, else_branch = {no}, {STATEFUL}}}"
            test = self.pure("test.Choose", [pick(numbers)])
            results = self.op("tf.If", [*test, *given], types, branches)
        elif choice == "case":
            names = ", ".join(self.function("body", depth - 1) for _ in range(2))
            index = self.pure("test.Choose", [pick(numbers)])
            rest = f"{{branches = [{names}], {STATEFUL}}}"
            results = self.op("tf.Case", [*index, *given], types, rest)
        elif choice == "while":
            parts = f"cond = {self.function('cond', -1)}, body = {self.function('body', depth - 1)}"
            results = self.op("tf.While", given, types, f"{{{parts}, {STATEFUL}}}")
        elif choice in ("if_region", "case_region"):
            yes, no = (
                self.block(tf.YIELD, numbers, handles, depth - 1, lambda n: [n[-1], given[2]])
                for _ in range(2)
            )
            kind, type = (tf.IF_REGION, BOOL) if choice == "if_region" else (tf.CASE_REGION, INT)
            test = self.pure("test.Choose", given[:1], type)
            results = self.op(kind, test, [INT, HANDLE], f"({{{yes}}}, {{{no}}}) {{{STATEFUL}}}")
        else:
            condition = self.loop_region("cond", numbers, handles, -1)
            body = self.loop_region("body", numbers, handles, depth - 1)
            rest = f"({condition}, {body}) {{{STATEFUL}}}"
            results = self.op(tf.WHILE_REGION, given, types, rest)
        for each in results:
            (numbers if self.types[each] == INT else handles).append(each)

    def effect(self, numbers):
        self.op("test.Log", [self.random.choice(numbers)], [], f"{{{self.place(0.6)}}}")

    def place(self, probability, comma=""):
        """An attribute that sends the op to the host, or nothing."""
        is_tagged = self.host_ops and self.random.random() < probability
        return f'{comma}_xla_outside_compilation = "{self.random.randrange(2)}"' * is_tagged

    def pure(self, kind, operands, type=INT):
        return self.op(kind, operands, [type], f"{{is_stateless = true{self.place(0.25, ', ')}}}")

    def cluster(self, numbers, handles):
        body = self.block(device.RETURN, numbers, handles, 3, lambda n: n[-1:])
        return self.op(device.CLUSTER, [], [INT], f"({{{body}}}) {ONE_CORE}")

    def replicate(self, numbers, handles):
        """Two replicas, with a number and variables of their own."""
        args = [self.fresh(each) for each in (INT, HANDLE, HANDLE)]
        own = [self.handle(name) for name in "defg"]
        given = [numbers[0], *self.pure("test.Next", numbers[-1:]), *own]

        def finish(inner):
            return self.cluster(inner, args[1:])

        body = self.block(device.RETURN, [*numbers, args[0]], [], -1, finish)
        rest = f"({{\n^bb0({self.declare(args)}):\n{body}\n}}) {TWO_REPLICAS}"
        return self.op(device.REPLICATE, given, [INT, INT], rest)

    def module(self):
        start = self.fresh(INT)
        handles = [self.handle(name) for name in NAMES + NAMES[0]]
        numbers = [start]
        for _ in range(2):
            is_replicated = self.host_ops and self.random.random() < 0.4
            numbers += (self.replicate if is_replicated else self.cluster)(numbers, handles)
            callee = f"{{f = {self.function('body', 1)}, {CONFIG}}}"
            given = [start, numbers[-1], *handles[:2]]
            self.op("tf.StatefulPartitionedCall", given, [INT, INT, HANDLE, HANDLE], callee)
        self.op("func.return", numbers)
        head = f"func.func @main({start}: {INT}) -> ({self.type_list(numbers)}) {{"
        return "\n".join([MODULE, head, *self.lines, "}", *self.functions.values(), "}"])
