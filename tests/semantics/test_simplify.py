"""Random programs, rich in what `simplify` rewrites, give the same bits and effects after it."""

import os
import random

import numpy as np
import pytest

from partitioner.ir.tensors import decode
from tests.support import anonymous_text, load, run

SEEDS = range(int(os.environ.get("SEMANTICS_SEEDS", "60")))
F, I, B = "tensor<2x2xf32>", "tensor<2xi32>", "tensor<i1>"  # noqa: E741
FLAT, N = "tensor<4xf32>", "tensor<i32>"
CONSTANTS = {
    F: ["0.0", "-0.0", "1.0", "2.0", "0.1", "0x7F800000", "[[1.0, -0.0], [3.0, 1.0e-40]]"],
    I: ["0", "1", "2", "[0, 1]", "[1, 0]", "2147483647"],
    N: ["0", "1", "-3"],
    B: ["true", "false"],
}
KERNELS = {
    "AddV2": np.add,
    "Sub": np.subtract,
    "Mul": np.multiply,
    "RealDiv": np.divide,
    "Neg": np.negative,
    "Less": np.less,
    "LogicalAnd": np.logical_and,
    "LogicalOr": np.logical_or,
    "SelectV2": np.where,
    "Identity": lambda x: x,
    "Cast": lambda x: x,
    "Shape": lambda x: np.array(x.shape, np.int32),
    "Size": lambda x: np.int32(x.size),
    "Pack": lambda *each: np.stack(each),
    "Reshape": np.reshape,
    "Transpose": np.transpose,
    "Tile": np.tile,
}
# An op, its operands, and its result. A pair stands for a constant.
SIGNATURES = [
    *[(kind, [t, t], t) for kind in ("AddV2", "Sub", "Mul") for t in (F, I, N)],
    *[(kind, [t], t) for kind in ("Neg", "Identity", "Cast") for t in (F, I)],
    *[(kind, [B, B], B) for kind in ("LogicalAnd", "LogicalOr")],
    *[("Transpose", [F, (I, order)], F) for order in ("[0, 1]", "[1, 0]")],
    *[(kind, [F, ("tensor<f32>", n)], F) for kind in ("AddV2", "Sub") for n in ("0.0", "-0.0")],
    ("RealDiv", [F, F], F),
    ("AddV2", [N, I], I),
    ("Less", [N, N], B),
    ("SelectV2", [B, F, F], F),
    ("Shape", [F], I),
    ("Size", [F], N),
    ("Pack", [N, N], I),
    ("Reshape", [F, ("tensor<1xi32>", "-1")], FLAT),
    ("Reshape", [FLAT, (I, "2")], F),
    ("Tile", [F, (I, "1")], F),
    ("RandomUniform", [(I, "2")], F),
]


