"""Turns every exception of the server, the framework's too, into a problem document."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from partitioner.diagnostics import Diagnostic, PartitionError, quote
from service import problems
from service.faults import internal_error
from service.models import Parameters
from service.pool import WorkerLostError

_FIXES = {
    401: "Send the header `Authorization: Bearer TOKEN`, with the service's token.",
    404: "GET /openapi.json lists the paths.",
    405: "Use a method that the Allow header names.",
}


def add_handlers(app: FastAPI) -> None:
    @app.exception_handler(PartitionError)
    async def refused(_: Request, error: PartitionError) -> Response:
        return _problem(problems.status_of(error), error.diagnostics)

    @app.exception_handler(RequestValidationError)
    async def bad_parameters(_: Request, error: RequestValidationError) -> Response:
        found = [_bad_parameter(str(e["loc"][-1]), e["msg"]) for e in error.errors()]
        return _problem(400, found)

    @app.exception_handler(HTTPException)
    async def bad_request(request: Request, error: HTTPException) -> Response:
        phrase = HTTPStatus(error.status_code).phrase.lower()
        message = f"{request.method} {quote(request.scope['path'])}: {phrase}."
        fix = _FIXES.get(error.status_code, "GET /openapi.json describes the API.")
        found = _error(phrase.replace(" ", "-"), message, fix)
        return _problem(error.status_code, [found], error.headers)

    @app.exception_handler(ClientDisconnect)
    async def cut_short(_: Request, error: ClientDisconnect) -> Response:
        return _problem(400, [_error("incomplete-body", "The body ended early.", "Send it again.")])

    @app.exception_handler(WorkerLostError)
    async def worker_lost(_: Request, error: WorkerLostError) -> Response:
        message = "The process that worked on this graph ended before it answered."
        fix = "Try again. If it happens again, give the service more memory."
        return _problem(503, [_error("worker-lost", message, fix)], {"Retry-After": "1"})

    @app.exception_handler(Exception)
    async def unexpected(_: Request, error: Exception) -> Response:
        return _problem(500, internal_error(error).diagnostics)


def _bad_parameter(name: str, complaint: str) -> Diagnostic:
    if name in Parameters.model_fields:
        message = f"The parameter {quote(name)} has a bad value."
        return _error("bad-option", message, f"{complaint}.")
    fix = f"The parameters are {', '.join(Parameters.model_fields)}."
    return _error("unknown-option", f"There is no parameter {quote(name)}.", fix)


def _error(code: str, message: str, fix: str) -> Diagnostic:
    return Diagnostic(code, "error", message, [], fix)


def _problem(
    status: int, diagnostics: list[Diagnostic], headers: Mapping[str, str] | None = None
) -> Response:
    body = problems.encode_problem(status, diagnostics)
    return Response(body, status, headers, problems.MEDIA_TYPE)
