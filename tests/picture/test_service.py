"""The page at `/`, and the operation behind it."""

import pytest

from tests.picture.graphs import example
from tests.service.conftest import running
from tests.service.support import refusal


@pytest.fixture(scope="module")
def client():
    with running() as client:
        yield client


def test_the_page_has_a_strict_policy(client):
    rules = client.get("/").headers["content-security-policy"].split("; ")
    assert {"default-src 'none'", "connect-src 'self'", "frame-ancestors 'none'"} <= set(rules)
    assert not any("'unsafe-" in rule for rule in rules)


def test_only_the_picture_answers_for_a_refused_graph(client):
    refusal(client.post("/v1/partition?format=html", json=example("cycle")), 422)
    page = client.post("/v1/picture", json=example("cycle"))
    assert (page.status_code, page.headers["content-type"]) == (200, "text/html; charset=utf-8")
    assert "cluster-cycle" in page.text


def test_the_picture_takes_only_its_own_formats(client):
    response = client.post("/v1/picture?format=mlir", json=example("step"))
    assert refusal(response, 400)["code"] == "bad-option"
