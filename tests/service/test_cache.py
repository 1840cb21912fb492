import dataclasses
import hashlib
import json
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis

from benchmarks.servers import CACHE_PROGRAM, CacheServer
from partitioner import Options, __version__, partition
from service.compression import encode
from service.keys import result_key
from tests.service.support import (
    EXAMPLE,
    PATH,
    post_head,
    refusal,
    source_of,
    stop_worker,
    wait_until,
)

BODY = EXAMPLE.read_bytes()
EXPECTED = partition(BODY).body


def source(client, body=BODY):
    response = client.post(PATH, content=body)
    assert response.content == partition(body).body
    return source_of(response)


def test_a_result_is_kept_and_served_by_its_documented_key(start_service):
    client = start_service()
    client.headers["accept-encoding"] = "identity"
    head = [__version__, "partition", "", dataclasses.asdict(Options())]
    line = json.dumps(head, sort_keys=True, separators=(",", ":"))
    key = hashlib.sha256(line.encode() + b"\n" + BODY).hexdigest()
    path = f"/v1/results/{key}"
    assert refusal(client.get(path), 404)["code"] == "unknown-result"
    assert [source(client), source(client)] == ["miss", "hit"]
    packed = client.post(PATH, content=encode(BODY, "zstd"), headers={"content-encoding": "zstd"})
    assert (source_of(packed), packed.headers["content-location"]) == ("hit", path)
    found = client.get(path)
    assert (found.content, found.headers["etag"]) == (EXPECTED, f'"{key}"')
    assert client.get(path, headers={"if-none-match": f'"x", W/"{key}"'}).status_code == 304
    assert client.get(path, headers={"if-none-match": '"x"'}).status_code == 200
    refusal(client.get("/v1/results/short"), 400)


def test_everything_that_can_change_the_answer_changes_the_key(monkeypatch):
    options = dataclasses.asdict(Options())
    keys = [
        result_key("partition", options, "", [BODY]),
        result_key("other", options, "", [BODY]),
        result_key("partition", options, "text/x-mlir", [BODY]),
        result_key("partition", options, "", [BODY, b" "]),
        *(result_key("partition", options | {name: "x"}, "", [BODY]) for name in options),
    ]
    monkeypatch.setattr("service.keys.__version__", "next")
    keys.append(result_key("partition", options, "", [BODY]))
    assert len(set(keys)) == len(keys)


def test_no_store_neither_hashes_nor_compresses_nor_stores(start_service, monkeypatch):
    client = start_service()
    monkeypatch.delattr("service.cache.results.result_key")
    monkeypatch.delattr("service.cache.entries.encode_pieces")
    headers = {"cache-control": "max-age=0, No-Store", "accept-encoding": "identity"}
    response = client.post(PATH, content=BODY, headers=headers)
    assert (response.content, source_of(response)) == (EXPECTED, "bypass")
    assert "passes;dur=" in response.headers["server-timing"]
    assert not client.app.state.results.store.entries


def test_a_hit_keeps_the_warnings(client, graph, nodes):
    nodes[2]["op"] = "tf.Unheard"
    first, second = (client.post(f"{PATH}?format=mlir", json=graph) for _ in range(2))
    assert source_of(second) == "hit"
    for name in ("partitioner-warnings", "content-type"):
        assert second.headers[name] == first.headers[name]


def test_identical_requests_are_computed_once_even_if_the_first_leaves(start_service):
    client = start_service(queue_size=0)
    process, buffers = stop_worker(client), client.app.state.buffers
    flights = client.app.state.results._flights._flights
    with ThreadPoolExecutor() as threads:
        with post_head(client, len(BODY)) as first:
            first.sendall(BODY)
            wait_until(lambda: client.app.state.pool.busy)
            others = [threads.submit(source, client) for _ in range(3)]
            (flight,) = flights.values()
            wait_until(lambda: flight.callers == 4)
        wait_until(lambda: flight.callers == 3)
        process.send_signal(signal.SIGCONT)
    assert [each.result() for each in others] == ["shared"] * 3
    wait_until(lambda: not flights and not buffers.used)


def test_the_embedded_cache_is_bounded_and_checked(start_service):
    client = start_service(cache_bytes=4000)
    entries = client.app.state.results.store.entries
    for padding in range(10):
        source(client, BODY + b" " * padding)
    assert 0 < entries.currsize <= 4000
    assert [source(client), source(client)] == ["miss", "hit"]
    for name, entry in list(entries.items()):
        entries[name] = entry[:-1] + bytes([entry[-1] ^ 1])
    assert [source(client), source(client)] == ["miss", "hit"]


def test_a_cache_that_never_answers_costs_no_answer(start_service):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"valkey://127.0.0.1:{silent.getsockname()[1]}"
        client = start_service(cache_url=url, cache_timeout_seconds=0.1)
        assert [source(client), source(client)] == ["miss", "miss"]
        assert client.app.state.results.store.errors


@pytest.mark.skipif(not CACHE_PROGRAM, reason="needs valkey-server or redis-server")
def test_a_shared_cache_that_is_corrupt_full_or_down(start_service):
    with CacheServer() as cache, redis.Redis.from_url(cache.url) as store:
        one, two = (start_service(cache_url=cache.url) for _ in range(2))
        assert [source(one), source(two)] == ["miss", "hit"]
        (name,) = store.keys()
        assert store.ttl(name) > 0
        assert source(start_service(cache_url=cache.url, max_ops=1000)) == "miss"
        one.post(f"{PATH}?format=mlir", content=BODY)
        others = [store.get(each) for each in store.scan_iter() if each != name]
        for damaged in (b"", store.get(name)[:-1], *others):
            store.set(name, damaged)
            assert [source(two), source(one)] == ["miss", "hit"]
        store.config_set("maxmemory-policy", "noeviction")
        store.config_set("maxmemory", 1)
        assert [source(one, BODY + b" "), source(one)] == ["miss", "hit"]
        cache.kill()
        assert source(one) == "miss"
        cache.start()
        wait_until(lambda: source(one) == "hit")


def test_equal_forms_share_their_documented_key(start_service):
    client = start_service()
    parts = [("format", (None, b"mlir")), ("graph", ("a.json", BODY, "application/json"))]
    first = client.post(PATH, files=parts)
    parts[1] = ("graph", ("b.json", BODY, "application/json"))
    second = client.post(PATH, files=parts[::-1])
    assert first.request.headers["content-type"] != second.request.headers["content-type"]
    assert [source_of(first), source_of(second)] == ["miss", "hit"]
    head = [__version__, "partition", "multipart/form-data", dataclasses.asdict(Options())]
    summary = [
        ["format", "", hashlib.sha256(b"mlir").hexdigest()],
        ["graph", "application/json", hashlib.sha256(BODY).hexdigest()],
    ]
    lines = [json.dumps(each, sort_keys=True, separators=(",", ":")) for each in (head, summary)]
    assert hashlib.sha256("\n".join(lines).encode()).hexdigest() in first.headers["etag"]
    parts[1] = ("graph", ("a.json", BODY, "text/x-mlir"))
    refusal(client.post(PATH, files=parts), 422)
