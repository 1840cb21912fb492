"""Encodings, forms, and the limits on bodies."""

import gzip
import json
import random
import socket

import pytest

from partitioner import MalformedInputError, Options, UsageError, partition
from service.compression import decode, encode, slices
from service.forms import encode_form, split_body
from service.operations import Input
from service.operations.partition import OPERATION
from tests.service.support import EXAMPLE, MODEL, PATH, post_head, refusal, wait_until

BODY = gzip.decompress(MODEL.read_bytes())
ENCODINGS = pytest.mark.parametrize("encoding", ["gzip", "zstd"])
CACHING = pytest.mark.parametrize("caching", [{}, {"cache-control": "no-store"}])


@ENCODINGS
@CACHING
def test_compression_in_both_directions(client, encoding, caching):
    headers = {"content-encoding": encoding, "accept-encoding": encoding, **caching}
    with client.stream("POST", PATH, content=encode(BODY, encoding), headers=headers) as response:
        assert response.headers["content-encoding"] == encoding
        assert b"".join(decode(response.iter_raw(), encoding)) == partition(BODY).body


@pytest.mark.parametrize(
    ("accepted", "chosen"),
    [
        ("", None),
        ("br", None),
        ("gzip;q=0", None),
        ("gzip;q=x", None),
        ("identity, gzip;q=0.5", None),
        ("gzip, zstd", "zstd"),
        ("GZIP, zstd; q=0.1", "gzip"),
        ("*, zstd;q=0", "gzip"),
    ],
)
def test_the_encoding_is_negotiated(client, accepted, chosen):
    headers = {"accept-encoding": accepted}
    with client.stream("POST", PATH, content=BODY, headers=headers) as response:
        assert (response.status_code, response.headers.get("content-encoding")) == (200, chosen)


@ENCODINGS
def test_frames_decode_however_they_are_cut(encoding):
    rng = random.Random(1)
    for _ in range(10):
        parts = [
            rng.randbytes(rng.choice([0, 300])) + bytes(rng.choice([0, 1 << 18])) for _ in "abc"
        ]
        packed = b"".join(encode(part, encoding) for part in parts)
        chunks = slices(packed, rng.choice([1, 7, 1 << 20]))
        assert b"".join(decode(chunks, encoding)) == b"".join(parts)
    with pytest.raises(MalformedInputError, match="frames"):
        list(decode([encode(b"", encoding) * 20_000], encoding))


@ENCODINGS
@CACHING
def test_damaged_compression(client, encoding, caching):
    whole, headers = encode(BODY, encoding), {"content-encoding": encoding, **caching}
    for body in (b"", BODY, whole[:-1], whole + b"junk", whole[:-2] + b"!!"):
        response = client.post(PATH, content=body, headers=headers)
        assert refusal(response, 400)["code"] == "malformed-encoding"


def test_the_size_limit_holds_after_decompression(start_service):
    client = start_service(max_body_bytes=len(BODY))
    for encoding in ("gzip", "zstd"):
        for caching in ("", "no-store"):
            headers = {"content-encoding": encoding, "cache-control": caching}
            assert client.post(PATH, content=encode(BODY, encoding), headers=headers).is_success
            response = client.post(PATH, content=encode(BODY + b" ", encoding), headers=headers)
            assert refusal(response, 413)["code"] == "body-too-large"
    assert (
        refusal(client.post(PATH, content=gzip.compress(BODY + b" ")), 413)["code"] == "too-large"
    )


def test_the_limit_on_ops_reaches_the_readers(start_service):
    assert (
        refusal(start_service(max_ops=20).post(PATH, content=BODY), 413)["code"] == "too-many-ops"
    )


def test_buffered_bodies_are_bounded_together(start_service):
    client = start_service(max_buffered_bytes=len(BODY))
    buffers = client.app.state.buffers
    with post_head(client, 1000) as connection:
        connection.sendall(b" " * 999)
        wait_until(lambda: buffers.used)
        for content in (BODY, iter([BODY])):
            assert refusal(client.post(PATH, content=content), 503)["code"] == "buffers-full"
    wait_until(lambda: not buffers.used)
    assert client.post(PATH, content=BODY).status_code == 200


