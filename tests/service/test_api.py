import dataclasses
import json
import socket

import jsonschema
import pytest

from partitioner.driver import partition
from partitioner.formats.detect import INPUT_TYPES
from partitioner.options import Options
from partitioner.passes.registry import all_passes
from tests.service.support import PATH, refusal


@pytest.mark.parametrize("type", ["application/json", "application/x-www-form-urlencoded"])
@pytest.mark.parametrize("format", ["json", "mlir"])
def test_gives_the_bytes_of_the_library(client, graph, type, format):
    body = json.dumps(graph).encode()
    response = client.post(f"{PATH}?format={format}", content=body, headers={"content-type": type})
    expected = partition(body, Options(format=format))
    assert response.content == expected.body
    assert response.headers["content-type"].startswith(expected.media_type)


def test_a_graph_larger_than_any_buffer_arrives_whole(client, graph, nodes):
    nodes[2]["attrs"]["note"] = "0123456789" * 500_000
    body = json.dumps(graph).encode()
    assert client.post(PATH, content=body).content == partition(body).body


def test_the_described_example_works_and_fits_the_schemas(client):
    spec = client.get("/openapi.json").json()
    operation = spec["paths"][PATH]["post"]
    request = operation["requestBody"]["content"]["application/json"]

    def check(value, content):
        jsonschema.validate(value, {**content["schema"], "components": spec["components"]})

    check(request["example"], request)
    answer = client.post(PATH, json=request["example"]).json()
    assert answer["report"]["clusters"][0]["replicas"] == 2
    check(answer, operation["responses"]["200"]["content"]["application/json"])
    problem = client.post(PATH, content=b"{").json()
    check(problem, operation["responses"]["400"]["content"]["application/problem+json"])
    described = [each["name"] for each in operation["parameters"]]
    assert described == [each.name for each in dataclasses.fields(Options)]


def test_every_input_type_and_file_option_is_described(client):
    content = client.get("/openapi.json").json()["paths"][PATH]["post"]["requestBody"]["content"]
    assert list(content) == [*INPUT_TYPES, "multipart/form-data"]
    assert {"op_defs", "targets"} < content["multipart/form-data"]["schema"]["properties"].keys()


def test_lists_passes_and_pipelines(client):
    catalog = client.get("/v1/passes").json()
    assert [each["name"] for each in catalog["passes"]] == list(all_passes())
    assert all(each["description"] for each in catalog["passes"])
    assert catalog["pipelines"]["none"] == []


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ("pipeline=nonesuch", "unknown-pass"),
        ("pipeline=", "bad-pipeline"),
        ("format=yaml", "bad-option"),
        ("pipelin=none", "unknown-option"),
        ("pipeline=none&pipeline=formation", "bad-option"),
    ],
)
def test_bad_parameters(client, graph, query, code):
    assert refusal(client.post(f"{PATH}?{query}", json=graph), 400)["code"] == code


@pytest.mark.parametrize("body", [b"", b'{"version": 1,', b"{\xff}"])
def test_malformed_json(client, body):
    refusal(client.post(PATH, content=body, headers={"content-type": "application/json"}), 400)


def test_a_dangling_name(client, graph, nodes):
    nodes[2]["inputs"] = ["nowhere"]
    found = refusal(client.post(PATH, json=graph), 422)
    assert (found["code"], found["nodes"]) == ("unknown-name", ["y"])
    assert found["place"]["pointer"].startswith("/functions/0/graph/2")


def test_a_duplicate_name(client, graph, nodes):
    nodes.append(nodes[2])
    found = refusal(client.post(PATH, json=graph), 422)
    assert (found["code"], found["nodes"]) == ("duplicate-name", ["y"])


def test_a_cycle_shows_its_path(client, graph, nodes):
    nodes[1]["inputs"].append("^out")
    found = refusal(client.post(PATH, json=graph), 422)
    assert (found["code"], sorted(found["nodes"])) == ("cycle", ["out", "x", "y"])
    assert all(name in found["message"] for name in found["nodes"])


def test_a_wrong_replica_count(client, graph, nodes):
    nodes[0]["attrs"]["num_replicas"] = 3
    assert refusal(client.post(PATH, json=graph), 422)["code"] == "replica-count"


@pytest.mark.parametrize("depth", [500, 100_000])
def test_deep_nesting(client, graph, nodes, depth):
    nodes[2]["attrs"]["deep"] = "HERE"
    body = json.dumps(graph).replace('"HERE"', "[" * depth + "]" * depth)
    response = client.post(PATH, content=body)
    assert response.status_code in (400, 413, 422)
    assert refusal(response, response.status_code)["code"] == "too-deep"


@pytest.mark.parametrize("name", ["content-type", "content-encoding"])
def test_a_body_of_unknown_kind(client, name):
    response = client.post(PATH, content=b"{}", headers={name: "other"})
    assert refusal(response, 415)["code"] == f"unknown-{name}"


def test_wrong_paths_and_methods(client):
    assert refusal(client.get("/nowhere"), 404)["code"] == "not-found"
    response = client.get(PATH)
    assert refusal(response, 405)["code"] == "method-not-allowed"
    assert response.headers["allow"] == "POST"


def test_a_declared_size_is_refused_before_any_of_the_body(client):
    head = f"POST {PATH} HTTP/1.1\r\nHost: x\r\nContent-Length: {256 * 2**20 + 1}\r\n\r\n"
    with socket.create_connection((client.base_url.host, client.base_url.port), 60) as connection:
        connection.sendall(head.encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_the_limit_is_exact_with_and_without_a_declared_size(start_service, graph):
    body = json.dumps(graph).encode()
    client = start_service(max_body_bytes=len(body))
    for fits, over in [(body, body + b" "), (iter([body]), iter([body, b" "]))]:
        assert client.post(PATH, content=fits).status_code == 200
        assert refusal(client.post(PATH, content=over), 413)["code"] == "body-too-large"


def test_a_token_guards_the_api_but_not_the_health_check(start_service, graph):
    client = start_service(token="sesame")
    for wrong in [b"", b"Bearer", b"Bearer sesam", b"Basic sesame", b"Bearer \xe9"]:
        response = client.post(PATH, json=graph, headers={b"authorization": wrong})
        assert refusal(response, 401)["code"] == "unauthorized"
    refusal(client.get("/v1/passes"), 401)
    assert client.post(PATH, json=graph, headers={"authorization": "Bearer sesame"}).is_success
    assert client.get("/healthz").is_success


def test_warnings_of_an_mlir_answer_stay_text_in_a_header(client, graph, nodes):
    name = "é\r\nX-Forged 1"
    nodes[2] |= {"op": "tf.Nonesuch", "from": name}
    response = client.post(f"{PATH}?format=mlir", json=graph)
    warnings = json.loads(response.headers["partitioner-warnings"])
    assert warnings == client.post(PATH, json=graph).json()["diagnostics"]
    assert warnings[0]["nodes"] == [name]
    assert response.headers["partitioner-warning-count"] == "1"


def test_a_fault_of_the_server_is_a_problem_too(start_service, monkeypatch):
    monkeypatch.setattr("service.api.routes.passes.build_catalog", lambda: {}["secret"])
    response = start_service().get("/v1/passes")
    assert refusal(response, 500)["code"] == "internal"
    assert "secret" not in response.text
