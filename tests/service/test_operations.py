"""Access, probes, logs, draining and the size of the pool."""

import json
import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from benchmarks import load
from benchmarks.servers import Service
from partitioner import UsageError, partition
from service.cpus import usable_cpus
from service.serve import load_settings
from tests.service.support import EXAMPLE, PATH, refusal, wait_until


def test_tokens_from_a_file_and_the_environment(start_service, tmp_path):
    file = tmp_path / "tokens"
    file.write_bytes(b"\xef\xbb\xbfold\r\n\r\n#comment\r\n new \r\n")
    client = start_service(token_file=file, token="third\n")
    for token, status in {"old": 404, "new": 404, "third": 404, "#comment": 401}.items():
        refusal(
            client.get(f"/v1/results/{'0' * 64}", headers={"authorization": f"Bearer {token}"}),
            status,
        )


def test_a_blank_token_is_not_an_open_door(tmp_path):
    (tmp_path / "tokens").write_text("# none yet\n")
    for flags in ({"token_file": tmp_path / "tokens"}, {"token": " "}):
        with pytest.raises(UsageError, match="token"):
            load_settings(flags)


def test_metrics_count_requests_by_route(start_service, graph):
    client = start_service()
    for path in (PATH, PATH, "/secret"):
        client.post(path, json=graph)
    text = client.get("/metrics").text
    samples = {
        (sample.name.removeprefix("tpu_partitioner_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert samples["requests_total", PATH, "200"] == 2
    assert samples["cache_events_total", "hit"] == samples["workers",] == 1
    assert "secret" not in text


def test_the_docs_page_needs_only_this_server(client):
    page = client.get("/docs").text
    assert "//" not in page
    assets = re.findall(r'"(static/[^"]+)"', page)
    assert len(assets) == 2
    for path in (*assets, "static/swagger-ui/LICENSE"):
        assert client.get(f"/{path}").status_code == 200
    refusal(client.get("/static/%2e%2e/models.py"), 404)


def test_logs_are_json_with_ids_and_without_secrets(tmp_path, graph, nodes):
    nodes[2]["inputs"] = ["secret_node"]
    headers = {"authorization": "Bearer secret_token", "x-request-id": "build-7"}
    with (
        Service(tmp_path / "log", workers=1, token="secret_token") as service,
        httpx.Client(base_url=service.url, timeout=60, trust_env=False) as client,
    ):
        refusal(client.post(PATH, json=graph, headers=headers), 422)
        client.post(f"{PATH}?feeds=secret_node", json=graph, headers=headers)
        last = client.get("/secret", headers={"x-request-id": 'a "secret'})
    text = (tmp_path / "log").read_text()
    entries = [json.loads(line) for line in text.splitlines()[1:]]
    assert [(each["request_id"], each["route"], each["status"]) for each in entries] == [
        ("build-7", PATH, 422),
        ("build-7", PATH, 400),
        (last.headers["x-request-id"], "other", 404),
    ]
    assert "secret" not in text


@pytest.mark.parametrize("finishes", [True, False])
def test_sigterm_drains(tmp_path, finishes):
    settings = {"workers": 1, "drain_delay_seconds": 3, "drain_seconds": 60 if finishes else 1}
    with (
        Service(tmp_path / "log", **settings) as service,
        httpx.Client(base_url=service.url, timeout=60, trust_env=False) as client,
        ThreadPoolExecutor() as threads,
    ):
        assert client.get("/readyz").status_code == 200
        (worker,) = service.workers()
        worker.suspend()
        pending = threads.submit(client.post, PATH, content=EXAMPLE.read_bytes())
        wait_until(lambda: "workers_busy 1" in client.get("/metrics").text)
        service.process.send_signal(signal.SIGTERM)
        worker.terminate()  # As a supervisor does that signals every process.
        wait_until(lambda: client.get("/readyz").status_code == 503)
        if finishes:
            wait_until(lambda: not service.is_listening())
            worker.resume()
            assert pending.result().content == partition(EXAMPLE.read_bytes()).body
        else:
            assert refusal(pending.result(), 503)["code"] == "shutting-down"
        assert service.process.wait(60) == 0
        assert not psutil.pid_exists(worker.pid)


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/", {"cpu.max": "250000 100000"}, 3),
        ("0::/", {"cpu.max": "10000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000"}, 8),
        ("0::/", {"cpu.max": "6400000 100000"}, 32),
        ("0::/a/b", {"a/cpu.max": "200000 100000", "a/b/cpu.max": "400000 100000"}, 2),
        ("3:cpu,cpuacct:/x", {"cpu/cpu.cfs_quota_us": "400", "cpu/cpu.cfs_period_us": "100"}, 4),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, 8),
    ],
)
def test_the_pool_is_sized_by_the_quota(tmp_path, monkeypatch, groups, files, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(32), raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 32)
    tree = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (tree | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert usable_cpus(tmp_path) == expected


def test_every_answer_under_load_and_kills_is_right_or_retryable():
    report = load.run(clients=8, seconds=3, sizes=(60, 600), kill_every=1)
    assert report.failures == []
    assert report.workers_killed
    assert report.statuses[200]
