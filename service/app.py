"""Puts the service together."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor

from fastapi import FastAPI
from starlette.types import ASGIApp

from partitioner import __version__
from service.api.handlers import add_handlers
from service.api.metrics import Metrics
from service.api.observer import Observer
from service.api.openapi import DescribedApp
from service.buffers import Buffers
from service.cache.results import Results
from service.discovery import modules_of
from service.pool import Pool
from service.settings import Settings


class App(DescribedApp):
    def build_middleware_stack(self) -> ASGIApp:
        """The observer is outermost, so that it also sees the framework's own 500."""
        return Observer(super().build_middleware_stack(), self.state.metrics, self.state.buffers)


def create_app(settings: Settings) -> FastAPI:
    app = App(
        title="tpu-partitioner",
        summary="Partitions TensorFlow graphs for TPUs.",
        version=__version__,
        lifespan=_running,
        docs_url=None,
        redoc_url=None,
    )
    state = app.state
    state.settings, state.draining = settings, False
    state.pool = Pool(
        settings.workers, settings.queue_size, settings.queue_seconds, settings.bounds
    )
    state.results = Results(settings, state.pool)
    state.buffers = Buffers(settings.max_buffered_bytes, settings.queue_seconds)
    state.metrics = Metrics(state.pool, state.results, state.buffers)
    for module in modules_of("service.api.routes"):
        app.include_router(module.router)
    add_handlers(app)
    return app


@contextlib.asynccontextmanager
async def _running(app: FastAPI) -> AsyncIterator[None]:
    # The default goes by the host's CPUs, and each thread may hold a zstd window of 32 MiB.
    threads = ThreadPoolExecutor(app.state.settings.workers + 2)
    asyncio.get_running_loop().set_default_executor(threads)
    async with app.state.pool, contextlib.aclosing(app.state.results):
        yield
