"""The formats dot and html."""

import json
import os
import subprocess
import sys
from html.parser import HTMLParser

import pytest

from partitioner import Options, partition
from tests.picture.graphs import EXAMPLES, ODD_NAMES, ROOT, chain, example
from tests.support import as_bytes, refusal


class Scripts(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.texts = [], {}
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.current = dict(attrs).get("id")

    def handle_data(self, data):
        if self.tags:
            self.texts.setdefault(self.current, data)


def written(source, format):
    return partition(as_bytes(source), Options(format=format)).body.decode()


def python(*arguments, seed="0"):
    environment = os.environ | {"PYTHONHASHSEED": seed}
    return subprocess.check_output([sys.executable, *arguments], cwd=ROOT, env=environment)


def test_dot_nests_regions_and_marks_moves():
    dot = written(example("step"), "dot")
    assert '\n      label="replicate 2 replicas"' in dot
    assert '\n        label="cluster step ' in dot
    assert r'label="update\ntf.AssignVariableOp\nsunk"' in dot


def test_names_stay_inside_the_pages_data():
    odd = Scripts(written(chain(ODD_NAMES, ODD_NAMES[0], ODD_NAMES[1]), "html"))
    assert odd.tags == Scripts(written(chain(["a"]), "html")).tags
    view = json.loads(odd.texts["data"])["view"]
    assert [row[2] for row in view["after"] if row[3] == "tf.Relu"] == ODD_NAMES


@pytest.mark.parametrize("format", ["dot", "html"])
def test_a_name_that_is_not_utf8_is_drawn(format):
    text = 'func.func @main() { "tf.NoOp"() : () -> () loc("odd\\FFname")\n return }'
    assert "odd" in partition(text.encode(), Options("none", format)).body.decode()


@pytest.mark.parametrize("format", ["dot", "html"])
def test_a_refused_graph_still_fails_a_build(format):
    assert refusal(example("cycle"), format=format).code == "cluster-cycle"


@pytest.mark.parametrize("format", ["dot", "html"])
def test_the_same_bytes_in_any_process(format):
    command = ("-m", "service", "run", "tests/models/loop_train.pb.gz", "--format", format)
    assert python(*command, seed="1") == python(*command, seed="2")


def test_other_requests_do_not_import_the_picture():
    code = (
        "import sys, partitioner, service.app, service.api.routes.home, service.operations.picture;"
        "partitioner.partition(open(sys.argv[1], 'rb').read());"
        "print([name for name in sys.modules if name.startswith('partitioner.picture')])"
    )
    assert python("-c", code, EXAMPLES / "step.json") == b"[]\n"
