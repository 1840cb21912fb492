import asyncio
import json
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from partitioner.diagnostics import Diagnostic
from partitioner.driver import partition
from service import worker
from service.buffers import Buffers, Lease
from service.pool import Pool
from service.process import Worker
from service.protocol import Job
from service.settings import Settings
from tests.service.support import PATH, post_head, refusal, stop_worker, wait_until

BOUNDS = Settings.model_construct().bounds
JOB = Job("partition", {})


def test_a_stuck_worker_blocks_no_health_check_and_is_replaced(start_service, graph, monkeypatch):
    client = start_service()
    asked, ask = threading.Event(), Worker.ask
    monkeypatch.setattr(Worker, "ask", lambda *args: asked.set() or ask(*args))
    process = client.app.state.pool.workers[0].process
    process.send_signal(signal.SIGSTOP)
    with ThreadPoolExecutor() as threads:
        stuck = threads.submit(client.post, PATH, json=graph)
        try:
            assert asked.wait(60)
            waiting = threads.submit(client.post, PATH, json=graph)
            (flight,) = client.app.state.results._flights._flights.values()
            wait_until(lambda: flight.callers == 2)
            assert client.get("/healthz").json()["status"] == "ok"
        finally:
            process.kill()
    assert (stuck.result().status_code, stuck.result().headers["retry-after"]) == (503, "1")
    assert stuck.result().json()["diagnostics"][0]["code"] == "worker-lost"
    assert waiting.result().status_code == 200


def test_a_worker_that_dies_while_idle_costs_no_request(start_service, graph):
    client = start_service()
    process = client.app.state.pool.workers[0].process
    process.kill()
    process.wait()
    assert client.post(PATH, json=graph).status_code == 200


def test_each_of_many_requests_gets_its_own_answer(client, graph):
    bodies = [json.dumps(graph).replace('"step"', f'"step{n}"').encode() for n in range(24)]
    with ThreadPoolExecutor(8) as threads:
        answers = list(threads.map(lambda body: client.post(PATH, content=body).content, bodies))
    assert answers == [partition(body).body for body in bodies]


def test_the_answer_to_a_cancelled_job_reaches_nobody(graph):
    async def scenario():
        lease = Lease(Buffers(1, 60))
        async with Pool(1, 1, 60, BOUNDS) as pool:
            pool.workers[0].process.send_signal(signal.SIGSTOP)
            abandoned = asyncio.create_task(pool.run(JOB, [b"{"], lease))
            await asyncio.sleep(0)
            abandoned.cancel()
            answer, _ = await pool.run(JOB, [json.dumps(graph).encode()], lease)
        return answer.status, pool.workers[0].process.returncode

    assert asyncio.run(scenario()) == (200, -signal.SIGKILL)


def test_an_unexpected_exception_is_a_problem_without_its_text(monkeypatch):
    monkeypatch.setattr("partitioner.driver.partition", lambda *_: {}["secret"])
    answer, body = worker.answer(JOB, b"", BOUNDS)
    assert (answer.status, answer.media_type) == (500, "application/problem+json")
    assert "KeyError" in json.loads(body)["detail"]
    assert b"secret" not in body


def test_many_warnings_make_a_small_header():
    headers = worker.warning_headers([Diagnostic("c", "warning", "m" * 200, [], "f")] * 1000)
    assert headers["Partitioner-Warning-Count"] == "1000"
    assert len(headers["Partitioner-Warnings"]) <= 3001
    assert json.loads(headers["Partitioner-Warnings"])[0]["code"] == "c"


def test_a_hung_worker_is_out_of_time_and_is_replaced(start_service, graph):
    client = start_service(max_seconds=2)
    process = stop_worker(client)
    response = client.post(PATH, json=graph)
    assert refusal(response, 504)["code"] == "time-limit"
    assert "retry-after" not in response.headers
    assert client.post(PATH, json=graph).status_code == 200
    assert process.returncode == -signal.SIGKILL


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits memory")
@pytest.mark.parametrize("megabytes", [40, 140])
def test_a_graph_that_needs_too_much_memory_hurts_no_other(start_service, graph, nodes, megabytes):
    """The larger one fails while the worker is still receiving it."""
    client = start_service(max_memory_bytes=128 << 20)
    small = json.dumps(graph)
    nodes[2]["attrs"]["note"] = "x" * (megabytes << 20)
    assert refusal(client.post(PATH, json=graph), 413)["code"] == "memory-limit"
    assert client.post(PATH, content=small).status_code == 200


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits memory")
def test_the_smallest_worker_folds_floats_in_one_thread(start_service, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    client = start_service(max_memory_bytes=128 << 20)
    source = """func.func @main() -> tensor<f32> {
      %a = "tf.Const"() {value = dense<1.5> : tensor<f32>} : () -> tensor<f32>
      %b = "tf.Mul"(%a, %a) : (tensor<f32>, tensor<f32>) -> tensor<f32>
      return %b : tensor<f32>
    }"""
    options = {"pipeline": "simplify", "format": "mlir"}
    assert "dense<2.25>" in client.post(PATH, content=source, params=options).text
    for each in client.app.state.pool.workers:
        assert len(list(Path(f"/proc/{each.process.pid}/task").iterdir())) == 1


@pytest.mark.parametrize("settings", [{"queue_size": 0}, {"queue_seconds": 0.05}])
def test_a_full_or_slow_queue_says_to_retry(start_service, graph, settings):
    client = start_service(**settings)
    process = stop_worker(client)
    with ThreadPoolExecutor() as threads:
        first = threads.submit(client.post, f"{PATH}?format=mlir", json=graph)
        wait_until(lambda: client.app.state.pool.busy)
        second = client.post(PATH, json=graph)
        process.send_signal(signal.SIGCONT)
    assert (refusal(second, 503)["code"], second.headers["retry-after"]) == ("queue-full", "1")
    assert first.result().status_code == 200


@pytest.mark.parametrize("header", ["Cache-Control: no-store", "Accept: */*"])
def test_a_client_that_leaves_frees_its_worker(start_service, graph, header):
    client = start_service()
    process = stop_worker(client)
    with post_head(client, 2, header) as connection:
        connection.sendall(b"{}")
        wait_until(lambda: client.app.state.pool.busy)
    wait_until(lambda: process.returncode == -signal.SIGKILL)
    assert client.post(PATH, json=graph).status_code == 200
    wait_until(lambda: client.app.state.buffers.used == 0)


def test_dead_idle_workers_are_replaced_with_no_request(start_service):
    pool = start_service(workers=2).app.state.pool
    for each in pool.workers:
        each.process.kill()
    wait_until(lambda: (pool.replaced, pool.alive) == (2, 2))