class Writer:
    def __init__(self, seed):
        self.random, self.count = random.Random(seed), 0

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def op(self, lines, kind, operands, types, result, more=""):
        name = self.name()
        lines.append(
            f'{name} = "tf.{kind}"({", ".join(operands)}) {more} : ({", ".join(types)}) -> {result}'
        )
        return name

    def constant(self, lines, type, literal):
        return self.op(lines, "Const", [], [], type, f"{{value = dense<{literal}> : {type}}}")

    def pick(self, lines, pool, wanted):
        if isinstance(wanted, tuple):
            return self.constant(lines, *wanted)
        if wanted in CONSTANTS and self.random.random() < 0.35:
            return self.constant(lines, wanted, self.random.choice(CONSTANTS[wanted]))
        return self.random.choice([name for name, type in pool if type == wanted][-3:])

    def block(self, pool, size, depth, end="tf.Yield", first=()):
        lines, pool = [], list(pool)
        for _ in range(size):
            chance = self.random.random()
            if chance < 0.12 and depth:
                pool += (self.branch if chance < 0.08 else self.loop)(lines, pool, depth - 1)
            elif chance < 0.2:
                kind, type = ("Assert", B) if chance < 0.16 else ("OutfeedEnqueue", F)
                lines.append(f'"tf.{kind}"({self.pick(lines, pool, type)}) : ({type}) -> ()')
            else:
                kind, wanted, result = self.random.choice(SIGNATURES)
                operands = [self.pick(lines, pool, each) for each in wanted]
                types = [each[0] if isinstance(each, tuple) else each for each in wanted]
                for _ in range(self.random.choice([1, 1, 2])):
                    pool.append((self.op(lines, kind, operands, types, result), result))
        values = [*first, self.pick(lines, pool, F), self.pick(lines, pool, I)]
        types = ", ".join([N] * len(first) + [F, I])
        return "\n".join([*lines, f'"{end}"({", ".join(values)}) : ({types}) -> ()'])

    def branch(self, lines, pool, depth):
        test, name = self.pick(lines, pool, B), self.name()
        regions = ", ".join(f"{{{self.block(pool, 4, depth)}}}" for _ in range(2))
        attrs = "{is_stateless = false}"
        lines.append(f'{name}:2 = "tf.IfRegion"({test}) ({regions}) {attrs} : ({B}) -> ({F}, {I})')
        return [(f"{name}#0", F), (f"{name}#1", I)]

    def loop(self, lines, pool, depth):
        zero, one, two = (self.constant(lines, N, each) for each in "012")
        start = f"{zero}, {self.pick(lines, pool, F)}, {self.pick(lines, pool, I)}"
        outer, inner = ([(self.name(), type) for type in (N, F, I)] for _ in range(2))
        test, body = (
            [f"^bb0({', '.join(f'{name}: {type}' for name, type in args)}):"]
            for args in (outer, inner)
        )
        goes_on = self.op(test, "Less", [outer[0][0], two], [N, N], B)
        test.append(f'"tf.Yield"({goes_on}) : ({B}) -> ()')
        counter = self.op(body, "AddV2", [inner[0][0], one], [N, N], N)
        body.append(self.block(pool + inner, 5, depth, first=[counter]))
        name, types = self.name(), f"({N}, {F}, {I})"
        regions = ", ".join("{" + "\n".join(each) + "}" for each in (test, body))
        attrs = "{is_stateless = false}"
        lines.append(
            f'{name}:3 = "tf.WhileRegion"({start}) ({regions}) {attrs} : {types} -> {types}'
        )
        return [(f"{name}#{index}", type) for index, type in enumerate((N, F, I))]

    def module(self):
        args = [(self.name(), type) for type in (F, I, N, B, FLAT)]
        listed = ", ".join(f"{name}: {type}" for name, type in args)
        return (
            f"func.func @main({listed}) -> ({F}, {I}) {{{self.block(args, 30, 2, 'func.return')}}}"
        )


def execute(block, args, values, log):
    values.update(zip(block.args, args, strict=True))
    for op in block.ops[:-1]:
        given, kind = [values[each] for each in op.operands], op.kind.removeprefix("tf.")
        results = []
        if kind == "IfRegion":
            results = execute(op.regions[not given[0]], [], values, log)
        elif kind == "WhileRegion":
            results = given
            while execute(op.regions[0], results, values, log)[0]:
                results = execute(op.regions[1], results, values, log)
        elif kind == "Const":
            results = [decode(op.attrs["value"])]
        elif kind == "RandomUniform":
            log.append("draw")
            results = [np.full((2, 2), len(log), np.float32)]
        elif kind == "OutfeedEnqueue":
            log.append(given[0].tobytes())
        elif kind == "Assert":
            log.extend([] if given[0] else ["failed"])
        else:
            results = [np.asarray(KERNELS[kind](*given))]
        values.update(zip(op.results, results, strict=True))
    return [values[each] for each in block.terminator.operands]


def outcome(module, flag):
    floats, log = np.array([-0.0, 1e-40, 0.3, np.inf], np.float32), []
    args = [floats.reshape(2, 2), np.int32([7, -1]), np.int32(flag), np.bool_(flag), floats[::-1]]
    with np.errstate(all="ignore"):
        results = execute(module.functions[0].body, args, {}, log)
    return [(each.dtype, each.shape, each.tobytes()) for each in results], log


@pytest.mark.parametrize("seed", SEEDS)
def test_simplify_changes_no_result_and_no_effect(seed):
    source = Writer(seed).module()
    before, (after, _) = load(source), run(source, "simplify")
    for flag in (False, True):
        assert outcome(after, flag) == outcome(before, flag)
    assert len(after.walk()) < len(before.walk())
    assert anonymous_text(after) == anonymous_text(run(source, "simplify")[0])
