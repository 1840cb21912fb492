"""Small GraphDefs for tests, typed as text protos."""

from pathlib import Path

from google.protobuf import text_format

from partitioner.dialects.protos import message_class
from partitioner.driver import partition
from partitioner.options import Options
from tests.support import as_bytes, run

MODELS = Path(__file__).parents[1] / "models"
FLOAT = "type: DT_FLOAT"


def node(name, op, *inputs, **attrs):
    listed = "".join(f' input: "{each}"' for each in inputs)
    values = "".join(f' attr {{ key: "{k}" value {{ {v} }} }}' for k, v in attrs.items())
    return f'node {{ name: "{name}" op: "{op}"{listed}{values} }}\n'


def placeholder(name, *inputs, **attrs):
    return node(name, "Placeholder", *inputs, **{"dtype": FLOAT, **attrs})


def library(signature, *parts):
    """A library of one function. `parts` are its nodes and its other fields."""
    body = "".join(parts).replace("node {", "node_def {")
    return f"library {{ function {{ signature {{ {signature} }} {body} }} }}\n"


def message(text, name="GraphDef"):
    return text_format.Parse(text, message_class(f"tensorflow.{name}")())


def binary(text, name="GraphDef"):
    return message(text, name).SerializeToString()


def imported(source, **options):
    """The verified module, as the options have it read."""
    graph = partition(as_bytes(source), Options(pipeline="none", **options)).body
    return run(graph, "none")[0]


def as_mlir(source, content_type="", **options):
    options = Options(**{"pipeline": "none", "format": "mlir", **options})
    return partition(as_bytes(source), options, content_type).body.decode()