def test_a_stalled_upload_or_download_gives_its_room_back(start_service, graph, nodes):
    client = start_service(stall_seconds=1)
    with post_head(client, 1000) as connection:
        connection.sendall(b" ")
        assert connection.recv(100).startswith(b"HTTP/1.1 408")
    nodes[2]["attrs"]["note"] = "x" * (20 << 20)
    body = json.dumps(graph).encode()
    with post_head(client, len(body)) as connection:
        connection.sendall(body)
        assert connection.recv(100).startswith(b"HTTP/1.1 200")
        wait_until(lambda: not client.app.state.buffers.used)


def test_a_form_carries_the_graph_and_options(client):
    response = client.post(PATH, files={"graph": MODEL.read_bytes()}, data={"format": "mlir"})
    assert response.content == partition(BODY, Options(format="mlir")).body


def test_bad_forms(client):
    graph = ("graph", EXAMPLE.read_bytes())
    for parts in (
        [("other", b"")],
        [graph, graph],
        [graph, ("check", b"")],
        [graph, ("tags", b"a")],
    ):
        assert refusal(client.post(f"{PATH}?tags=b", files=parts), 400)["code"] == "bad-form"
    for kind in ("multipart/form-data", "multipart/form-data; boundary=x"):
        for body in (b"", b"--x\r\n\xff\r\n\r\n", b"--x\r\n"):
            response = client.post(PATH, content=body, headers={"content-type": kind})
            assert refusal(response, 400)["code"] == "bad-form"


def test_an_operation_can_have_two_inputs():
    operation = OPERATION._replace(inputs=("before", "after"))
    form = encode_form({"after": b"\r\n--\r\n", "before": b"", "tags": b"tpu"})
    expected = [Input(b""), Input(b"\r\n--\r\n")], {"tags": "tpu"}
    assert split_body(operation, {}, form) == expected
    with pytest.raises(UsageError, match="after"):
        split_body(operation, {}, Input(BODY))


def test_headers_are_bounded(client):
    start = b"GET /healthz HTTP/1.1\r\nX-Long: "
    with socket.create_connection((client.base_url.host, client.base_url.port), 60) as connection:
        connection.sendall(start.ljust((1 << 20) + 1, b"x"))
        assert connection.recv(100).startswith(b"HTTP/1.1 400")


@CACHING
def test_a_parameter_in_the_url_and_the_form_is_refused_even_at_its_default(client, caching):
    request = {"files": {"graph": BODY}, "data": {"format": "mlir"}, "headers": caching}
    assert client.post(PATH, **request).status_code == 200
    assert "both" in refusal(client.post(f"{PATH}?format=json", **request), 400)["message"]


def test_only_an_unknown_encoding_is_told_the_known_ones(client):
    response = client.post(PATH, content=BODY, headers={"content-encoding": "br"})
    assert (response.status_code, response.headers["accept-encoding"]) == (415, "zstd, gzip")
    response = client.post(PATH, content=BODY, headers={"content-type": "image/png"})
    assert (response.status_code, response.headers.get("accept-encoding")) == (415, None)


def test_an_offer_to_upgrade_is_ignored_and_the_body_kept(client):
    headers = {"connection": "Upgrade, HTTP2-Settings", "upgrade": "h2c", "http2-settings": "AA"}
    for content in (BODY, iter([BODY[:99], BODY[99:]])):
        assert client.post(PATH, content=content, headers=headers).content == partition(BODY).body
    body = EXAMPLE.read_bytes()
    head = f"POST {PATH} HTTP/1.1\r\nHost: x\r\nContent-Length: {len(body)}\r\nUpgrade: h2c\r\n"
    requests = [
        f"{head}Connection: Upgrade{end}\r\n\r\n".encode() + body for end in ("", ", close")
    ]
    with socket.create_connection((client.base_url.host, client.base_url.port), 60) as connection:
        connection.sendall(b"".join(requests))
        with connection.makefile("rb") as answers:
            assert answers.read().count(partition(body).body) == 2


def test_the_limit_on_answers(start_service):
    client = start_service(max_answer_bytes=len(partition(BODY).body) - 1)
    assert "MAX_ANSWER_BYTES" in refusal(client.post(PATH, content=BODY), 413)["fix"]
    assert client.post(PATH, content=EXAMPLE.read_bytes()).status_code == 200
