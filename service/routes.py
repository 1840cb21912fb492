"""The paths of the API."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from partitioner import __version__
from service.intake import read_body, refuse_repeated_parameters, require_token
from service.models import Catalog, Health, Parameters, build_catalog
from service.pool import Pool
from service.protocol import Job

probes = APIRouter()
v1 = APIRouter(prefix="/v1", dependencies=[Depends(require_token)])


@v1.post("/partition", dependencies=[Depends(refuse_repeated_parameters)])
async def partition(
    request: Request,
    parameters: Annotated[Parameters, Query()],  # type: ignore[valid-type]
) -> Response:
    """Runs a pipeline on the graph that is the request's body."""
    pool: Pool = request.app.state.pool
    job = Job(dict(parameters), request.headers.get("content-type", ""))
    answer, body = await pool.run(job, await read_body(request))
    return Response(body, answer.status, answer.headers, answer.media_type)


@v1.get("/passes")
def passes() -> Catalog:
    """Lists the passes, with their manuals and options, and the named pipelines."""
    return build_catalog()


@probes.get("/healthz")
async def health() -> Health:
    """Answers while the server is alive, however busy its workers are."""
    return Health(status="ok", version=__version__)
