import asyncio
import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

from partitioner.diagnostics import Diagnostic
from partitioner.driver import partition
from service import worker
from service.pool import Pool, Worker
from service.protocol import Job

PATH = "/v1/partition"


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
        async with Pool(1) as pool:
            pool.workers[0].process.send_signal(signal.SIGSTOP)
            abandoned = asyncio.create_task(pool.run(Job({}, ""), [b"{"]))
            await asyncio.sleep(0)
            abandoned.cancel()
            answer, _ = await pool.run(Job({}, ""), [json.dumps(graph).encode()])
        return answer.status, pool.workers[0].process.returncode

    assert asyncio.run(scenario()) == (200, -signal.SIGKILL)


def test_an_unexpected_exception_is_a_problem_without_its_text(monkeypatch):
    monkeypatch.setattr(worker, "partition", lambda *_: {}["secret"])
    answer, body = worker.answer(Job({}, ""), b"")
    assert (answer.status, answer.media_type) == (500, "application/problem+json")
    assert "KeyError" in json.loads(body)["detail"]
    assert b"secret" not in body


def test_many_warnings_make_a_small_header():
    headers = worker.warning_headers([Diagnostic("c", "warning", "m" * 200, [], "f")] * 1000)
    assert headers["Partitioner-Warning-Count"] == "1000"
    assert len(headers["Partitioner-Warnings"]) <= 3001
    assert json.loads(headers["Partitioner-Warnings"])[0]["code"] == "c"
