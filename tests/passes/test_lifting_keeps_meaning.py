"""Random clusters with nested control flow and aliased handles compute the same after lifting."""

import itertools
import random

import pytest

from partitioner.dialects import calls, device, tf
from partitioner.ir import SymbolTable
from tests.support import load, run

INT, BOOL = "tensor<i32>", "tensor<i1>"
HANDLE = "tensor<!tf_type.resource<tensor<i32>>>"
NAMES = "abc"


class Writer:
    """Writes a random module. Without `hazards`, all of its variable access can be lifted."""

    def __init__(self, seed, hazards):
        self.random = random.Random(seed)
        self.hazards = hazards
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
            return self.op("test.Continue", [args[0], *seen], [BOOL])
        return [*self.op("test.Next", args[:1], [INT]), numbers[-1], *args[2:]]

    def loop_region(self, role, numbers, handles, depth):
        args = [self.fresh(each) for each in (INT, INT, HANDLE, HANDLE)]

        def finish(inner):
            passes_on = role == "cond" and self.random.random() < 0.5
            return self.loop_results(role, args, inner) + (args if passes_on else [])

        body = self.block(tf.YIELD, numbers + args[:2], handles + args[2:], depth, finish)
        return f"{{\n^bb0({self.declare(args)}):\n{body}\n}}"

    def statement(self, numbers, handles, depth):
        pick = self.random.choice
        choices = ["read", "read", "write", "write", "identity"]
        choices += ["if", "while", "call", "if_region", "while_region"] * (depth > 0)
        choices += ["scatter", "named", "either"] * (self.hazards and self.random.random() < 0.3)
        choice, results = pick(choices), []
        given = [pick(numbers), pick(numbers), pick(handles), pick(handles)]
        types = [INT, INT, HANDLE, HANDLE]
        if choice == "read":
            results = self.op(tf.READ, given[2:3], [INT])
        elif choice == "write":
            self.op(tf.ASSIGN, [given[2], *self.op("test.Mix", [given[0], numbers[-1]], [INT])])
        elif choice == "identity":
            results = self.op(tf.IDENTITY_N, given, types)
        elif choice == "scatter":
            self.op("test.Bump", given[2:3])
        elif choice == "named":
            results = [self.handle(pick(NAMES))]
        elif choice == "either":
            results = self.op("test.Either", [given[0], *given[2:]], [HANDLE])
        elif choice == "call":
            callee = f"{{f = {self.function('body', depth - 1)}}}"
            results = self.op("tf.StatefulPartitionedCall", given, types, callee)
        elif choice == "if":
            yes, no = (self.function("body", depth - 1) for _ in range(2))
            branches = f"{{then_branch = {yes}, else_branch = {no}}}"
            results = self.op("tf.If", [pick(numbers), *given], types, branches)
        elif choice == "while":
            parts = f"cond = {self.function('cond', -1)}, body = {self.function('body', depth - 1)}"
            results = self.op("tf.While", given, types, f"{{{parts}}}")
        elif choice == "if_region":
            yes, no = (
                self.block(tf.YIELD, numbers, handles, depth - 1, lambda n: [n[-1], given[2]])
                for _ in range(2)
            )
            results = self.op(tf.IF_REGION, given[:1], [INT, HANDLE], f"({{{yes}}}, {{{no}}})")
        else:
            condition = self.loop_region("cond", numbers, handles, -1)
            body = self.loop_region("body", numbers, handles, depth - 1)
            results = self.op(tf.WHILE_REGION, given, types, f"({condition}, {body})")
        for each in results:
            (numbers if self.types[each] == INT else handles).append(each)

    def module(self):
        start = self.fresh(INT)
        handles = [self.handle(name) for name in NAMES + NAMES[0]]
        numbers = [start]
        for _ in range(2):
            body = self.block(device.RETURN, numbers, handles, 3, lambda n: n[-1:])
            numbers += self.op(device.CLUSTER, [], [INT], f"({{{body}}})")
            callee = f"{{f = {self.function('body', 1)}}}"
            given = [start, numbers[-1], *handles[:2]]
            self.op("tf.StatefulPartitionedCall", given, [INT, INT, HANDLE, HANDLE], callee)
        self.op("func.return", numbers)
        head = f"func.func @main({start}: {INT}) -> ({self.type_list(numbers)}) {{"
        return "\n".join([head, *self.lines, "}", *self.functions.values()])


def evaluate(module, start):
    """The results of `main` and the variables' last values."""
    functions, state = SymbolTable(module), dict(zip(NAMES, (11, 22, 33), strict=True))
    simple = {
        tf.IDENTITY_N: lambda *values: values,
        tf.READ: lambda handle: [state[handle]],
        tf.ASSIGN: lambda handle, value: state.update({handle: value + 0}),
        "test.Bump": lambda handle: state.update({handle: state[handle] + 1}),
        "test.Mix": lambda left, right: [(left * 31 + right * 7 + 5) % 1009],
        "test.Next": lambda counter: [counter + 1],
        "test.Continue": lambda counter, seen: [counter % 3 > 0 and seen % 5 > 0],
        "test.Either": lambda number, *handles: [handles[number % 2]],
    }

    def run_block(block, args, values):
        values.update(zip(block.args, args, strict=True))
        for op in block.ops[:-1]:
            results = run_op(op, [values[each] for each in op.operands], values)
            values.update(zip(op.results, results or (), strict=True))
        return [values[each] for each in block.terminator.operands]

    def run_op(op, given, values):
        if op.kind in simple:
            return simple[op.kind](*given)
        if op.kind == tf.VAR_HANDLE:
            return [op.attrs.string("shared_name")]
        blocks = op.regions or [functions[name].body for name in calls.callees_of(op)]
        if op.kind in ("tf.If", tf.IF_REGION):
            return run_block(blocks[given[0] % 2], given[1:], values)
        if op.kind in ("tf.While", tf.WHILE_REGION):
            while True:
                verdict, *passed = run_block(blocks[0], given, values)
                if not verdict:
                    return passed or given
                given = run_block(blocks[1], passed or given, values)
        return run_block(blocks[0], given, values)

    return run_block(functions["main"].body, [start], {}), state


@pytest.mark.parametrize("hazards", [False, True])
@pytest.mark.parametrize("seed", range(60))
def test_lifting_keeps_results_and_variables(seed, hazards):
    source = Writer(seed, hazards).module()
    module, context = run(source, "tf-resource-op-lifting")
    original = load(source)
    for start in range(4):
        assert evaluate(module, start) == evaluate(original, start)
    if not hazards:
        assert not context.warnings
        inside = [op for each in module.body.find(device.CLUSTER) for op in each.walk()]
        assert not any(value.type.is_resource for op in inside for value in op.operands)
