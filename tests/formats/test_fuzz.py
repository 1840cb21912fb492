"""Seeded mutations of good input. FUZZ_ROUNDS sets how many; the default is a quick slice."""

import json
import os
import random
import re
from pathlib import Path

import msgspec
import pytest

from partitioner.diagnostics import PartitionError
from partitioner.formats.json_graph.writer import write_json
from partitioner.formats.mlir.writer import write_mlir
from tests.support import anonymous_text, load

HERE = Path(__file__).parent
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "400"))
TOKEN = re.compile(r'"[^"\n]*"|[%@#!^]?[\w.]+|\s+|.')
ODD_TEXT = [
    *['"', "\\", "\n", "\0", "//", ")", "}", ">", "{-#", "é", "²", "", "^", ":1", "a.", "-1", "0"],
    *["9" * 30, "9" * 5000, "1.0e999", "0x", "dense<>", "loc(", "i1", "index", "!a.f", "%0#²"],
    *["tf_executor.graph", "tf_executor.fetch", "func.return", "arith.constant", "func.call"],
]
ODD_VALUES = [None, True, -1, 2**64, 10**400, 1e308, [], {}, [[]], [None], {"mlir": "unit"}]


def mutated_text(text, rng):
    tokens = TOKEN.findall(text)
    for _ in range(rng.choice([1, 1, 2])):
        at = rng.randrange(len(tokens))
        alike = [each for each in tokens if each[:1] == tokens[at][:1]]
        new = rng.choice([tokens, alike, alike, ODD_TEXT])
        tokens[at : at + rng.choice([0, 1, 1, 1, 3])] = [rng.choice(new)]
    return "".join(tokens)


def mutated_json(text, rng):
    document = json.loads(text)
    holders = [document]
    slots = []
    for holder in holders:
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            slots.append((holder, key))
            if isinstance(holder[key], dict | list):
                holders.append(holder[key])
    holder, key = rng.choice(slots)
    old, choice = holder[key], rng.random()
    if choice < 0.15:
        del holder[key]
    elif choice < 0.5 and old and isinstance(old, str):
        holder[key] = rng.choice([mutated_text(old, rng), rng.choice(ODD_TEXT)])
    else:
        alike = [other[name] for other, name in slots if name == key]
        holder[key] = json.loads(json.dumps(rng.choice(alike if choice < 0.85 else ODD_VALUES)))
    return json.dumps(document)


def through_json(module):
    return load(msgspec.json.encode(write_json(module)))


def check(source):
    """Whether the source is taken. If so, both of our outputs must read as the same module."""
    try:
        module = load(source)
    except PartitionError as error:
        assert error.diagnostics[0].fix
        return False
    # JSON spells numbers in its own way, so both copies go through it.
    copies = [through_json(load(write_mlir(module))), through_json(module)]
    assert anonymous_text(copies[0]) == anonymous_text(copies[1])
    assert [op.kind for op in copies[0].walk()] == [op.kind for op in module.walk()]
    return True


SAMPLES = [
    ("stored/version_1.json", mutated_json),
    ("stored/version_1.json", mutated_text),
    ("stored/version_1.mlir", mutated_text),
    ("custom_syntax.mlir", mutated_text),
]


@pytest.mark.parametrize(("name", "mutate"), SAMPLES)
def test_mutated_input_is_refused_or_survives_both_formats(name, mutate):
    text = (HERE / name).read_text(encoding="utf-8")
    assert check(text)
    taken = [check(mutate(text, random.Random(seed))) for seed in range(ROUNDS)]
    assert any(taken) and not all(taken)
