"""`POST /v1/NAME` for every operation, and the results that those requests left in the cache."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Query, Request, Response

from partitioner.diagnostics import PartitionError
from service.api.delivery import deliver
from service.api.handlers import error_diagnostic, error_response, problem_response
from service.api.intake import (
    check_parameter_names,
    content_encoding,
    header_items,
    read_body,
    require_token,
)
from service.api.models import parameters_of
from service.buffers import Lease
from service.cache.results import Results
from service.operations import Operation, all_operations
from service.problems import new_problem
from service.protocol import Job

_CLIENT_LEFT = 499  # As nginx logs it. Nobody receives this.

router = APIRouter(prefix="/v1", dependencies=[Depends(require_token)])


def _add_route(operation: Operation) -> None:
    model = parameters_of(operation)
    names = list(model.model_fields)

    async def submit(
        request: Request,
        parameters: Annotated[model, Query()],  # type: ignore[valid-type]
    ) -> Response:
        check_parameter_names(request, names)
        content_type = request.headers.get("content-type", "")
        encoding, given = content_encoding(request), list(request.query_params)
        job = Job(operation.name, dict(parameters), content_type, encoding, given)
        chunks = await read_body(request)
        request.state.log["request_bytes"] = sum(map(len, chunks))
        work = asyncio.create_task(_answer(request, job, chunks))
        # After the body, the only thing left to receive is the news that the client has gone.
        departure: asyncio.Future[Any] = asyncio.ensure_future(request.receive())
        try:
            await asyncio.wait((work, departure), return_when=asyncio.FIRST_COMPLETED)
            return work.result() if work.done() else Response(status_code=_CLIENT_LEFT)
        finally:
            work.cancel()
            departure.cancel()

    router.post(f"/{operation.name}", name=operation.name, description=operation.summary)(submit)


async def _answer(request: Request, job: Job, chunks: list[bytes]) -> Response:
    results: Results = request.app.state.results
    lease: Lease = request.state.lease
    try:
        if "no-store" in header_items(request, "cache-control"):
            return await deliver(request, await results.compute(job, chunks, lease), None)
        key = await results.key_of(job, chunks, lease)
        return await deliver(request, await results.find_or_compute(key, job, chunks, lease), key)
    except PartitionError as error:
        # Its frames and their tasks form a cycle, which would keep the body past its lease.
        return error_response(error.with_traceback(None))


for _operation in all_operations().values():
    _add_route(_operation)


@router.get("/results/{key}")
async def result(request: Request, key: Annotated[str, Path(pattern="^[0-9a-f]{64}$")]) -> Response:
    """An earlier answer, by the key in its ETag. Working out the key saves an upload."""
    results: Results = request.app.state.results
    if reply := await results.find(key, request.state.lease):
        return await deliver(request, reply, key)
    found = error_diagnostic("unknown-result", "No result has this key.", "Send the graph.")
    return problem_response(new_problem(404, "usage", [found]))
