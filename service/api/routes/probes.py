"""What supervisors and monitors ask. These need no token, and say nothing of any graph."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from partitioner import __version__
from service.api.models import Health
from service.api.observer import shutting_down
from service.problems import UnavailableError

router = APIRouter()


@router.get("/healthz")
async def health() -> Health:
    """Answers while the server is alive, however busy its workers are."""
    return Health(status="ok", version=__version__)


@router.get("/readyz")
async def ready(request: Request) -> Health:
    """Fails while the server drains or has no worker. Load and the cache do not count."""
    if request.app.state.draining:
        raise shutting_down()
    if not request.app.state.pool.alive:
        raise UnavailableError("no-workers", "No worker is running.", "Try again, and see the log.")
    return Health(status="ok", version=__version__)


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(request: Request) -> Response:
    """In Prometheus's text format."""
    body = generate_latest(request.app.state.metrics.registry)
    return Response(body, media_type=CONTENT_TYPE_LATEST)
