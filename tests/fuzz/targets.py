"""For each parser: good inputs, and mutations that know enough of its format to get past it."""

import contextlib
import gzip
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from google.protobuf import json_format, text_format

from partitioner.dialects.protos import parse_message
from partitioner.driver import partition
from partitioner.options import Options
from partitioner.passes.pipelines import PIPELINES
from partitioner.passes.registry import all_passes, options_of
from tests.formats.graphdef.test_spellings import MESSAGES
from tests.formats.test_containers import PACKINGS
from tests.formats.test_fuzz import ODD_TEXT, TOKEN, mutated_json, mutated_text

TESTS = Path(__file__).parents[1]
MODELS = TESTS / "models"
ALIKE = [
    re.compile(pattern)
    for pattern in (
        r"%[\w#]+",
        r'"tf\.[A-Z_]\w+"',
        r"(?<=tensor<)[\dx?*]*x",
        r'(?<== )"[^"\n]*"',
        r"-?\b\d+\b",
        r"@\w+",
        r"\b\w+(?= = )",
    )
]
NUMBERS = ["0", "1", "2", "3", "-1", "64", "2147483647"]


class Request(NamedTuple):
    data: bytes
    pipeline: str = "partition"


class Target(NamedTuple):
    samples: Callable[[], list[Request]]
    mutate: Callable[..., Request]


def mlir_samples():
    models = [path for path in MODELS.rglob("*.mlir.gz") if path.stat().st_size < 4000]
    texts = [gzip.decompress(path.read_bytes()) for path in sorted(models)]
    texts.append((TESTS / "formats/custom_syntax.mlir").read_bytes())
    for path in sorted((TESTS / "passes/cases").rglob("*.mlir")):
        texts.append(re.sub(rb"(?m)^\s*//.*\n", b"", path.read_bytes().split(b"// ----- ")[0]))
    return [Request(text) for text in texts]


def json_samples():
    answers = [partition(each.data, Options(pipeline="none")).body for each in mlir_samples()]
    texts = [json.dumps(json.loads(answer)["graph"]).encode() for answer in answers]
    return [Request(text) for text in [*texts, (TESTS.parent / "examples/step.json").read_bytes()]]


def graphdefs():
    files = [gzip.decompress(path.read_bytes()) for path in sorted(MODELS.glob("*.pb.gz"))]
    files.append((MODELS / "export_step.pb").read_bytes())
    return [*MESSAGES.values(), *(parse_message("tensorflow.GraphDef", each) for each in files)]


def graphdef_json_samples():
    return [
        Request(json_format.MessageToJson(each, indent=None, sort_keys=True).encode())
        for each in graphdefs()
    ]


def protobuf_samples():
    binary = [each.SerializeToString(deterministic=True) for each in graphdefs()]
    text = [text_format.MessageToBytes(each) for each in MESSAGES.values()]
    saved_model = (MODELS / "saved_model/saved_model.pb").read_bytes()
    return [Request(data) for data in [*binary, *binary, *text, saved_model]]


def flipped(data, rng):
    at = rng.randrange(len(data))
    return data[:at] + rng.randbytes(rng.choice([0, 1, 1, 1, 2])) + data[at + 1 :]


def mutate_mlir(request, rng):
    text, choice = request.data.decode(errors="replace"), rng.random()
    if choice < 0.05:
        return Request(flipped(request.data, rng))
    if choice < 0.2:
        lines = text.split("\n")
        line = lines.pop(rng.randrange(len(lines)))
        for _ in range(rng.choice([0, 1, 2])):
            lines.insert(rng.randrange(len(lines) + 1), line)
        return Request("\n".join(lines).encode())
    found = list(rng.choice(ALIKE).finditer(text))
    if choice < 0.45 or not found:
        return Request(mutated_text(text, rng).encode())
    old, new = rng.choice(found), rng.choice(found)[0]
    if old[0].isdigit():
        new = rng.choice(NUMBERS)
    elif rng.random() < 0.2:  # Everywhere, so that the types still agree.
        return Request(text.replace(old[0], new).encode())
    return Request((text[: old.start()] + new + text[old.end() :]).encode())


def mutate_json(request, rng):
    mutate = mutated_text if rng.random() < 0.1 else mutated_json
    if rng.random() < 0.95:
        # A reader may have answered in spite of damage to a part that it skips.
        with contextlib.suppress(ValueError):
            return Request(mutate(request.data.decode(), rng).encode())
    return Request(flipped(request.data, rng))


