"""The schema, the stored graph and the manual's examples: what users may rely on."""

import json
import re
from pathlib import Path

import jsonschema
import pytest

from partitioner.formats.json_graph.attributes import decode_attrs, encode_attribute
from partitioner.formats.json_graph.json_schema import PUBLISHED, graph_schema
from partitioner.formats.mlir.attribute_parser import parse_attribute
from partitioner.formats.mlir.attribute_text import attribute_text
from partitioner.formats.mlir.writer import write_mlir
from tests.support import answer, load, named

HERE = Path(__file__).parent
STORED = (HERE / "stored/version_1.json").read_text(encoding="utf-8")
JSON_PAGE = (HERE.parents[1] / "docs/json-format.md").read_text(encoding="utf-8")
MLIR_PAGE = (HERE.parents[1] / "docs/mlir-format.md").read_text(encoding="utf-8")
VALIDATOR = jsonschema.Draft202012Validator(json.loads(PUBLISHED.read_text()))


def example(page):
    return re.search(r"```\w+\n(.*?)```", page, re.DOTALL)[1]


def test_published_schema_is_current():
    VALIDATOR.check_schema(VALIDATOR.schema)
    fix = "run: python -m partitioner.formats.json_graph.json_schema"
    assert VALIDATOR.schema == graph_schema(), fix


def test_input_and_output_fit_the_schema():
    for source in (STORED, example(JSON_PAGE)):
        VALIDATOR.validate(json.loads(source))
    for source in (STORED, (HERE / "custom_syntax.mlir").read_text()):
        VALIDATOR.validate(answer(source, "none")["graph"])
    VALIDATOR.validate(answer(example(JSON_PAGE))["graph"])


@pytest.mark.parametrize(
    "node", [{}, {"op": "tf.X", "input": []}, {"op": "tf.X", "attrs": {"a": {"b": 1}}}]
)
def test_schema_refuses_a_wrong_node(node):
    assert not VALIDATOR.is_valid({"version": 1, "functions": [{"name": "f", "body": [node]}]})


def test_stored_version_1_opens_whole():
    """version_1.json never changes: every release must read it as this module."""
    expected = (HERE / "stored/version_1.mlir").read_text()
    assert write_mlir(load(STORED)) == expected
    assert write_mlir(load(answer(STORED, "none"))) == expected


def test_json_example_forms_a_cluster():
    assert '"tf_device.cluster"' in json.dumps(answer(example(JSON_PAGE))["graph"])


def test_mlir_example_names_its_node():
    assert named(load(example(MLIR_PAGE)), "layer/relu").kind == "tf.Relu"


def test_table_of_attributes_holds_both_ways():
    rows = re.findall(r"^\| `(.*)` \| `(.*)` \|$", JSON_PAGE, re.MULTILINE)
    assert len(rows) > 15
    for as_json, as_mlir in rows:
        assert attribute_text(decode_attrs(b'{"a": %s}' % as_json.encode())["a"]) == as_mlir
        assert json.dumps(encode_attribute(parse_attribute(as_mlir))) == as_json
