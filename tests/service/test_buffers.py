"""Every body that the server holds is counted, and answers wait for room."""

import asyncio
import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks import load
from partitioner import partition
from service.buffers import Buffers, Lease
from service.cache import results
from service.problems import UnavailableError
from tests.service.support import PATH, post_head, wait_until

MIB = 1 << 20


def test_only_the_oldest_answer_passes_the_limit():
    async def scenario():
        buffers = Buffers(3 * MIB, 60)
        upload, first, second, small = (Lease(buffers) for _ in range(4))
        upload.take(3 * MIB)
        await first.reserve(2 * MIB)
        waiting = asyncio.create_task(second.reserve(2 * MIB))
        await small.reserve(100)
        await asyncio.sleep(0)
        assert (waiting.done(), buffers.used) == (False, 5 * MIB + 100)
        first.close()
        await waiting
        buffers.wait_seconds = 0
        with pytest.raises(UnavailableError):
            await small.reserve(MIB)
        for lease in (upload, second, small):
            lease.close()
        assert (buffers.used, buffers.answering) == (0, {})

    asyncio.run(scenario())


def test_an_answer_counts_while_it_is_compressed_even_if_its_client_leaves(
    start_service, graph, nodes, monkeypatch
):
    nodes[2]["attrs"]["note"] = "x" * 2 * MIB
    body = json.dumps(graph).encode()
    size = len(partition(body).body)
    client = start_service(max_buffered_bytes=len(body) * 2 + size * 2 + MIB)
    pool, buffers = client.app.state.pool, client.app.state.buffers
    sealing, go_on, seal = threading.Event(), threading.Event(), results.seal
    monkeypatch.setattr(results, "seal", lambda *a: sealing.set() or (go_on.wait(60) and seal(*a)))
    with ThreadPoolExecutor() as threads:
        try:
            with post_head(client, len(body)) as connection:
                connection.sendall(body)
                assert sealing.wait(60)
            wait_until(lambda: 'status="499"' in client.get("/metrics").text)
            assert buffers.used >= len(body) + 2 * size
            second = threads.submit(client.post, PATH, content=body + b" ")
            wait_until(lambda: len(buffers.answering) == 2)
            assert (pool.busy, buffers.used <= buffers.limit) == (1, True)
        finally:
            go_on.set()
    assert second.result().content == partition(body).body
    wait_until(lambda: not buffers.used)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_large_answers_keep_the_server_within_its_bound():
    peak = load.large_answers(requests=8)
    assert peak.failures == []
    assert peak.grown_mb <= peak.bound_mb
