"""Checks the Compose file, and runs its programs on loopback with the files that it mounts."""

import contextlib
import json
import os
import re
import shutil
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx
import psutil
import pytest
import yaml

from benchmarks.servers import HOST, Service
from service.settings import Settings
from tests.integrations.support import ROOT, STEP, TOKEN, cache_events, call, expected, needs
from tests.service.support import PATH, source_of, wait_until

FOLDER = ROOT / "integrations/compose"
SERVICES = yaml.safe_load((FOLDER / "compose.yaml").read_text())["services"]
needs_servers = needs("nginx", "valkey-server")


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def command_of(name, folder):
    """The service's command, with its mounted files and its /tmp in the folder."""
    for volume in SERVICES[name]["volumes"]:
        source, target, _ = volume.split(":")
        shutil.copy(FOLDER / source, folder / target.removeprefix("/config/"))
    command = SERVICES[name].get("entrypoint") or SERVICES[name]["command"]
    if name == "nginx" and os.geteuid() == 0:
        # The workers would become `nobody`, who cannot enter the folder.
        command = [*command, "-g", "user root;"]
    return [
        str(folder) if word == "/tmp" else word.replace("/config", str(folder)) for word in command
    ]


@contextlib.contextmanager
def started(command, port, log):
    with log.open("wb") as output:
        process = subprocess.Popen(command, cwd=log.parent, stdout=output, stderr=output)
    try:
        wait_until(lambda: process.poll() is not None or accepts(port))
        assert process.poll() is None, log.read_text()
        yield process
    finally:
        process.terminate()
        process.wait()


@pytest.fixture
def farm(tmp_path):
    with contextlib.ExitStack() as stack:
        port = free_port()
        command = [*command_of("valkey", tmp_path), "--bind", HOST, "--port", str(port)]
        valkey = stack.enter_context(started(command, port, tmp_path / "valkey.log"))
        settings = {"workers": 1, "token": TOKEN, "cache_url": f"valkey://{HOST}:{port}"}
        instances = [
            stack.enter_context(Service(tmp_path / f"{name}.log", **settings))
            for name in ("first", "second")
        ]
        port, command = free_port(), command_of("nginx", tmp_path)
        (tmp_path / "listen.conf").write_text(f"listen {HOST}:{port};")
        servers = [f"server {HOST}:{each.port};" for each in instances]
        (tmp_path / "instances.conf").write_text("".join(servers))
        log = tmp_path / "nginx.log"
        stack.enter_context(started(command, port, log))
        url, headers = f"http://{HOST}:{port}", {"Authorization": f"Bearer {TOKEN}"}
        client = httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False)
        stack.enter_context(client)
        yield SimpleNamespace(client=client, url=url, instances=instances, valkey=valkey, log=log)


def variant(number):
    """A graph that no cache has, and that is too long for nginx to keep in memory."""
    return STEP + b" " * (2**21 + number)


def post(farm, graph):
    response = farm.client.post(PATH, content=graph)
    assert (response.status_code, response.content) == (200, expected())
    return response


def is_busy(instance):
    metrics = httpx.get(f"{instance.url}/metrics", trust_env=False).text
    return "tpu_partitioner_workers_busy 1" in metrics


@needs_servers
def test_a_result_outlives_the_instance_that_computed_it(farm, environment):
    assert source_of(post(farm, STEP)) == "miss"
    other, author = sorted(farm.instances, key=lambda each: cache_events(each, "miss"))
    author.process.terminate()
    assert author.process.wait() == 0
    assert [source_of(post(farm, STEP)) for _ in range(4)] == ["hit"] * 4
    assert (cache_events(other, "hit"), cache_events(other, "miss")) == (4, 0)

    command = ["tpu-partitioner", "run", "examples/step.json", "--server", farm.url]
    settings = {"TPU_PARTITIONER_TOKEN": TOKEN}
    assert call(command, ROOT, environment | settings) == expected().decode()
    assert farm.client.post(PATH, headers={"Authorization": "Bearer no"}).status_code == 401
    assert farm.client.get("/metrics").status_code == 404

    farm.valkey.kill()
    assert source_of(post(farm, STEP)) == "miss"


@needs_servers
def test_a_request_outlives_the_instance_that_had_it(farm):
    doomed, _ = farm.instances
    (worker,) = doomed.workers()
    worker.send_signal(signal.SIGSTOP)
    with ThreadPoolExecutor() as pool:
        try:
            number, answer = 0, None
            while answer is None or answer.done():  # Until nginx picks the frozen instance.
                number += 1
                answer = pool.submit(post, farm, variant(number))
                wait_until(lambda answer=answer: answer.done() or is_busy(doomed))
                assert number < 20
        finally:
            doomed.process.kill()
            with contextlib.suppress(psutil.NoSuchProcess):
                worker.kill()
        assert source_of(answer.result()) == "miss"
    wait_until(lambda: '"tries":"502, 200"' in farm.log.read_text())
    assert PATH not in farm.log.read_text()


@needs("nginx")
def test_nginx_accepts_the_containers_addresses(tmp_path):
    version = re.search(r"/(\d+)\.(\d+)", call(["nginx", "-v"], tmp_path, None))
    if tuple(map(int, version.groups())) < (1, 28):
        pytest.skip("needs nginx 1.28, for `resolve`")
    command = command_of("nginx", tmp_path)
    (tmp_path / "listen.conf").write_text(f"listen {HOST}:{free_port()};")
    assert "test is successful" in call([*command, "-t"], tmp_path, None)


@needs("docker-compose")
def test_compose_accepts_the_file_only_with_a_token(environment):
    command = ["docker-compose", "config", "--format", "json"]
    assert "TPU_PARTITIONER_TOKEN" in call(command, FOLDER, environment, status=1)
    services = json.loads(call(command, FOLDER, environment | {"TPU_PARTITIONER_TOKEN": TOKEN}))
    published = {
        name: [port["host_ip"] for port in each["ports"]]
        for name, each in services["services"].items()
        if "ports" in each
    }
    assert published == {"nginx": [HOST]}


def test_the_memory_limit_fits_the_settings():
    instance = SERVICES["first"]
    settings = Settings(cache_url=instance["environment"]["TPU_PARTITIONER_CACHE_URL"])
    needed = instance["cpus"] * settings.max_memory_bytes + settings.server_bytes
    assert int(instance["mem_limit"].removesuffix("g")) * 2**30 > needed