def fields_of(message):
    """Every field that is set, at any depth, as (message, descriptor, value)."""
    messages = [message]
    for holder in messages:
        for field, value in holder.ListFields():
            yield holder, field, value
            if field.message_type is None:
                continue
            if field.message_type.GetOptions().map_entry:
                items = [value[key] for key in sorted(value)]
                messages += [each for each in items if hasattr(each, "ListFields")]
            else:
                messages += value if field.is_repeated else [value]


def change_field(message, rng):
    fields = list(fields_of(message))
    holder, field, value = rng.choice(fields)
    other = rng.choice([each for _, kind, each in fields if kind is field])
    if rng.random() < 0.15:
        holder.ClearField(field.name)
    elif field.message_type is not None and field.message_type.GetOptions().map_entry:
        key, source = rng.choice(sorted(value)), other[rng.choice(sorted(other))]
        if hasattr(source, "ListFields") and rng.random() < 0.7:
            value[rng.choice([key, *sorted(other)])].ParseFromString(source.SerializeToString())
        else:
            del value[key]
    elif field.is_repeated:
        added = rng.choice(other)
        if rng.random() < 0.6:
            value.append(added)
        if rng.random() < 0.6:
            del value[rng.randrange(len(value))]
    elif field.message_type is not None:
        value.ParseFromString(other.SerializeToString())
    elif isinstance(value, str):
        setattr(holder, field.name, rng.choice([other, other, other, rng.choice(ODD_TEXT)]))
    elif isinstance(value, bytes):
        setattr(holder, field.name, rng.choice([other, flipped(value or b" ", rng)]))
    else:
        setattr(holder, field.name, type(value)(rng.choice([other, 0, 1, 2, 3, 20, 2**31 - 1])))


def mutate_protobuf(request, rng):
    message = parse_message("tensorflow.GraphDef", request.data)
    if message is None or not message.node:
        message = parse_message("tensorflow.SavedModel", request.data)
    if message is None and request.data.isascii():
        return Request(mutated_text(request.data.decode(), rng).encode())
    if message is None or not message.ListFields() or rng.random() < 0.15:
        return Request(flipped(request.data, rng))
    change_field(message, rng)
    if rng.random() < 0.05:
        return Request(text_format.MessageToString(message).encode())
    return Request(message.SerializeToString(deterministic=True))


def container_samples():
    data = MESSAGES["saved model"].SerializeToString(deterministic=True)
    return [Request(pack(data)) for pack in PACKINGS.values()]


def mutate_container(request, rng):
    """Headers are at the ends, and most changes elsewhere only break a checksum."""
    data = request.data
    at = rng.choice([rng.randrange(200), -1 - rng.randrange(200), rng.randrange(len(data))])
    at %= len(data)
    return Request(data[:at] + rng.choice([rng.randbytes(1), b"\xff", b"\0"]) + data[at + 1 :])


def pipeline_samples():
    texts = [*PIPELINES, *(",".join(steps) for steps in PIPELINES.values() if steps)]
    graphs = mlir_samples()
    return [each._replace(pipeline=texts[at % len(texts)]) for at, each in enumerate(graphs)]


def random_step(rng):
    name, kind = rng.choice(list(all_passes().items()))
    values = {bool: ["true", "false"], int: NUMBERS}
    words = ["", "tf.Const", "tf.Const,tf.NoOp", "{a,b}", "/device:CPU:0", "v3-8", *ODD_TEXT]
    settings = [
        f"{option}={rng.choice(values.get(type(default), words))}"
        for option, default in options_of(kind).items()
        if rng.random() < 0.5
    ]
    return name + ("{" + " ".join(settings) + "}" if settings else "")


def mutate_pipeline(request, rng):
    steps, choice = re.split(r",(?![^{]*\})", request.pipeline), rng.random()
    at = rng.randrange(len(steps))
    if choice < 0.5:
        tokens = TOKEN.findall(request.pipeline) or [""]
        odd = rng.choice([*ODD_TEXT, *"{},=( ", "func.func(", "builtin.module(", *tokens])
        at = rng.randrange(len(tokens))
        tokens[at : at + rng.choice([0, 1])] = [odd * rng.choice([1, 1, 1, 2, 300])]
        return request._replace(pipeline="".join(tokens)[:65000])
    if choice < 0.65:
        steps = [random_step(rng)]
    else:
        steps[at : at + rng.choice([0, 1])] = [random_step(rng)] * rng.choice([0, 1, 1])
    return request._replace(pipeline=",".join(steps))


TARGETS = {
    "json": Target(json_samples, mutate_json),
    "mlir": Target(mlir_samples, mutate_mlir),
    "graphdef-json": Target(graphdef_json_samples, mutate_json),
    "protobuf": Target(protobuf_samples, mutate_protobuf),
    "container": Target(container_samples, mutate_container),
    "pipeline": Target(pipeline_samples, mutate_pipeline),
}
