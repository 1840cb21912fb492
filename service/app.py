"""Puts the service together."""

import contextlib
from collections.abc import AsyncIterator

from fastapi import FastAPI

from partitioner import __version__
from service import routes
from service.handlers import add_handlers
from service.openapi import DescribedApp
from service.pool import Pool
from service.settings import Settings


def create_app(settings: Settings) -> FastAPI:
    app = DescribedApp(
        title="tpu-partitioner",
        summary="Partitions TensorFlow graphs for TPUs.",
        version=__version__,
        lifespan=_with_workers,
        redoc_url=None,
    )
    app.state.settings = settings
    app.include_router(routes.v1)
    app.include_router(routes.probes)
    add_handlers(app)
    return app


@contextlib.asynccontextmanager
async def _with_workers(app: FastAPI) -> AsyncIterator[None]:
    async with Pool(app.state.settings.workers) as app.state.pool:
        yield
