"""Small GraphDefs for tests, typed as text protos."""

from pathlib import Path

from google.protobuf import text_format

from partitioner.dialects.protos import message_class
from partitioner.driver import partition
from partitioner.formats.graphdef.attributes import read_attributes
from partitioner.formats.graphdef.definitions import Definitions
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


def exported(source, pipeline="none", **options):
    """The GraphDef that comes back."""
    options = Options(pipeline=pipeline, format="graphdef", **options)
    return message_class("tensorflow.GraphDef").FromString(
        partition(as_bytes(source), options).body
    )


def contents(graph):
    """All that a GraphDef says, but for order, omitted defaults and how tensors are spelled."""
    known = Definitions([], [])

    def nodes(listed):
        found = {}
        for each in listed:
            definition = known.of(each.op)
            attrs = {**(definition.defaults if definition else {}), **read_attributes(each.attr)}
            data = [name.removesuffix(":0") for name in each.input if name[0] != "^"]
            controls = {name for name in each.input if name[0] == "^"}
            others = each.experimental_debug_info, each.experimental_type
            found[each.name] = each.op, data, controls, each.device, attrs, others
        assert len(found) == len(listed)
        return found

    parts = {"versions": graph.versions, "gradients": list(graph.library.gradient)}
    parts |= {("node", name): each for name, each in nodes(graph.node).items()}
    for function in graph.library.function:
        rest = type(function)()
        rest.CopyFrom(function)
        rest.ClearField("node_def")
        parts["function", function.signature.name] = rest
        parts |= {(function.signature.name, k): v for k, v in nodes(function.node_def).items()}
    return parts
